"""Chooses the questions of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Literal

from igfd.eval.examples import Example, Passage
from igfd.settings import unknown

PAPER_SIZE = 1000
# For each paper, the hub split that it draws from where that is not the usual one.
PAPER_SPLITS = {"igfd-paper": {"sciq": "train", "wikihop": "train"}, "decot-paper": {}}


@dataclass(frozen=True)
class Subset:
    """The steps apply in this order, and the questions keep the file's order."""

    half: Literal["first", "second"] | None = None
    paper: str | None = None
    hops: Sequence[int] = ()
    balance_hops: bool = False  # as many questions with three hops or more as with fewer
    limit: int | None = None
    strip_titles: bool = False

    def __post_init__(self) -> None:
        if self.half not in (None, "first", "second"):
            raise ValueError(f"half must be 'first' or 'second', not {self.half!r}.")
        if self.paper is not None and self.paper not in PAPER_SPLITS:
            raise ValueError(unknown("subset", self.paper, PAPER_SPLITS))
        if self.limit is not None and self.limit < 1:
            raise ValueError(f"limit must be at least 1, not {self.limit}.")

    def of(self, examples: Sequence[Example], format: str, with_facts: bool = False) -> Sequence[Example]:
        middle = len(examples) // 2
        chosen = {None: examples, "first": examples[:middle], "second": examples[middle:]}[self.half]
        chosen = [example for example in _of_paper(self.paper, format, chosen) if example.facts or not with_facts]
        if any(example.hops for example in examples):
            chosen = [example for example in chosen if not self.hops or example.hops in self.hops]
            chosen = _balanced(chosen, self.limit) if self.balance_hops else chosen
        return [_untitled(example) if self.strip_titles else example for example in chosen[: self.limit]]


def _of_paper(paper: str | None, format: str, examples: Sequence[Example]) -> Sequence[Example]:
    match paper, format:
        case "igfd-paper", "hotpotqa" | "wikihop":
            # A draw by hash is the same whatever order a copy of the data set is in.
            ranked = sorted(examples, key=lambda example: sha256(example.id.encode()).digest())
            return _in_order(ranked[:PAPER_SIZE], examples)
        case "igfd-paper", "sciq":
            ranked = sorted(examples, key=lambda example: -len(example.passages[0].text))
            return _in_order(ranked[:PAPER_SIZE], examples)
        case "decot-paper", "sciq":
            return [example for example in examples if example.passages[0].text.strip()]
        case str(), "musique":
            return [example for example in examples if (example.hops or 0) >= (3 if paper == "igfd-paper" else 4)]
    return examples


def _balanced(examples: Sequence[Example], limit: int | None) -> list[Example]:
    hard = [example for example in examples if (example.hops or 0) >= 3]
    easy = [example for example in examples if (example.hops or 0) < 3]
    each = min(len(hard), len(easy), (limit or len(examples)) // 2)
    return _in_order(hard[:each] + easy[:each], examples)


def _in_order(chosen: Sequence[Example], examples: Sequence[Example]) -> list[Example]:
    ids = {example.id for example in chosen}
    return [example for example in examples if example.id in ids]


def _untitled(example: Example) -> Example:
    return replace(example, passages=[Passage("", text) for _, text in example.passages])
