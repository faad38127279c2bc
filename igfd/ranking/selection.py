"""Merges the sub-questions' rankings, and decides how many sentences are evidence (Eq. 15)."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import zip_longest

from langchain_core.documents import Document

from igfd.records import Evidence, Scored, Sentence


def by_gain(scores: Sequence[Scored]) -> list[Scored]:
    return sorted(scores, key=lambda scored: -scored["gain"])


def top_share(sentences: int, percent: float) -> int:
    """Rounded up in exact arithmetic: in floating point, 7% of 100 is just over 7."""
    return math.ceil(Fraction(str(percent)) * sentences / 100)


def take_turns(rankings: Sequence[Sequence[Scored]]) -> list[Scored]:
    """The union, best first. Gains under different sub-questions are not comparable, but ranks are."""
    merged: dict[int, Scored] = {}
    for turn in zip_longest(*rankings):
        for scored in by_gain([scored for scored in turn if scored]):
            merged.setdefault(scored["sentence"], scored)
    return list(merged.values())


def evidence_size(rankings: Sequence[Sequence[Scored]], percent: float, floor: int) -> int:
    """How many sentences are in some sub-question's top `percent`, or `floor` if that is more."""
    tops = [ranking[: top_share(len(ranking), percent)] for ranking in rankings]
    return max(len(take_turns(tops)), floor)


def evidence_of(scored: Scored, sentences: Sequence[Sentence], sources: Sequence[Document]) -> Evidence:
    sentence = sentences[scored["sentence"]]
    source, start, end = sources[sentence["document"]], sentence["start"], sentence["end"]
    return Evidence(
        text=source.page_content[start:end],
        document=sentence["document"],
        id=source.id,
        metadata=dict(source.metadata),
        start=start,
        end=end,
        gain=scored["gain"],
    )
