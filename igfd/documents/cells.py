"""A table's cells, as every format's reader gives them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from igfd.documents.elements import Element
from igfd.documents.errors import ContentError

MAX_CELLS = 10_000_000
FIGURE = re.compile(r"[-−+(]?\W{0,2}\d[\d.,:/' -]*\W{0,3}(?:[kKmM]|bn)?")
YEAR = re.compile(r"(19|20)\d\d([-/]\d{2,4}){0,2}\W?")


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is the same object in each place that it covers."""

    text: str = ""
    elements: Sequence[Element] = ()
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
