"""Finds what is printed around the text: running headers and footers, page numbers, line numbers and watermarks."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import NamedTuple

from igfd.documents.pdf.layout import Line, Page, usual_size
from igfd.documents.pdf.lines import lines_of, spans_of
from igfd.documents.pdf.patterns import SENTENCE_END, UNIT, is_figure

MARGIN = 0.13  # of the page's height
DEEPEST = 4  # lines
MANY_PAGES = 10
PAGE_WORD = r"(?:page|seite|página|pagina|strona|стр\.|страница|صفحة|עמוד|p\.|第)"
NUMERAL = r"(?:(?!(?:19|20)\d\d)\d{1,4}|x{0,3}(?:ix|iv|v?i{1,3}|v|x))"  # not a year
PAGE_NUMBER = re.compile(
    rf"(?i)[-–—\[( ]*(?:{PAGE_WORD} ?)?(?:(?:[A-Z]|\d\d?) ?[-–] ?)?{NUMERAL}"
    r"(?: ?(?:/|of|von|de|sur|di|из) ?\d{1,4})? ?[页頁]?[-–—\]). ]*"
)
NAMED_PAGE_NUMBER = re.compile(rf"(?i)\b{PAGE_WORD} ?\d+(?: ?(?:/|of|von|de) ?\d+)?$|^{PAGE_WORD} ?\d+ ?(?:[|/·–-]|of)")
BATES_NUMBER = re.compile(r"[A-Z][A-Z_-]+ ?0\d{4,}")


class Key(NamedTuple):
    in_margin: bool
    place: tuple[int | None, float]
    content: Hashable


class Edge(NamedTuple):
    """The outermost lines at a page's top or bottom, from the outside in."""

    page: Page
    is_top: bool
    lines: list[Line]

    def in_margin(self, line: Line) -> bool:
        return (line.baseline if self.is_top else self.page.height - line.baseline) < MARGIN * self.page.height


def remove_margins(pages: list[Page]) -> None:
    size = usual_size(word for page in pages for word in page.words[::7])
    edges = [edge for page in pages for edge in _edges(page)]
    seen: dict[Key, list[int]] = defaultdict(list)
    for edge in edges:
        for key in {key for line in edge.lines[:DEEPEST] for key in _keys(line, edge, size)}:
            seen[key].append(edge.page.number)
    running = {key: numbers for key, numbers in seen.items() if _is_running(key, numbers, len(pages))}
    for edge in edges:
        dropped = {id(word) for line in edge.lines[: _depth(edge, running, size)] for word in line.words}
        edge.page.words = [word for word in edge.page.words if id(word) not in dropped]
    _remove_watermarks(pages, size)
    for page in pages:
        _remove_line_numbers(page)


def _edges(page: Page) -> Iterator[Edge]:
    if levels := sorted({round(word.baseline) for word in page.words}):
        top, bottom = levels[: 2 * DEEPEST][-1] + 1, levels[-2 * DEEPEST :][0] - 1
        first = spans_of((word for word in page.words if word.baseline < top), page.right_to_left)
        last = spans_of((word for word in page.words if word.baseline > bottom), page.right_to_left)
        yield from (Edge(page, True, lines_of(first)), Edge(page, False, lines_of(last)[::-1]))


def _depth(edge: Edge, running: dict[Key, list[int]], usual: float) -> int:
    """How many of an edge's lines are not the page's own text."""
    page, is_top, lines = edge
    depth, size = 0, max(usual, usual_size(page.words[::3]))
    for index, (line, inner) in enumerate(zip(lines[:DEEPEST], [*lines[1:], None], strict=False)):
        gap = abs(inner.baseline - line.baseline) / line.font.size if inner else math.inf
        repeats = max((running.get(key, []) for key in _keys(line, edge, usual)), key=len, default=[])
        # What runs along the top may first have been the title of the file, or of one of its parts.
        is_title = line.font.size > 1.3 * size or (line.font.bold and page.number > 3)
        if is_top and is_title and repeats[:1] == [page.number]:
            break
        is_under_number = not (is_top or index) and inner and inner.text.isdecimal() and edge.in_margin(inner)
        if not (repeats or _is_page_number(line, edge, gap, size)):
            if is_under_number and line.font.size < size:
                continue
            break
        # A table's header and a statement's title recur too, but they stand close to what they head.
        is_apart = (gap > 1.7 or len(repeats) >= MANY_PAGES) if len(line.spans) == 1 else gap > 2.2
        if is_apart and not (inner and _heads_columns(line, inner)):
            depth = index + 1
    return depth


def _keys(line: Line, edge: Edge, size: float) -> Iterator[Key]:
    """What a line shares with its like on other pages: its text, or a number that rises with the page's."""
    page, is_top, _ = edge
    in_margin, is_sentence = edge.in_margin(line), SENTENCE_END.search(line.text) and line.font.size >= size
    # A web page that was printed to PDF has its footers wherever its text ends.
    if (not in_margin and (is_top or is_sentence)) or UNIT.search(line.text):
        return
    if sum(is_figure(span.text) for span in line.spans) > 1:
        return
    place = (round(line.baseline / 12) if is_top else None, line.font.size)
    if not (is_sentence and is_top):
        yield Key(in_margin, place, line.text)
    for span in (line.spans[0], line.spans[-1]) if in_margin and len(line.spans) > 1 else ():
        if PAGE_NUMBER.fullmatch(span.text) and (number := re.search(r"\d+", span.text)):
            yield Key(in_margin, place, int(number[0]) - page.number)
    # "Invoice 104" at the top of the fourth page is a title, not a page number.
    if not (is_top or is_sentence) or line.font.size < size or NAMED_PAGE_NUMBER.search(line.text):
        for number in re.finditer(r"\d{1,9}", line.text):
            pattern = (line.text[: number.start()], int(number[0]) - page.number, line.text[number.end() :])
            yield Key(in_margin, place, pattern)


def _is_running(key: Key, numbers: list[int], pages: int) -> bool:
    """Left and right pages may differ, so a running header recurs within two pages."""
    close = sum(later - earlier <= 2 for earlier, later in pairwise(numbers))
    return close >= ((1 if pages <= 4 else 2) if key.in_margin else MANY_PAGES)


def _is_page_number(line: Line, edge: Edge, gap: float, size: float) -> bool:
    if line.font.size > 1.3 * size:
        return False
    if PAGE_NUMBER.fullmatch(line.text) or BATES_NUMBER.fullmatch(line.text):
        is_centred = abs(line.centre - edge.page.width / 2) < 2 * size
        if line.text.isdecimal() and gap < 3 and not is_centred:  # It may be a figure that belongs to the text.
            return False
        return edge.in_margin(line) or (not edge.is_top and is_centred and line.text[0] != "(")
    if not edge.in_margin(line) or len(line.spans) == 1 or gap < 2.5:
        return False
    ends = (line.spans[0], line.spans[-1])
    is_small = len(line.spans) == 2 and line.font.size < size and edge.is_top
    return any(NAMED_PAGE_NUMBER.match(end.text) or (is_small and end.text.isdecimal()) for end in ends)


def _heads_columns(line: Line, inner: Line) -> bool:
    return (
        len(line.spans) == len(inner.spans) > 1
        and abs(line.baseline - inner.baseline) < 3 * line.font.size
        and all(a.left < b.right and b.left < a.right for a, b in zip(line.spans, inner.spans, strict=True))
    )


def _remove_watermarks(pages: list[Page], size: float) -> None:
    """A huge word is a watermark if text runs over it, or if it stands in one place on most pages."""
    huge = [
        (page, word)
        for page in pages
        for word in page.words
        if word.font.size > 2.5 * size and word.text.isalpha() and len(word.text) > 2
    ]
    places = Counter((word.text, round(word.left), round(word.baseline)) for _, word in huge)
    for page, word in huge:
        covered = sum(
            word.left < other.left < word.right and 0 < word.baseline - other.baseline < 0.6 * word.font.size
            for other in page.words
        )
        if covered > 2 or places[word.text, round(word.left), round(word.baseline)] > max(1, len(pages) / 2):
            page.words = [other for other in page.words if (other.baseline, other.font) != (word.baseline, word.font)]


def _remove_line_numbers(page: Page) -> None:
    """A transcript or a pleading counts every line of the page from 1, with one stretch of text beside each."""
    edge = min((word.left for word in page.words if word.text == "10"), default=None)
    if edge is None:
        return
    numbers = sorted((word for word in page.words if word.left < edge + word.font.size), key=lambda word: word.baseline)
    if len(numbers) >= 20 and [word.text for word in numbers] == [str(n + 1) for n in range(len(numbers))]:
        dropped = set(map(id, numbers))
        rest = [word for word in page.words if id(word) not in dropped]
        lines = lines_of(spans_of(rest, page.right_to_left))
        if 2 * sum(len(line.spans) > 1 for line in lines) < len(lines):
            page.words = rest
