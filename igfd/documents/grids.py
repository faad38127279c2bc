"""Finds the tables, their titles and the notes in the grid of a sheet or a CSV file."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from igfd.documents.cells import Row, filled, padded
from igfd.documents.elements import Element, Paragraph
from igfd.documents.tables import as_paragraph, table

NO_VALUE = {"n/a", "na", "nan", "null", "none", "tbc", "tbd", "?", "-", "–", "—"}


def grid_elements(grid: Sequence[Row]) -> list[Element]:
    elements: list[Element] = []
    for band in _bands(padded(grid)):
        above = _rows_above_header(band)
        titles = [as_paragraph(row) for row in band[:above]]
        if 0 < above <= 3 and above < len(band):  # The one paragraph above a table is its caption.
            titles = [Paragraph(" — ".join(title.text for title in titles), titles[0].line)]
        elements += titles
        for rows in _side_by_side(band[above:]):
            elements += table(_with_group_headers(rows))
    return elements


def _bands(rows: list[Row]) -> list[list[Row]]:
    """Blank rows part two tables only if the second has a header, since people also space out one table's rows."""
    bands: list[list[Row]] = []
    last: list[Row] = []
    for has_text, group in groupby(rows, key=lambda row: any(cell.text for cell in row)):
        if has_text:
            run = list(group)
            if not bands or _begins_table(run, last):
                bands.append([])
            bands[-1] += run
            last = [row for row in run if len(filled(row)) > 1] or last
    return bands


def _begins_table(run: list[Row], before: list[Row]) -> bool:
    rows = [row for row in run if len(filled(row)) > 1]
    if not before or len(rows) < 2 or any(cell.is_figure or cell.text.lower() in NO_VALUE for cell in rows[0]):
        return False
    under_figures = any(old.is_figure and new.text for old, new in zip(before[-1], rows[0], strict=True))
    over_figures = any(below.is_figure and new.text for below, new in zip(rows[1], rows[0], strict=True))
    used, new = _used_columns(before), _used_columns(rows)
    return over_figures or (under_figures and len(run) > len(rows)) or (len(before) > 1 and new[0] not in used)


def _used_columns(rows: Sequence[Row]) -> list[int]:
    return [index for index, column in enumerate(zip(*rows, strict=True)) if any(cell.text for cell in column)]


def _rows_above_header(band: list[Row]) -> int:
    """Titles, and the few names and values that an export often begins with."""
    used = _used_columns(band)
    if len(used) == 1:  # A single column has a header, unless it is a text.
        return len(band) if len(band) == 1 or len(band[0][used[0]].text.split()) > 2 else 0

    def is_above(row: Row) -> bool:
        cells = filled(row)
        if len(cells) == 1:
            return row[used[0]] is cells[0] or (len(used) > 2 and row.count(cells[0]) == 1)
        is_pair = len(cells) == 2 and [row[index] for index in used[:2]] == cells
        return is_pair and len(used) > 2 and (cells[0].text.endswith(":") or (widest > 3 and row.count(cells[1]) == 1))

    widest = max(len(filled(row)) for row in band[:30])
    return len(list(takewhile(is_above, band)))


def _side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """A blank column parts two tables only if they begin on different rows or have the same header."""
    used = _used_columns(rows)
    tops = {index: next(number for number, row in enumerate(rows) if row[index].text) for index in used}
    starts = used[:1]
    for left, right in pairwise(used):
        first = starts[-1]
        if right - left > 1 and left > first and right + 1 in tops:
            corner, other = rows[tops[first]][first], rows[tops[right]][right]
            if corner.text == other.text or abs(tops[right] - min(tops[first], tops[left])) > 2:
                starts.append(right)
    for start, end in pairwise([*starts, None]):
        yield [row[start:end] for row in rows if any(cell.text for cell in row[start:end])]


def _with_group_headers(rows: list[Row]) -> list[Row]:
    """CSV has no merged cells, so "Cod,,Hake," over "2025,2024,2025,2024" leaves a gap where each name goes on."""
    if len(rows) < 3 or any(cell.is_figure for cell in rows[1]) or not any(cell.is_figure for cell in rows[2]):
        return rows
    top = rows[0].copy()
    for index in range(1, len(top)):
        name = top[index - 1].text
        if name and top[index].text in ("", name) and rows[1][index].text and rows[1][index - 1].text:
            top[index] = top[index - 1]
    return [top, *rows[1:]]
