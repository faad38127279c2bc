"""The kinds of text that several steps must recognise."""

import re

RIGHT_TO_LEFT = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # without the Arabic digits
UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"  # Thai, Lao, Chinese and Japanese
CURRENCIES = "$€£¥₹"
BULLETS = "•◦▪▫■●○‣⁃∙·►▶➢❖\uf0a7\uf0b7\uf0d8\uf0fc"
WORD_JOINER = "\u2060"  # ends a line that breaks inside a word
NOTE_MARK = r"(?:\[\^\w+\]|\^\w+)"

FIGURE = re.compile(
    rf"[-−–+~<>(\s{CURRENCIES}]*(?:[A-Z]{{1,3}}\$)?(?:\.?\d(?:[\d.,'’]| \d{{3}}\b)*|[-—–]+|(?i:n/?[am]|n\.[am]\.)|\*+)"
    rf"[\s)%x{CURRENCIES}]*(?:(?:bps|pts?|pp|[mb]illion|[MBK])\b\)?)?(?:\s*(?:{NOTE_MARK}|\([a-z]\)|\*+),?)*"
)
YEAR = re.compile(rf"(?:19|20)\d\d(?:\s*(?:{NOTE_MARK}|\([a-z]\)|\*+))*")
ENUMERATOR = re.compile(
    rf"[-–*†‡☐☑☒o{BULLETS}]|{NOTE_MARK}|\(?(?:\d{{1,3}}|[A-Za-z]|[ivxl]{{1,6}}|[IVXL]{{1,6}})[.)]|\[\d{{1,3}}\]"
)
SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.?|(?i:item|note|section|article|§) ?\d[\dA-C.]*")
CAPTION = re.compile(r"(?i)\[?(?:figure|fig\.|table|tabelle|abbildung|chart|表|图|図|표) ?[A-Z]?\.?\d")
UNIT = re.compile(r"(?i)\bin (?:thousands|millions|billions)\b|\((?:[$€£] ?)?(?:thousands|millions|billions)\b")
SENTENCE_END = re.compile(rf"[.!?:。！？：؟।][\"'”’)\]」]*{NOTE_MARK}?$")


def is_figure(text: str) -> bool:
    """A bare year is not one, since it more often heads a column."""
    return bool(FIGURE.fullmatch(text)) and not YEAR.fullmatch(text)
