"""Writes the number of a list item or a clause in the styles of Word and HTML."""

from string import ascii_lowercase

ROMAN = {
    1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl",
    10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i",
}  # fmt: skip
CARDINALS = (
    "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen Seventeen "
    "Eighteen Nineteen Twenty"
)
ORDINALS = (
    "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth Thirteenth Fourteenth "
    "Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth"
)
RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": RUSSIAN,
    "russianUpper": RUSSIAN.upper(),
}
SEQUENCES = {
    "cardinalText": CARDINALS.split(),
    "ordinalText": ORDINALS.split(),
    "decimalEnclosedCircle": list("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
}


def numeral(number: int, style: str) -> str:
    """The style has Word's name. An unknown style, or a number beyond it, is written in digits."""
    if style == "none":
        return ""
    if not 0 < number < 4000:
        return str(number)
    if style in ALPHABETS:
        repeats, index = divmod(number - 1, len(ALPHABETS[style]))
        return ALPHABETS[style][index] * (repeats + 1)
    if number <= len(SEQUENCES.get(style, ())):
        return SEQUENCES[style][number - 1]
    if style in ("lowerRoman", "upperRoman"):
        return _roman(number) if style == "lowerRoman" else _roman(number).upper()
    if style == "ordinal":
        return f"{number}{'th' if number // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if style.endswith(("Counting", "CountingThousand")) and number < 100:
        tens, ones = (" 一二三四五六七八九"[digit].strip() for digit in divmod(number, 10))
        return f"{tens.strip('一')}{tens and '十'}{ones}"
    return f"{number:02}" if style == "decimalZero" else str(number)


def _roman(number: int) -> str:
    text = ""
    for value, letters in ROMAN.items():
        count, number = divmod(number, value)
        text += letters * count
    return text
