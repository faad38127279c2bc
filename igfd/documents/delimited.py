"""Reads CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from langchain_core.documents import Document

from igfd.documents.cells import Cell, Row
from igfd.documents.grids import grid_elements
from igfd.documents.markdown import document_of
from igfd.documents.text import decoded

DELIMITERS = "\t;|,"  # The comma loses a tie, since it also stands in numbers and names.
EXCEL_HINT = re.compile(r'\A"?sep=(.)"?$', re.MULTILINE)


def read_csv(data: bytes, source: str) -> list[Document]:
    text = EXCEL_HINT.sub("", decoded(data, source))
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter = max(DELIMITERS, key=lambda delimiter: _regular_rows(text[:100_000], delimiter))
    return [document_of(grid_elements(list(_rows(text, delimiter))), source)]


def _regular_rows(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter cuts into the same number of cells."""
    widths = Counter(len(row) for row in islice(_rows(text, delimiter), 100) if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        yield [Cell(" ".join(cell.split()), line=line) for cell in cells]
        line = reader.line_num + 1
