"""Turns the cells of any format's table into rows under one header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from igfd.documents.elements import Element, Heading, Paragraph, Table, has_digit
from igfd.documents.errors import ContentError

MAX_CELLS = 10_000_000
FIGURE = re.compile(r"[-−+(]?\W{0,2}\d[\d.,:/' -]*\W{0,3}(?:[kKmM]|bn)?")
YEAR = re.compile(r"(19|20)\d\d([-/]\d{2,4}){0,2}\W?")
BEFORE_FIGURE = {"", "$", "US$", "€", "£", "¥", "(", "$("}
AFTER_FIGURE = {"", ")", "%", ")%", "%)"}


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is the same object in each place that it covers."""

    text: str = ""
    elements: Sequence[Element] = field(default=())
    is_header: bool = False
    is_bold: bool = False
    line: int = 0

    @property
    def is_figure(self) -> bool:
        """A year or a date is none, since it often heads a column."""
        return bool(FIGURE.fullmatch(self.text)) and not YEAR.fullmatch(self.text)


Row = list[Cell]


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise ContentError(f"It has a table of more than {MAX_CELLS:,} cells. Split it.")


def padded(rows: Sequence[Row]) -> list[Row]:
    width = max(map(len, rows), default=0)
    check_size(width * len(rows))
    return [row + [Cell() for _ in range(width - len(row))] for row in rows]


def filled(row: Row) -> Row:
    """The cells that have text, and a merged one once."""
    return [cell for cell in dict.fromkeys(row) if cell.text]


def as_paragraph(row: Row) -> Paragraph:
    first, *rest = filled(row)
    is_label = len(rest) == 1 and (first.text.endswith((":", ".", ")")) or len(first.text) == 1)
    return Paragraph((" " if is_label else " | ").join(cell.text for cell in (first, *rest)), first.line)


def table_or_layout(grid: Sequence[Row], caption: str = "", is_layout: bool = False) -> list[Element]:
    """Pages and letters also use tables to place their text. Such a table gives its cells' own elements."""
    rows = [row for row in padded(grid) if filled(row)]
    cells = filled([cell for row in rows for cell in row])
    if cells and not (is_layout or _is_layout(rows, cells)):
        return table(rows, caption)
    elements: list[Element] = [Paragraph(caption)] if caption else []
    if (
        len(rows) == 1
        and len(cells) > 1
        and all([type(each) for each in cell.elements] == [Paragraph] for cell in cells)
    ):
        return [*elements, as_paragraph(cells)]
    return elements + [element for cell in cells for element in cell.elements]


def _is_layout(rows: list[Row], cells: Row) -> bool:
    if len(rows) == 1:
        return True
    if any(cell.is_header for cell in cells):
        return False
    if all(len(filled(row)) == 1 for row in rows):
        return True
    has_header = len(filled(rows[0])) > 1 and all(len(cell.text) < 80 for cell in rows[0])
    holds_sections = any(isinstance(each, Heading | Table) for cell in cells for each in cell.elements)
    return not has_header and (holds_sections or any(len(cell.elements) > 8 for cell in cells))


def table(grid: Sequence[Row], caption: str = "") -> list[Element]:
    """The table, under a paragraph with its caption and its title rows. Every row must have some text."""
    rows = _without_spacers(grid)
    titles = list(takewhile(lambda row: len(row) > 1 and row[0] is row[-1], rows[:-1]))
    rows = rows[len(titles) :]
    depth = _header_depth(rows)
    stacks = ([row[column] for row in rows[:depth]] for column in range(len(rows[0])))
    header = [" ".join(cell.text for cell in filled(stack)) for stack in stacks]
    # A long table repeats its header on each printed page.
    repeats = [_texts(row) for row in rows[:depth]]
    body = [row for row in rows[depth:] if _texts(row) not in repeats] or rows[depth:]
    written = Table([header, *map(_texts, body)], [max(cell.line for cell in row) for row in (rows[0], *body)])
    caption = " — ".join(filter(None, [caption, *(row[0].text for row in titles)]))
    return [Paragraph(caption), written] if caption else [written]


def _texts(row: Row) -> list[str]:
    """A cell as wide as the table is a section's label or a note, and no value of each column."""
    return [row[0].text] + [""] * (len(row) - 1) if row[0] is row[-1] else [cell.text for cell in row]


def _without_spacers(rows: Sequence[Row]) -> list[Row]:
    """Financial statements have empty columns, and columns for the $ before a figure and the ) after it."""
    columns: list[Row] = []
    for column in map(list, zip(*rows, strict=True)):
        pairs = list(zip(columns[-1], column, strict=True)) if columns else []
        if pairs and (
            all(left is right or right.text in AFTER_FIGURE for left, right in pairs)
            or all(left is right or left.text in BEFORE_FIGURE for left, right in pairs)
        ):
            columns[-1] = [_joined(left, right) for left, right in pairs]
        else:
            columns.append(column)
    return list(map(list, zip(*columns, strict=True)))


def _joined(left: Cell, right: Cell) -> Cell:
    if left is right or not right.text:
        return left
    return Cell(left.text + right.text, line=left.line) if left.text else right


def _header_depth(rows: list[Row]) -> int:
    """How many rows the header has. A table of names and their values has none."""
    declared = len(list(takewhile(_is_declared_header, rows)))
    if 0 < declared < len(rows):
        return declared + (declared + 1 < len(rows) and _continues_header(*rows[declared - 1 : declared + 1]))
    if len(rows) == 1 or _begins_with_data(rows):
        return 0
    return 1 + len(list(takewhile(lambda pair: _continues_header(*pair), pairwise(rows[:-1][:6]))))


def _is_declared_header(row: Row) -> bool:
    is_section_label = len(row) > 1 and filled(row) == row[:1]
    return not is_section_label and all(cell.is_header for cell in filled(row))


def _begins_with_data(rows: list[Row]) -> bool:
    label, *values = rows[0]
    if not (label.text and values) or all(cell.is_bold for cell in filled(rows[0])):
        return False
    if label.text.endswith(":") and not values[0].text.endswith(":"):
        return True
    if len(values) == 1:
        is_amount = Cell(values[0].text.partition(" ")[0]).is_figure
        # Under a header the values are of one kind, but a form mixes names with dates and amounts.
        is_form = not label.line and len({has_digit(value.text) for _, value in rows[1:] if len(value.text) > 3}) > 1
        return label.is_header or label.is_bold or is_amount or len(values[0].text) > 80 or is_form
    # Small whole numbers may well be the names of columns, as sizes or weeks are.
    return any(cell.is_figure and not (cell.text.isdecimal() and len(cell.text) < 3) for cell in values)


def _continues_header(above: Row, row: Row) -> bool:
    """Whether a row names the parts of the columns above it, as 2024 and 2025 do under "Revenue"."""
    if any(cell.is_figure for cell in row) or not filled(row[1:]):
        return False
    pairs = zip(pairwise(above), pairwise(row), strict=True)
    divides = any(a is b and a.text and c is not d and c.text and d.text for (a, b), (c, d) in pairs)
    has_years = all(YEAR.fullmatch(cell.text) for cell in filled(row[1:])) and len(filled(row[1:])) > 1
    if divides:
        columns = zip(above, row, strict=True)
        sizes = Counter(above)
        only_groups = not any(upper.text and lower.text and sizes[upper] == 1 for upper, lower in columns)
        return has_years or only_groups or above[0] is row[0] or row[0].text[:1] in ("", "(")
    return not above[0].text and (not row[0].text or has_years)
