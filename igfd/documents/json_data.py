"""Reads JSON and JSON Lines. Like records become a table, and other objects become lists under their path."""

import json
import re
from collections.abc import Iterator
from typing import Any

from langchain_core.documents import Document

from igfd.documents.cells import Cell
from igfd.documents.elements import Element, Heading, Item, Paragraph, Table
from igfd.documents.markdown import document_of
from igfd.documents.notices import notify
from igfd.documents.text import decoded

# Numbers stay as they were typed, and an object is a tuple of pairs, so that a repeated key loses nothing.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=tuple, strict=False)
SCALAR = re.compile(r'"(?:[^"\\]+|\\.)*+"|[-+.\w]+')
NEXT_VALUE = re.compile(r"\S")
NAMING_KEYS = ("name", "title", "id")
MAX_COLUMNS = 24
MAX_ROW_CHARACTERS = 600

Value = Cell | list["Value"] | tuple[tuple[str, "Value"], ...]


def read_json(data: bytes, source: str) -> list[Document]:
    text = decoded(data, source)
    values, end = [], 0
    while start := NEXT_VALUE.search(text, end):
        try:
            value, end = DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            notify(f"{source} is read as plain text, since it is not valid JSON. {error}.")
            return [Document(text, metadata={"source": source})]
        values.append(value)
    located = _located(values[0] if len(values) == 1 else values, _scalar_lines(text))
    return [document_of(list(_elements(located, ())), source)]


def _scalar_lines(text: str) -> Iterator[int]:
    """The line of each key and each plain value in turn, which the parser does not tell."""
    line, counted = 1, 0
    for scalar in SCALAR.finditer(text):
        line, counted = line + text.count("\n", counted, scalar.start()), scalar.start()
        yield line


def _located(value: Any, lines: Iterator[int]) -> Value:
    if isinstance(value, list):
        return [_located(each, lines) for each in value]
    if isinstance(value, tuple):
        return tuple((_cell(key, lines).text, _located(each, lines)) for key, each in value)
    return _cell(value, lines)


def _cell(value: Any, lines: Iterator[int]) -> Cell:
    text = value if isinstance(value, str) else json.dumps(value)
    return Cell(" ".join(text.encode(errors="replace").decode().split()), line=next(lines))


def _elements(value: Value, path: tuple[str, ...]) -> Iterator[Element]:
    heading: list[Element] = [Heading(" > ".join(path), 2)] if path else []
    if isinstance(value, Cell):
        yield from heading
        yield Paragraph(value.text, value.line)
    elif isinstance(value, tuple):
        fields = [(key, cell) for key, each in value if (cell := _as_cell(each))]
        yield from heading if fields else []
        yield from (Item([Paragraph(f"{key}: {cell.text}", cell.line)]) for key, cell in fields)
        for key, each in value:
            if not _as_cell(each):
                yield from _elements(each, (*path, key))
    elif records := _as_table(value):
        yield from heading
        yield records
    elif all(cells := [_as_cell(each) for each in value]):
        yield from heading
        yield from (Item([Paragraph(cell.text, cell.line)]) for cell in cells if cell and cell.text)
    else:
        for number, each in enumerate(value, start=1):
            yield from _elements(each, (*path, _name(each) or str(number)))


def _as_cell(value: Value) -> Cell | None:
    """A plain value, or a list of short ones."""
    if isinstance(value, Cell):
        return value
    cells = [each for each in value if isinstance(each, Cell) and len(each.text) < 80]
    if len(cells) < len(value):
        return None
    return Cell(", ".join(cell.text for cell in cells) or "none", line=cells[0].line if cells else 0)


def _name(value: Value) -> str:
    texts = {key.lower(): each.text for key, each in value if isinstance(each, Cell)} if type(value) is tuple else {}
    named = (text for ending in NAMING_KEYS for key, text in texts.items() if key.endswith(ending))
    return next(named, next(iter(texts.values()), ""))[:80]


def _as_table(values: list[Value]) -> Table | None:
    records: list[dict[str, Cell]] = []
    for value in values:
        fields = list(_flattened(value, "")) if isinstance(value, tuple) else []
        record = {key: cell for key, cell in fields if cell}
        if not 0 < len(record) == len(fields) or sum(len(cell.text) for cell in record.values()) > MAX_ROW_CHARACTERS:
            return None
        records.append(record)
    header = list(dict.fromkeys(key for record in records for key in record))
    if not 0 < len(header) <= MAX_COLUMNS:
        return None
    rows = [[record[key].text if key in record else "" for key in header] for record in records]
    return Table([header, *rows], [0, *(next(iter(record.values())).line for record in records)])


def _flattened(value: Value, key: str) -> Iterator[tuple[str, Cell | None]]:
    if isinstance(value, tuple) and value:
        for inner, each in value:
            yield from _flattened(each, f"{key} {inner}".strip())
    else:
        yield key, _as_cell(value)
