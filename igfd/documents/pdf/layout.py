"""What stands on a page. Lengths are in points, from the corner where reading starts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Column = tuple[float, float]  # its left and right edges


class Font(NamedTuple):
    size: float
    bold: bool = False
    italic: bool = False
    monospaced: bool = False


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    font: Font
    order: int = 0  # its place in the file, which often follows the reading order


@dataclass(slots=True)
class Span:
    """Words on one baseline with no wide gap between them: a column's line, or a cell's."""

    text: str
    left: float
    right: float
    baseline: float
    font: Font
    words: list[Word]

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


@dataclass(slots=True)
class Line(Span):
    """The spans that stand side by side."""

    spans: list[Span]


class Rule(NamedTuple):
    """A horizontal or vertical stroke. A horizontal one lies at y = `at`, and runs from x = `start` to x = `end`."""

    at: float
    start: float
    end: float


@dataclass
class Page:
    number: int
    width: float
    height: float
    words: list[Word]
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    sideways: list[str] = field(default_factory=list)
    right_to_left: bool = False
    bookmarks: list[tuple[int, str]] = field(default_factory=list)  # the level and title of each that points here


@dataclass
class Paragraph:
    text: str
    lines: list[Line]
    kind: Literal["text", "item", "code", "heading"] = "text"
    level: int = 0

    @property
    def font(self) -> Font:
        return max(self.lines, key=lambda line: len(line.text)).font


@dataclass
class Table:
    header: list[str]  # empty if the table shows none
    rows: list[list[str]]
    columns: list[Column]
    top: float
    has_marked_header: bool = False  # by bold type or by the figures beneath it, not just by coming first


Block = Paragraph | Table


def usual_size(words: Iterable[Word | Span]) -> float:
    sizes: Counter[float] = Counter()
    for word in words:
        sizes[word.font.size] += len(word.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def overlap(first: tuple[float, float], second: tuple[float, float]) -> float:
    """The length that two ranges share, which is negative by their distance if they share none."""
    return min(first[1], second[1]) - max(first[0], second[0])
