"""Turns the cells of any format's table into rows under one header."""

from collections.abc import Sequence
from itertools import takewhile

from igfd.documents.cells import Cell, Row, filled, padded
from igfd.documents.elements import Element, Heading, Paragraph, Table
from igfd.documents.table_headers import header_depth

BEFORE_FIGURE = {"", "$", "US$", "€", "£", "¥", "(", "$("}
AFTER_FIGURE = {"", ")", "%", ")%", "%)"}


def as_paragraph(row: Row) -> Paragraph:
    first, *rest = filled(row)
    is_label = len(rest) == 1 and (first.text.endswith((":", ".", ")")) or len(first.text) == 1)
    return Paragraph((" " if is_label else " | ").join(cell.text for cell in (first, *rest)), first.line)


def table_or_layout(grid: Sequence[Row], caption: str = "", is_layout: bool = False) -> list[Element]:
    """Pages and letters also use tables to place their text. Such a table gives its cells' own elements."""
    rows = [row for row in padded(grid) if filled(row)]
    cells = filled([cell for row in rows for cell in row])
    if cells and not (is_layout or _is_layout(rows, cells)):
        return table(rows, caption, may_be_form=True)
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


def table(grid: Sequence[Row], caption: str = "", may_be_form: bool = False) -> list[Element]:
    """The table, under a paragraph with its caption and its title rows. Every row must have some text."""
    rows = _without_spacers(grid)
    titles = list(takewhile(lambda row: len(row) > 1 and row[0] is row[-1], rows[:-1]))
    rows = rows[len(titles) :]
    depth = header_depth(rows, may_be_form)
    stacks = ([row[column] for row in rows[:depth]] for column in range(len(rows[0])))
    # The paragraphs of a header's cell are the lines of one name, and no list.
    header = [" ".join(cell.text for cell in filled(stack)).replace("; ", " ") for stack in stacks]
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
