"""Tells a table's header from its body, where the file does not."""

import re
from collections import Counter
from itertools import pairwise, takewhile

from igfd.documents.cells import YEAR, Cell, Row, filled
from igfd.documents.elements import has_digit

MAX_DEPTH = 6
PLAIN_FIGURE = re.compile(r"[\d\s.,()$€£+−-]")


def header_depth(rows: list[Row], may_be_form: bool) -> int:
    """How many rows the header has. A form, which is a table of names and their values, has none."""
    depth = len(list(takewhile(_is_declared_header, rows)))
    if not 0 < depth < len(rows):
        if len(rows) == 1 or _begins_with_data(rows, may_be_form):
            return 0
        depth = 1
    while depth < min(len(rows) - 1, MAX_DEPTH) and _continues_header(*rows[depth - 1 : depth + 2]):
        depth += 1
    return depth


def _is_declared_header(row: Row) -> bool:
    is_section_label = len(row) > 1 and filled(row) == row[:1]
    return not is_section_label and all(cell.is_header for cell in filled(row))


def _begins_with_data(rows: list[Row], may_be_form: bool) -> bool:
    label, *values = rows[0]
    if not (label.text and values) or all(cell.is_bold for cell in filled(rows[0])):
        return False
    if label.text.endswith(":") and not values[0].text.endswith(":"):
        return True
    if len(values) > 1:
        return any(_is_like_those_below(column) for column in list(zip(*rows[:20], strict=True))[1:])
    value = values[0].text
    if label.is_header or label.is_bold or len(value) > 80 or Cell(value.partition(" ")[0]).is_figure:
        return True
    # Under a header the values are of one kind, but a form mixes names with dates and amounts.
    return may_be_form and len({has_digit(cell.text) for _, cell in rows[1:] if len(cell.text) > 3}) > 1


def _is_like_those_below(column: tuple[Cell, ...]) -> bool:
    """A figure may still name its column, as "100m" does over times and a week's number does over sales."""
    top, *below = column
    if not top.is_figure or (top.text.isdecimal() and len(top.text) < 3):
        return False
    return PLAIN_FIGURE.sub("", top.text) in {PLAIN_FIGURE.sub("", cell.text) for cell in below if cell.is_figure}


def _continues_header(above: Row, row: Row, below: Row) -> bool:
    """Whether a row gives the units of the columns above it, or their parts, as 2024 and 2025 are of "Revenue"."""
    names = filled(row[1:])
    if not names or any(cell.is_figure for cell in row):
        return False
    has_years = len(names) > 1 and all(YEAR.fullmatch(cell.text) for cell in names)
    pairs = zip(pairwise(above), pairwise(row), strict=True)
    if any(a is b and a.text and c is not d and c.text and d.text for (a, b), (c, d) in pairs):
        widths = Counter(above)
        only_groups = all(widths[upper] > 1 for upper, own in zip(above, row, strict=True) if upper.text and own.text)
        return has_years or only_groups or above[0] is row[0] or row[0].text[:1] in ("", "(")
    over_figures = any(own.text and lower.is_figure for own, lower in zip(row, below, strict=True))
    if not row[0].text or row[0] is above[0]:
        return over_figures or not above[0].text
    return has_years and not above[0].text
