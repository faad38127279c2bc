"""Chooses what the reader sees beside the evidence, within a budget of tokens."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Literal

from igfd.records import TITLE_SEPARATOR, Sentence

CountTokens = Callable[[Sequence[str]], list[int]]

SMALL_READER_TOKENS = 1000  # of material, the evidence included
LARGE_READER_TOKENS = 4000
WHOLE_SECTIONS = 3
MAX_SECTION_SENTENCES = 300
BYTES_PER_TOKEN = 4  # as in English
MAX_BYTES_PER_TOKEN = 12  # Text with more than this for each token that is left need not be counted.


def estimated_tokens(texts: Sequence[str]) -> list[int]:
    return [len(text.encode()) // BYTES_PER_TOKEN + 1 for text in texts]


def budget_for(context_tokens: int | Literal["auto"] | None, automatic: int, evidence_tokens: int = 0) -> float:
    """The tokens of material in all. The automatic budget includes the evidence, and a user's own comes beside it."""
    if context_tokens is None:
        return math.inf
    return automatic if context_tokens == "auto" else evidence_tokens + context_tokens


def around(ranking: Sequence[int], sentences: Sequence[Sentence]) -> Iterator[list[int]]:
    """Groups to show whole, best first: each ranked sentence's passage and its list or table.

    Then come the passages beside those, and last everything.
    """
    members: dict[tuple[str, int], list[int]] = defaultdict(list)
    keys = dict.fromkeys(key for index in ranking for key in _groups_of(sentences[index]))
    keys |= dict.fromkeys(("passage", sentences[index]["passage"] + step) for index in ranking for step in (1, -1))
    for index, sentence in enumerate(sentences):
        for key in {("passage", sentence["passage"]), ("paragraph", sentence["paragraph"])} & keys.keys():
            members[key].append(index)
    yield from (members[key] for key in keys)
    yield list(range(len(sentences)))


def _groups_of(sentence: Sentence) -> list[tuple[str, int]]:
    is_listed = sentence["lead"] or sentence["header"] or sentence["text"].endswith(":")
    return [("passage", sentence["passage"]), *[("paragraph", sentence["paragraph"])] * bool(is_listed)]


def sections(ranking: Sequence[int], sentences: Sequence[Sentence]) -> Iterator[list[int]]:
    """The best sentences' whole sections, the wider first, since a list or a procedure often fills one."""
    for index in ranking[:WHOLE_SECTIONS]:
        title = sentences[index]["title"]
        for heading in filter(None, (title.rpartition(TITLE_SEPARATOR)[0], title)):
            before = _under(heading, range(index - 1, -1, -1), sentences)
            yield before[::-1] + _under(heading, range(index, len(sentences)), sentences)


def _under(heading: str, places: range, sentences: Sequence[Sentence]) -> list[int]:
    def is_under(place: int) -> bool:
        return (sentences[place]["title"] + TITLE_SEPARATOR).startswith(heading + TITLE_SEPARATOR)

    return list(takewhile(is_under, places[:MAX_SECTION_SENTENCES]))


class Context:
    """The sentences that the reader will see, and the tokens that they take with their labels."""

    def __init__(self, sentences: Sequence[Sentence], count: CountTokens, left_out: Iterable[int] = ()) -> None:
        self._sentences, self._count = sentences, count
        self._places = set(map(self._place, left_out))
        self._labels: set[tuple[int, str]] = set()
        self.shown: list[int] = []
        self.tokens = 0

    def fill(self, groups: Iterable[Sequence[int]], tokens: float) -> None:
        """Adds each group that fits whole, until so many tokens are shown in all."""
        for group in groups:
            if self.tokens >= tokens:
                return
            new = {self._place(index): index for index in group[::-1] if self._place(index) not in self._places}
            own = [self._sentences[index] for index in new.values()]
            labels = {
                (each["document"], each[key])
                for each in own
                for key in ("title", "details", "lead", "header")
                if each[key]
            }
            texts = [
                *(each["text"] for each in own if not each["is_label"]),
                *(text for _, text in labels - self._labels),
            ]
            if sum(map(len, texts)) > MAX_BYTES_PER_TOKEN * (tokens - self.tokens):
                continue
            if (total := self.tokens + (sum(self._count(texts)) if texts else 0)) <= tokens:
                self.tokens, self._labels = total, self._labels | labels
                self._places.update(new)
                self.shown += sorted(new.values())

    def _place(self, index: int) -> int:
        original = self._sentences[index]["copy_of"]
        return index if original is None else original
