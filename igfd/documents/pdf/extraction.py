"""Asks PDFium for a page's words, with their places and fonts."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from igfd.documents.pdf.layout import Font, Word
from igfd.documents.pdf.patterns import RIGHT_TO_LEFT, UNSPACED, WORD_JOINER
from igfd.documents.pdf.superscripts import with_superscripts

LINE_END_HYPHENS = "\x02\ufffe"  # PDFium's marks, after which it starts no new line
WORD = re.compile(rf"[^\s{LINE_END_HYPHENS}]+[{LINE_END_HYPHENS}]?")
RIGHT_TO_LEFT_LETTER = re.compile(f"[{RIGHT_TO_LEFT}]")
SIDE_MARGIN = 0.07  # of the page's width
UNSPACED_PAIR = re.compile(rf"[{UNSPACED}]\s*[{UNSPACED}]")
ARABIC_VOWEL = "[\u064b-\u0652]"
ONE_DIRECTION = re.compile(rf"[A-Za-z][^\s{RIGHT_TO_LEFT}]*|(?:[^\sA-Za-z]| (?={ARABIC_VOWEL}))+")
LEADER = re.compile(r"(?:[.·…] ?){5,}")
INNER_NUMBER = re.compile(r"\d(?=\D+$)")
# Lone surrogates stay for now, since a pair of them is one character.
CONTROL = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\ufeff]")
PRESENTATION_FORM = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]")
LOOSE_ACCENT = re.compile("([¨´ˆ˜ˇ])([aeiouyncszıAEIOUNCSZ])")
ACCENTS = dict(zip("¨´ˆ˜ˇ", "\u0308\u0301\u0302\u0303\u030c", strict=True))
BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi(?!um)|(?:CM|SF|EC)[A-Z]*BX|CMB\d")
ITALIC = re.compile(r"(?i)ital|obli|-it\b|(?:CM|SF|EC)(?:BX)?(?:TI|SL)\d")
MONOSPACED = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|typewriter|NimbusMon|(?:CM|SF|EC)[A-Z]*TT\d|txtt|t1xtt")


class Glyph(NamedTuple):
    left: float
    right: float
    baseline: float
    font: Font
    angle: int  # to the upright text, to the nearest 15 degrees


class TextLayer:
    """A page's text, turned so that most of it is upright."""

    def __init__(self, page: Any) -> None:
        self._owner = page.get_textpage()
        self._handle = self._owner.raw
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._fonts: dict[tuple[bytes, int, int], tuple[Font, int]] = {}
        self._heights, self._typeface, self._setting = (math.nan, math.nan), b"", (0.0, Font(1), 0)
        self.text = self._characters()
        probes = (index for index in range(0, len(self.text), len(self.text) // 40 + 1) if self.text[index].strip())
        quarters = Counter(round(self._angle(index) / 90) % 4 for index in probes)
        self._upright = 90 * max(quarters, key=quarters.__getitem__, default=0)
        self._turn = 270 if not self._upright and self._is_vertical() else self._upright
        against = len(RIGHT_TO_LEFT_LETTER.findall(self.text))
        self.right_to_left = against > 0 and 2 * against > sum(map(str.isalpha, self.text))
        # A right-to-left page is mirrored, so that every later step can read from the left.
        matrix = PdfMatrix().rotate(self._turn).scale(-1 if self.right_to_left else 1, -1)
        left, top, right, bottom = matrix.on_rect(*page.get_bbox())
        self.width, self.height = max(right - left, 1), max(bottom - top, 1)
        self.to_layout = matrix.translate(-left, -top)
        self._transform: tuple[float, ...] = self.to_layout.get()

    def words(self) -> tuple[list[Word], list[str]]:
        """The upright words, and the sideways lines. Text that is slanted, or sideways in a margin, is a stamp."""
        words: list[Word] = []
        sideways: list[str] = []
        broken = _broken_korean_words(self.text)
        last_end = last_sideways_end = -9
        for match in (ONE_DIRECTION if self.right_to_left else WORD).finditer(self.text):
            start, end = match.span()
            first = self._glyph(start)
            if not first.angle:
                for word in self._words_in(start, end, first):
                    if words and word.left - words[-1].right < 2 and self._is_rest_of(words[-1], word, last_end):
                        words[-1].text, words[-1].right = words[-1].text + word.text, word.right
                    elif word.text:
                        words.append(word)
                if end in broken and words:
                    words[-1].text += WORD_JOINER
                last_end = end
            elif first.angle % 90 == 0 and SIDE_MARGIN < first.left / self.width < 1 - SIDE_MARGIN:
                earlier = f"{sideways.pop()} " if start - last_sideways_end <= 2 else ""
                sideways.append(earlier + _cleaned(match[0]))
                last_sideways_end = end
        return with_superscripts(words), sideways

    def _characters(self) -> str:
        count = raw.FPDFText_CountChars(self._handle)
        text: str = self._owner.get_text_range(errors="replace")
        if len(text) != count:  # An index into the text must be PDFium's index of that character.
            text = "".join(chr(min(raw.FPDFText_GetUnicode(self._handle, index), 0x10FFFF)) for index in range(count))
        return LEADER.sub(lambda dots: " " * len(dots[0]), text)

    def _is_vertical(self) -> bool:
        """Chinese and Japanese may run down the page in upright characters."""
        pairs = [pair.span() for pair in UNSPACED_PAIR.finditer(self.text)]
        boxes = [
            [self._owner.get_charbox(i, loose=True) for i in (a, b - 1)] for a, b in pairs[:: len(pairs) // 20 + 1]
        ]
        return 2 * sum(one[3] - other[3] > abs(one[0] - other[0]) for one, other in boxes) > len(boxes)

    def _words_in(self, start: int, end: int, first: Glyph) -> list[Word]:
        """Asking for every character would take too long, so that is done only where a word's ends differ."""
        text, (left, right, baseline, font, _) = self.text[start:end], first
        last = self._glyph(end - 1, True) if end - start > 1 else first
        is_level = abs(last.baseline - baseline) < 0.1 * font.size
        if is_level and not text.isalpha() and (digit := INNER_NUMBER.search(text)):
            is_level = abs(self._glyph(start + digit.start(), True).baseline - baseline) < 0.1 * font.size
        if is_level and (last is first or last.right - left < 1.1 * font.size * len(text)):
            text = self._in_reading_order(text, start) if self.right_to_left or "ل" in text else text
            return [Word(_cleaned(text), min(left, last.left), max(right, last.right), baseline, font, start)]
        words: list[Word] = []
        for index, character in enumerate(text, start):
            left, right, baseline, own, _ = self._glyph(index)
            if (
                words
                and abs(words[-1].baseline - baseline) < 0.1 * font.size
                and left - words[-1].right < font.size / 2
            ):
                words[-1].text += character
                words[-1].left, words[-1].right = min(words[-1].left, left), max(words[-1].right, right)
            else:
                words.append(Word(character, left, right, baseline, own, index))
        return [replace(word, text=_cleaned(word.text)) for word in words]

    def _in_reading_order(self, text: str, start: int) -> str:
        """PDFium reverses Arabic's lam-alef, whose letters share one box, and puts a vowel before its letter."""

        def lam_alef(pair: re.Match[str]) -> str:
            index = start + pair.start()
            return pair[0][::-1] if self._glyph(index) == self._glyph(index + 1) else pair[0]

        return re.sub(f" ({ARABIC_VOWEL})(.)", r"\2\1", re.sub("[اأإآ]ل", lam_alef, text))

    def _is_rest_of(self, last: Word, word: Word, last_end: int) -> bool:
        """PDFium sometimes makes up a space between letters that touch. Italic ones touch across a real gap."""
        if self.right_to_left or word.font.italic or last.font != word.font or not last.order < last_end < word.order:
            return False
        distance = max(abs(word.left - last.right), abs(word.baseline - last.baseline))
        widest = 0.17 if len(word.text) == 1 and word.text.islower() else 0.1
        return distance < widest * word.font.size and bool(raw.FPDFText_IsGenerated(self._handle, last_end))

    def _glyph(self, index: int, is_in_word: bool = False) -> Glyph:
        """A character that is as high as the last one, in the same typeface, needs no further questions."""
        box, (a, b, c, d, e, f) = self._box, self._transform
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        left, right = a * box.left + c * box.top + e, a * box.right + c * box.bottom + e
        heights = (box.left, box.right) if self._turn % 180 else (box.top, box.bottom)
        if not is_in_word or heights != self._heights:
            typeface = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(self._handle, index))
            if heights != self._heights or bytes(typeface) != self._typeface:
                self._heights, self._typeface = heights, bytes(typeface)
                raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
                self._setting = (b * self._x.value + d * self._y.value + f, *self._font(index, typeface))
        return Glyph(left, right, *self._setting) if left < right else Glyph(right, left, *self._setting)

    def _angle(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        return math.degrees(math.atan2(self._matrix.b, self._matrix.a))

    def _font(self, index: int, typeface: Any) -> tuple[Font, int]:
        angle = self._angle(index)
        size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(self._matrix.c, self._matrix.d)
        key = (bytes(typeface), int(10 * size + 0.5), int(angle))
        if key not in self._fonts:
            buffer = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(typeface, buffer, len(buffer))
            name = buffer.value.decode("latin-1").split("+")[-1]
            styles = (bool(pattern.search(name)) for pattern in (BOLD, ITALIC, MONOSPACED))
            self._fonts[key] = Font(max(key[1], 10) / 10, *styles), round((angle - self._upright) / 15) * 15 % 360
        return self._fonts[key]


def _broken_korean_words(text: str) -> set[int]:
    """Korean wraps inside words, with no hyphen. Some files tell by keeping the space at other lines' ends."""
    keeps_spaces = re.search("[가-힣] \r\n", text)
    return {end.start() + 1 for end in re.finditer("[가-힣]\r\n[가-힣]", text)} if keeps_spaces else set()


def _cleaned(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = CONTROL.sub("", re.sub(f"[{LINE_END_HYPHENS}]|\xad$", "-", text)).replace("\xad", "")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)
    text = LOOSE_ACCENT.sub(lambda pair: pair[2].replace("ı", "i") + ACCENTS[pair[1]], text)  # TeX sets them apart.
    return unicodedata.normalize("NFC", text)
