"""Reads JSON, JSON Lines, CSV and Parquet files as records that know where they stood."""

import ast
import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from igfd.documents.text import read_text
from igfd.extras import require

Record = tuple[str, Any]  # its place, as an error names it, and its content

# Decimals stay as they were typed: an answer of 1.50 is not the text "1.5".
DECODER = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)  # NaN is how pandas says null
BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")
DELIMITERS = ",;\t|"
DOCUMENT_COLUMN = re.compile(r"(doc|document|context)s?[ _.#(-]*(\d*|[a-z]|[ivx]+|one|two|three|four|five)\)?")
LIST_CELL = re.compile(r"""\s*\[\s*(["'{]|]\s*$)""")


def read_records(path: Path) -> Iterator[Record]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        rows = require("pyarrow.parquet", "eval").read_table(path).to_pylist()
        return ((f"{path}, row {number}", row) for number, row in enumerate(rows, start=1))
    if suffix in (".xlsx", ".xls", ".ods"):
        raise ValueError(f"{path} is a workbook. Save the sheet as CSV.")
    return (_csv_records if suffix in (".csv", ".tsv") else _json_records)(path, read_text(path))


def _json_records(path: Path, text: str) -> Iterator[Record]:
    """One array of records, or one record after another."""
    is_array = text.lstrip().startswith("[")
    end = text.index("[") + 1 if is_array else 0
    line, counted = 1, 0
    for number in count(1):
        start = next(BETWEEN_RECORDS.finditer(text, end)).end()
        line, counted = line + text.count("\n", counted, start), start
        if text.startswith("]", start) and is_array and not text[start + 1 :].strip():
            return
        if start == len(text) and not is_array:
            return
        place = f"{path}, line {line}" + (f", record {number}" if is_array else "")
        try:
            record, end = DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise ValueError(f"{place}: not valid JSON. {error}.") from None
        if not isinstance(record, dict):
            raise ValueError(f"{place}: a record must be a JSON object, not {record!r:.40}.")
        yield place, record


def _csv_records(path: Path, text: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text).readlines()
    above, delimiter, names = _header(path, lines)
    rows = csv.reader(lines[above:], delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        place = f"{path}, line {above + rows.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(rows)]
        except StopIteration:
            return
        except csv.Error as error:
            raise ValueError(f"{place}: not valid CSV ({error}). Check the quotation marks.") from None
        if any(cells[len(names) :]):
            raise ValueError(f"{place}: more cells than the header has. Put a cell that holds {delimiter!r} in quotes.")
        # The header recurs where files were joined.
        if any(cells) and [cell.casefold() for cell in cells] != names:
            yield place, _csv_record(place, names, cells)


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """How many lines end with the header, what parts its cells, and its names."""
    for number, line in enumerate(lines, start=1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip().casefold() for cell in cells]
            if len(names) > 1 and {"question", "id"} & set(names):
                return number, delimiter, names
    raise ValueError(f"{path} has no header row with the columns question, answer and documents.")


def _csv_record(place: str, names: list[str], cells: list[str]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, cell in zip(names, cells, strict=False):
        if DOCUMENT_COLUMN.fullmatch(name):
            record.setdefault("documents", []).extend(_listed(place, name, cell))
        elif name in record:
            raise ValueError(f"{place}: two columns are called {name!r}.")
        elif name in ("answer", "evidence"):
            record[name] = _listed(place, name, cell)
        elif name and cell:
            record[name] = cell
    return record


def _listed(place: str, name: str, cell: str) -> Any:
    if not LIST_CELL.match(cell):
        return [cell] if cell else []
    try:
        return DECODER.decode(cell)
    except json.JSONDecodeError as error:
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(cell)  # as pandas writes a list
        raise ValueError(f'{place}: {name} starts like a list, but is not JSON such as ["a", "b"]. {error}.') from None
