"""A question with its documents and gold labels, whatever file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from langchain_core.documents import Document


class Passage(NamedTuple):
    title: str
    text: str


class Span(NamedTuple):
    document: int
    start: int
    end: int


Fact = Sequence[Span]  # the places that state it, of which any one will do


@dataclass(frozen=True)
class Example:
    id: str
    question: str
    passages: Sequence[Passage]
    answers: Sequence[str]  # the answer and its aliases
    facts: Sequence[Fact] = ()
    is_answerable: bool = True
    hops: int | None = None


@dataclass(frozen=True)
class DataSet:
    name: str
    format: str
    examples: Sequence[Example]


def as_documents(passages: Sequence[Passage]) -> list[Document]:
    return [Document(text, metadata={"title": title} if title else {}) for title, text in passages]
