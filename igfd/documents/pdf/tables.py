"""Finds unruled tables, such as financial statements, from how their text lines up."""

from collections import Counter
from collections.abc import Iterator

from igfd.documents.pdf.cells import are_fields, column_of, columns_of, rows_of
from igfd.documents.pdf.headers import stacked_header
from igfd.documents.pdf.layout import Column, Line, Rule, Span, Table, overlap
from igfd.documents.pdf.patterns import ENUMERATOR, SECTION_NUMBER, SENTENCE_END, UNIT, YEAR, is_figure

WIDEST_GAP = 4.5  # between rows, in ems
DEEPEST_HEADER = 12  # lines
MOST_LABELS = 6  # lines in a row with nothing beside them


def with_tables(lines: list[Line], rules: list[Rule]) -> Iterator[Line | Table]:
    """The lines in order, with a table in the place of those that form one."""
    done = index = 0
    while index < len(lines):
        if not _has_cells(lines[index]):
            index += 1
            continue
        end = _end(lines, index)
        start = _start(lines, index, end, done)
        if table := _table(lines[start:end], rules):
            yield from lines[done:start]
            yield table
            done = end
        index = end
    yield from lines[done:]


def _has_figures(line: Line) -> bool:
    """A header may hold a lone number: a note's mark, or the end of "Level 3" beside "2022 Balance"."""
    figures = [span.text for span in line.spans[1:] if is_figure(span.text)]
    if not figures or len(line.spans) <= 2 * len(figures) + 1:
        return bool(figures)
    names_years = len(YEAR.findall(line.text)) > 1 and not any(YEAR.fullmatch(span.text) for span in line.spans)
    return not all(ENUMERATOR.fullmatch(text) or (names_years and len(text) == 1) for text in figures)


def _has_cells(line: Line) -> bool:
    if len(line.spans) == 2 and SECTION_NUMBER.fullmatch(line.spans[0].text):
        return _has_figures(line)
    return len(line.spans) > 1


def _end(lines: list[Line], first: int) -> int:
    """A table ends at a wide gap, at prose that runs across its columns, or at the next table's header."""
    last, row = first, lines[first]
    figures = row if _has_figures(row) else None
    for index in range(first + 1, len(lines)):
        line, above = lines[index], lines[index - 1]
        gap = (line.baseline - above.baseline) / line.font.size
        if gap > WIDEST_GAP or index - last > MOST_LABELS:
            break
        if (
            figures
            and _starts_header(line, figures, above)
            and any(map(_has_figures, lines[index + 1 : index + DEEPEST_HEADER]))
        ):
            break
        if figures and gap > 1.7 and len(line.spans) == 1 and len(line.words) > 8 and line.text.endswith("."):
            break
        if _has_cells(line):
            last, row = index, line
            figures = line if _has_figures(line) else figures
        elif line.left < row.spans[0].right and line.right > (figures or row).spans[1].right + line.font.size:
            if figures or line.left < row.left - line.font.size or line.right > row.spans[-1].left:
                break
        else:
            is_wrapped = (
                last == index - 1 and gap < 1.5 and (line.text[0].islower() or line.left > row.spans[1].left - 2)
            )
            is_total = figures and is_figure(line.text) and line.left > figures.spans[0].right
            last = index if is_wrapped or is_total else last
    return last + 1


def _starts_header(line: Line, figures: Line, above: Line) -> bool:
    """Words over the columns of figures start a new header, unless they are a row's own, such as "varies"."""
    edge, end = _first_figure(figures).left, max(span.right for span in figures.spans[1:] if is_figure(span.text))
    middle = (figures.spans[0].right + edge) / 2
    texts = [(span.left, span.right) for span in figures.spans if not is_figure(span.text)]
    over = [
        span
        for span in line.spans
        if (span.right > edge or span.left > middle)
        and all(overlap(text, (span.left, span.right)) < 0 for text in texts)
    ]
    if not over or over[0].left > end or _has_figures(line) or is_figure(line.text):
        return False
    is_apart = line.baseline - above.baseline > 1.7 * line.font.size or not _has_cells(above)
    has_label = line.spans[0] not in over and not UNIT.search(line.text)
    has_dates = all(any(map(str.isdigit, span.text)) and len(span.text) > 3 for span in over)
    is_full = len(over) >= max(2, len(figures.spans) - 1)
    return (
        (is_apart and (not has_label or line.font.bold or is_full))
        or (has_dates and is_full)
        or (is_full and not has_label)
    )


def _first_figure(line: Line) -> Span:
    return next(span for span in line.spans[1:] if is_figure(span.text))


def _start(lines: list[Line], first: int, end: int, earliest: int) -> int:
    """Takes in the header's upper lines, which may have one span each, such as "Year ended December 31"."""
    rows = [line for line in lines[first:end] if _has_cells(line)]
    left = min(line.left for line in rows)
    edge = min((span.right for line in rows for span in line.spans[:1] if span.left < left + 20), default=left)
    right = max(line.right for line in rows)
    start = first
    for index in range(first - 1, max(earliest, first - 7) - 1, -1):
        line = lines[index]
        if lines[index + 1].baseline - line.baseline > 2.6 * line.font.size or line.font.size > 1.12 * max(
            row.font.size for row in rows
        ):
            break
        is_title = abs(line.centre - (left + right) / 2) < line.font.size and not _has_figures(lines[index + 1])
        is_title = is_title and (len(rows[-1].spans) > 3 or line.left < min(row.spans[1].left for row in rows))
        if line.left > max(edge, left + (right - left) / 5) and not is_title:
            start = index
        elif start < first or not _has_figures(lines[first]) or line.right > lines[first].spans[1].left:
            break
    return start


def _table(lines: list[Line], rules: list[Rule]) -> Table | None:
    depth, is_marked = _header_depth(lines)
    body = lines[depth:]
    columns = columns_of([line for line in body if _has_cells(line)])
    if len(columns) < 2 or not _is_table(lines, depth, is_marked, columns):
        return None
    columns, header = stacked_header(lines[:depth], columns, rules)
    rows = rows_of(body, columns, rules)
    return Table(header, rows, columns, lines[0].baseline, is_marked)


def _header_depth(lines: list[Line]) -> tuple[int, bool]:
    """The number of lines in the header, and whether anything but their place marks them as one."""
    first = next(index for index, line in enumerate(lines) if _has_cells(line))
    plain = next((index for index in range(first, len(lines)) if not lines[index].font.bold), first)
    if plain == first and are_fields([[span.text for span in line.spans] for line in lines]):
        return 0, False
    figures = next((index for index, line in enumerate(lines[:DEEPEST_HEADER]) if _has_figures(line)), None)
    if figures is not None:
        row = lines[figures]
        over = [
            index
            for index, line in enumerate(lines[:figures])
            if line.right > _first_figure(row).left and line.spans[-1].left > row.spans[0].right
        ]
        # The first rows may have words, such as "not known", where the others have figures.
        labelled = [index for index in over if _is_labelled(lines[index], row)]
        if len(labelled) > 1 and labelled[1] >= plain:
            return labelled[1], True
        if over or sum(line.font.bold for line in lines) != 1 or plain == first:
            return max(over, default=-1) + 1, bool(over)
    return max(plain, first + 1), plain > first


def _is_labelled(line: Line, row: Line) -> bool:
    is_full = len(line.spans) == len(row.spans) and line.left < row.spans[0].right
    return is_full and line.text[0].isupper() and not UNIT.search(line.text) and not YEAR.search(line.spans[-1].text)


def _is_table(lines: list[Line], depth: int, is_marked: bool, columns: list[Column]) -> bool:
    """Justified prose, code and hanging indents also have gaps."""
    rows = [line for line in lines[depth:] if _has_cells(line)]
    places = [[column_of(span, columns) for span in line.spans] for line in rows]
    if sum(len(set(row)) < len(row) for row in places) > len(rows) / 2:
        return False
    with_figures = sum(map(_has_figures, rows))
    if all(line.font.monospaced for line in lines):
        return with_figures > max(2, 0.8 * len(lines) - 2) and depth > 0
    if with_figures >= len(rows) / 2:
        return len(rows) > 1 or is_marked or sum(is_figure(span.text) for span in rows[0].spans) > 1
    if (
        all(ENUMERATOR.fullmatch(line.spans[0].text) or line.spans[0].text.isdecimal() for line in rows)
        and len(columns) == 2
    ):
        return False
    shared = sum(count > max(1, len(rows) / 2) for count in Counter(place for row in places for place in row).values())
    is_compact = len(rows) >= len(lines) - depth - 1 and not any(SENTENCE_END.search(line.text) for line in rows)
    return shared > 1 and (is_marked or shared > 2 or is_compact)
