"""Puts words together as spans, and spans as lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TypeVar

from igfd.documents.pdf.layout import Font, Line, Span, Word
from igfd.documents.pdf.patterns import CURRENCIES, ENUMERATOR, FIGURE, RIGHT_TO_LEFT, UNSPACED, WORD_JOINER

Placed = TypeVar("Placed", Word, Span)

NARROW_GAP, WIDE_GAP = 0.45, 0.8  # in ems, as are the other gaps
NEEDLESS_SPACE = re.compile(
    rf" (?:(?<=[{UNSPACED}] )(?=[{UNSPACED}])|(?<=[({CURRENCIES}] )(?=[(\d—–-])|(?<=[\d)] )(?=[%)]))"
)
RIGHT_TO_LEFT_LETTER = re.compile(f"[{RIGHT_TO_LEFT}]")
PREFIXES = {"(", *CURRENCIES, *(f"{sign}(" for sign in CURRENCIES)}
SUFFIXES = {"%", ")", ")%", "%)"}


def spans_of(words: Iterable[Word], right_to_left: bool) -> list[Span]:
    spans = []
    for row in _rows(words, 0.25):
        start = 0
        for index in range(1, len(row) + 1):
            if index == len(row) or _is_break(row, index):
                spans.append(span_of(row[start:index], right_to_left))
                start = index
    return spans


def span_of(words: list[Word], right_to_left: bool = False) -> Span:
    text = " ".join([word.text for word in words])
    if right_to_left or RIGHT_TO_LEFT_LETTER.search(text):
        text = " ".join(_in_logical_order(words, right_to_left))
    text = NEEDLESS_SPACE.sub("", text)
    return Span(text, words[0].left, max([word.right for word in words]), words[0].baseline, _font_of(words), words)


def lines_of(spans: Iterable[Span]) -> list[Line]:
    return [_line_of(row) for row in _rows(spans, 0.45)]


def joined(texts: Iterable[str]) -> str:
    """Wrapped lines as one. A hyphen that ended a line is followed by a soft one, until the word is mended."""
    parts: list[str] = []
    for text in filter(None, texts):
        if parts and parts[-1].endswith(WORD_JOINER):
            parts[-1] = parts[-1][:-1]
        elif parts and re.search(r"\w[-‐]$", parts[-1][-2:]) and not re.match(r"(?:and|or|und|oder|bzw)\b", text):
            parts.append("\xad")
        elif parts and not re.fullmatch(f"[{UNSPACED}]{{2}}", parts[-1][-1] + text[0]):
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def _rows(items: Iterable[Placed], tolerance: float) -> Iterator[list[Placed]]:
    row: list[Placed] = []
    for item in sorted(items, key=attrgetter("baseline")):
        if row and item.baseline - row[0].baseline > tolerance * min(item.font.size, 1.5 * row[0].font.size):
            yield sorted(row, key=attrgetter("left"))
            row = []
        row.append(item)
    if row:
        yield sorted(row, key=attrgetter("left"))


def _is_break(row: list[Word], index: int) -> bool:
    """Whether the word at `index` starts a new span."""
    before, after, gap = row[index - 1], row[index], _gap(row, index)
    if after.text in PREFIXES and index + 1 < len(row):
        # A currency sign often stands at the left of its cell, closer to the cell before than to its own figure.
        follows_figure = before.text in SUFFIXES or FIGURE.fullmatch(before.text)
        if _gap(row, index + 1) > WIDE_GAP or (follows_figure and gap > 0.35):
            return True
    if gap < NARROW_GAP or (after.text in SUFFIXES and gap < 1.5 and FIGURE.fullmatch(before.text)):
        return False
    if before.text in PREFIXES and FIGURE.fullmatch(after.text) and not after.text.startswith(tuple(CURRENCIES)):
        return False
    if before.font.monospaced or after.font.monospaced:
        return gap > 1.15
    if FIGURE.fullmatch(after.text) and FIGURE.fullmatch(before.text):
        return True
    return gap > WIDE_GAP and not _is_stretched(row, index)


def _gap(row: list[Word], index: int) -> float:
    before, after = row[index - 1], row[index]
    return (after.left - before.right) / max(before.font.size, after.font.size)


def _is_stretched(row: list[Word], index: int) -> bool:
    """Justifying a line widens all its spaces alike, whereas the gaps between cells vary with their text."""
    gap = _gap(row, index)
    for other in (index - 1, index + 1):
        if gap < 3 and 0 < other < len(row) and abs(_gap(row, other) - gap) < 0.03:
            texts = [word.text for word in row[min(index, other) - 1 : max(index, other) + 1]]
            if any(map(str.islower, texts)) and len(set(texts)) == 3:
                return not all(map(FIGURE.fullmatch, texts[1:]))
    return False


def _in_logical_order(words: list[Word], right_to_left: bool) -> Iterator[str]:
    """Reverses each run of words that is written against the page's direction."""
    against, is_against = [], False
    for word in words:
        if any(map(str.isalpha, word.text)):
            is_against = bool(RIGHT_TO_LEFT_LETTER.search(word.text)) != right_to_left
        against.append(is_against)
    for is_against, run in groupby(zip(against, words, strict=True), key=lambda pair: pair[0]):
        texts = [word.text for _, word in run]
        yield from reversed(texts) if is_against else texts


def _font_of(parts: Sequence[Word | Span]) -> Font:
    """A style counts only if every part with a letter or digit has it."""
    fonts = {part.font for part in parts}
    if len(fonts) == 1:
        return parts[0].font
    parts = [part for part in parts if any(map(str.isalnum, part.text))] or parts
    size = sorted(part.font.size for part in parts)[len(parts) // 2]
    return Font(size, *(all(part.font[style] for part in parts) for style in (1, 2, 3)))


def _line_of(spans: list[Span]) -> Line:
    if len(spans) > 1 and ENUMERATOR.fullmatch(spans[0].text) and not FIGURE.fullmatch(spans[1].text):
        mark, first = spans[:2]  # A list's mark belongs to its item, and is no column.
        text, words = f"{mark.text} {first.text}", mark.words + first.words
        spans = [Span(text, mark.left, first.right, first.baseline, first.font, words), *spans[2:]]
    text, words = " ".join(span.text for span in spans), [word for span in spans for word in span.words]
    baseline = max(spans, key=attrgetter("width")).baseline
    return Line(text, spans[0].left, max(span.right for span in spans), baseline, _font_of(spans), words, spans)
