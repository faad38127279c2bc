"""Finds what is printed around the text: running headers and footers, page numbers and line numbers."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from igfd.documents.pdf.layout import Line, Page, usual_size
from igfd.documents.pdf.lines import lines_of, spans_of
from igfd.documents.pdf.patterns import SENTENCE_END, UNIT, is_figure

MARGIN = 0.13  # of the page's height
DEEPEST = 4  # lines
PAGE_WORD = r"(?:page|seite|página|pagina|strona|стр\.|страница|صفحة|עמוד|p\.|第)"
NUMERAL = r"(?:(?!(?:19|20)\d\d)\d{1,4}|x{0,3}(?:ix|iv|v?i{1,3}|v|x))"  # not a year
PAGE_NUMBER = re.compile(
    rf"(?i)[-–—\[( ]*(?:{PAGE_WORD} ?)?(?:(?:[A-Z]|\d\d?) ?[-–] ?)?{NUMERAL}"
    r"(?: ?(?:/|of|von|de|sur|di|из) ?\d{1,4})? ?[页頁]?[-–—\]). ]*"
)
NAMED_PAGE_NUMBER = re.compile(rf"(?i)\b{PAGE_WORD} ?\d+(?: ?(?:/|of|von|de) ?\d+)?$|^{PAGE_WORD} ?\d+ ?(?:[|/·–-]|of)")
BATES_NUMBER = re.compile(r"[A-Z][A-Z_-]+ ?0\d{4,}")


def remove_margins(pages: list[Page]) -> None:
    usual = usual_size(word for page in pages for word in page.words[::7])
    edges = [(page, edge, is_top) for page in pages for edge, is_top in _edges(page)]
    seen: dict[Hashable, list[int]] = defaultdict(list)
    for page, edge, is_top in edges:
        for line in edge[:DEEPEST]:
            for key in _keys(line, page, is_top, usual):
                seen[key].append(page.number)
    running = {key for key, numbers in seen.items() if _is_running(sorted(set(numbers)), len(pages))}
    for page, edge, is_top in edges:
        depth, size = 0, max(usual, usual_size(page.words[::3]))
        for index, line in enumerate(edge[:DEEPEST]):
            gap = abs(edge[index + 1].baseline - line.baseline) / line.font.size if index + 1 < len(edge) else 99
            repeats = max(
                (seen[key] for key in _keys(line, page, is_top, usual) if key in running), key=len, default=[]
            )
            # What runs along the top may first have been the title of the file, or of one of its parts.
            if (
                is_top
                and repeats[:1] == [page.number]
                and (line.font.size > 1.3 * size or (line.font.bold and page.number > 3))
            ):
                break
            if not repeats and not _is_page_number(line, page, is_top, gap, size):
                break
            # A table's header and a statement's title recur too, but they stand close to what they head.
            is_apart = gap > (1.7 if len(line.spans) == 1 else 2.2) or (len(repeats) > 9 and len(line.spans) == 1)
            if is_apart and not _heads_columns(line, edge[index + 1 : index + 2]):
                depth = index + 1
        if not depth and not is_top and len(edge) > 2 and edge[1].text.isdecimal():
            is_apart = edge[1].baseline - edge[2].baseline > 1.7 * size  # a page number above a footer
            depth = 2 * (is_apart and _is_in_margin(edge[1], page, is_top) and edge[0].font.size < size)
        dropped = {id(word) for line in edge[:depth] for word in line.words}
        page.words = [word for word in page.words if id(word) not in dropped]
    for page in pages:
        _remove_line_numbers(page)


def _edges(page: Page) -> Iterator[tuple[list[Line], bool]]:
    """The outermost lines at the top and at the bottom, each from the outside in."""
    levels = sorted({round(word.baseline) for word in page.words})
    if levels:
        top, bottom = levels[: 3 * DEEPEST][-1] + 1, levels[-3 * DEEPEST :][0] - 1
        yield lines_of(spans_of((word for word in page.words if word.baseline < top), page.right_to_left)), True
        last = lines_of(spans_of((word for word in page.words if word.baseline > bottom), page.right_to_left))
        yield last[::-1], False


def _is_in_margin(line: Line, page: Page, is_top: bool) -> bool:
    return (line.baseline if is_top else page.height - line.baseline) < MARGIN * page.height


def _keys(line: Line, page: Page, is_top: bool, size: float) -> Iterator[Hashable]:
    """What a line shares with its like on other pages: its text, or a number that rises with the page's."""
    is_in_margin = _is_in_margin(line, page, is_top)
    if (is_top and not is_in_margin) or UNIT.search(line.text) or sum(is_figure(span.text) for span in line.spans) > 1:
        return
    place = (is_top, round(line.baseline / 12) if is_top else 0, line.font.size)
    is_sentence = SENTENCE_END.search(line.text) and line.font.size >= size
    if is_in_margin and not (is_sentence and is_top):
        yield place, line.text
    for span in (line.spans[0], line.spans[-1]):
        if (
            is_in_margin
            and len(line.spans) > 1
            and PAGE_NUMBER.fullmatch(span.text)
            and (number := re.search(r"\d+", span.text))
        ):
            yield place, int(number[0]) - page.number
    # "Invoice 104" at the top of the fourth page is a title, not a page number.
    if (not is_top and not is_sentence) or line.font.size < size or NAMED_PAGE_NUMBER.search(line.text):
        for number in re.finditer(r"\d{1,9}", line.text):
            yield place, line.text[: number.start()], line.text[number.end() :], int(number[0]) - page.number


def _is_running(numbers: list[int], pages: int) -> bool:
    """Left and right pages may differ, so a running header recurs within two pages."""
    close = sum(later - earlier <= 2 for earlier, later in pairwise(numbers))
    return close >= (1 if pages <= 4 else 2)


def _is_page_number(line: Line, page: Page, is_top: bool, gap: float, size: float) -> bool:
    if line.font.size > 1.3 * size:
        return False
    if PAGE_NUMBER.fullmatch(line.text) or BATES_NUMBER.fullmatch(line.text):
        # A web page that was printed to PDF has its numbers wherever its text ends.
        is_centred = abs(line.centre - page.width / 2) < 2 * size
        return _is_in_margin(line, page, is_top) or (not is_top and is_centred and line.text[0] != "(")
    if not _is_in_margin(line, page, is_top) or len(line.spans) == 1 or gap < 2.5:
        return False
    ends = (line.spans[0], line.spans[-1])
    is_small = len(line.spans) == 2 and line.font.size < size and is_top
    return any(NAMED_PAGE_NUMBER.match(end.text) or (is_small and end.text.isdecimal()) for end in ends)


def _heads_columns(line: Line, inner: list[Line]) -> bool:
    return any(
        len(line.spans) == len(other.spans) > 1
        and abs(line.baseline - other.baseline) < 3 * line.font.size
        and all(a.left < b.right and b.left < a.right for a, b in zip(line.spans, other.spans, strict=True))
        for other in inner
    )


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
