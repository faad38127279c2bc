"""Reads text that is set in a symbol font, where the code of "m" shows as μ."""

from mammoth.docx.dingbats import dingbats

FONTS = {font for font, _ in dingbats}


def shown_in(font: str, text: str) -> str:
    if font not in FONTS:
        return text
    # Word also writes these codes in Unicode's private area, from U+F000 on.
    codes = (ord(letter) - 0xF000 if "\uf000" <= letter <= "\uf0ff" else ord(letter) for letter in text)
    return "".join(chr(dingbats.get((font, code), code)) for code in codes)
