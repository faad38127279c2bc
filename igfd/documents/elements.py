"""What the readers make of a file, before it is written as Markdown."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Paragraph:
    text: str  # \n is a line break
    line: int = 0  # in the user's file, where that is known
    is_bold: bool = False


@dataclass
class Heading:
    text: str
    level: int


@dataclass
class Code:
    text: str


@dataclass
class Item:
    """One item of a list. A number such as "3." or "(a)" is the start of its text."""

    elements: list["Element"]


@dataclass
class Definition:
    term: str
    elements: list["Element"]


@dataclass
class Table:
    """The first row is the header, which may be blank."""

    rows: list[list[str]]
    lines: list[int] = field(default_factory=list)  # each row's line in the user's file


Element = Paragraph | Heading | Code | Item | Definition | Table


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def labelled(label: str, elements: list[Element]) -> list[Element]:
    """The elements with a label, such as an item's number, before their first words."""
    match elements:
        case [Paragraph(text, line), *rest]:
            return [Paragraph(f"{label} {text}", line), *rest]
        case [Heading(text, level), *rest]:
            return [Heading(f"{label} {text}", level), *rest]
    return [Paragraph(label), *elements] if elements else []


def all_bold(elements: list[Element]) -> bool:
    return bool(elements) and all(isinstance(element, Paragraph) and element.is_bold for element in elements)


def one_line(elements: Iterable[Element]) -> str:
    """The elements' text, for a place that holds no blocks, such as a table's cell."""
    parts = [" ".join(_text(element).split()) for element in elements]
    return " ".join([part if part.endswith(tuple(".,;:!?。")) else f"{part};" for part in parts[:-1]] + parts[-1:])


def _text(element: Element) -> str:
    match element:
        case Item(elements):
            return one_line(elements)
        case Definition(term, elements):
            return f"{term}: {one_line(elements)}"
        case Table(rows):
            # Two columns may as well be names and values, unless words stand over numbers.
            if len(rows[0]) > 2 or (has_digit(rows[-1][-1]) and not has_digit(rows[0][-1])):
                named = (zip(rows[0], row, strict=True) for row in rows[1:])
                rows = [[f"{name}: {text}" if name and text else text for name, text in row] for row in named]
            return "; ".join(", ".join(filter(None, row)) for row in rows if any(row))
        case _:
            return element.text
