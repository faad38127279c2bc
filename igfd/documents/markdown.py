"""Writes elements as a document in CommonMark, with pipe tables and definition lists."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.documents import Document

from igfd.documents.elements import Code, Definition, Element, Heading, Item, Paragraph, Table

Line = tuple[str, int]  # the text, and its line in the user's file or 0

# Only the start of a line is escaped, since evidence is shown as it is written here.
BLOCK_SYNTAX = re.compile(r"#{1,6}(\s|$)|```|~~~|>|<[A-Za-z/!?]|[:~]\s|\[[^\]]*\]:|[-=_*|: ]+$")
LIST_NUMBER = re.compile(r"\d{1,9}[.)] ")


def document_of(elements: Sequence[Element], source: str, **metadata: Any) -> Document:
    """`metadata["line_map"]` pairs a line of the text with its line in the file, wherever their distance changes."""
    lines = list(_lines(elements))
    pairs: list[list[int]] = []
    for number, (_, line) in enumerate(lines, start=1):
        if line and (not pairs or line - number != pairs[-1][1] - pairs[-1][0]):
            pairs.append([number, line])
    given = {name: value for name, value in (metadata | {"line_map": pairs}).items() if value}
    return Document("\n".join(text for text, _ in lines), metadata={"source": source, **given})


def _lines(elements: Sequence[Element]) -> Iterator[Line]:
    for index, element in enumerate(elements):
        if index and not (isinstance(element, Item) and isinstance(elements[index - 1], Item)):
            yield "", 0
        match element:
            case Paragraph(text, line):
                *broken, last = map(_escaped, text.split("\n"))
                yield from ((f"{text}  ", line) for text in broken)
                yield last, line
            case Heading(text, level):
                yield f"{'#' * min(level, 6)} {' '.join(text.split())}", 0
            case Code(text):
                fence = "`" + max(["``", *re.findall("`+", text)], key=len)
                yield from ((text, 0) for text in (fence, *text.split("\n"), fence))
            case Item(children):
                yield from _nested("- ", children)
            case Definition(term, children):
                yield _escaped(term), 0
                yield from _nested(": ", children)
            case Table(rows, lines):
                written = ["| " + " | ".join(text.replace("|", r"\|") for text in row) + " |" for row in rows]
                header, *body = zip(written, lines or [0] * len(rows), strict=True)
                yield from (header, ("|" + " --- |" * len(rows[0]), 0), *body)


def _nested(marker: str, elements: Sequence[Element]) -> Iterator[Line]:
    indent = len(marker)
    for index, (text, line) in enumerate(_lines(elements)):
        if index:
            yield text and " " * indent + text, line
        elif marker == "- " and (number := LIST_NUMBER.match(text)):
            indent = number.end()
            yield text, line
        else:
            yield marker + text, line


def _escaped(line: str) -> str:
    return f"\\{line}" if BLOCK_SYNTAX.match(line) else line
