"""Decides which sentences are worth a model's time."""

import math
from collections.abc import Sequence
from itertools import zip_longest

import bm25s
import numpy as np

from igfd.nodes.recent import remembered
from igfd.nodes.words import name_words, words

MATCHED_SHARE = 2 / 3
FOLLOWED_MATCHES = 8


def distinct(texts: Sequence[str]) -> list[int]:
    """Where each text first occurs, since overlapping chunks repeat sentences."""
    first: dict[str, int] = {}
    for index, text in enumerate(texts):
        first.setdefault(text, index)
    return list(first.values())


class LexicalIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        self._bm25 = bm25s.BM25()
        # bm25s cannot index a corpus that has no word at all.
        self._bm25.index([words(text) or ["_"] for text in texts], show_progress=False)

    def __len__(self) -> int:
        return self._size

    def scores(self, query: str) -> np.ndarray:
        terms = list(dict.fromkeys(words(query)))
        return self._bm25.get_scores(terms) if terms else np.zeros(self._size)

    def best(self, query: str, count: int) -> list[int]:
        return _highest(self.scores(query), count)


def _highest(scores: np.ndarray, count: int) -> list[int]:
    return [int(index) for index in np.argsort(-scores, kind="stable")[:count]]


def shortlists(texts: Sequence[str], questions: Sequence[str], limit: int | None) -> list[list[int]]:
    """For each question, the distinct texts to score, in order."""
    candidates = distinct(texts)
    if limit is None or len(candidates) <= limit:
        return [candidates for _ in questions]
    texts = tuple(texts[candidate] for candidate in candidates)
    index = _indexed(texts)
    return [sorted(candidates[kept] for kept in _shortlist(question, texts, index, limit)) for question in questions]


@remembered
def _indexed(texts: tuple[str, ...]) -> LexicalIndex:
    return LexicalIndex(texts)


def _shortlist(question: str, texts: Sequence[str], index: LexicalIndex, limit: int) -> list[int]:
    """The best matches, and leads from the very best, since a second hop does not match the question."""
    matches, asked = index.best(question, limit), set(words(question))
    trails = []
    for match in matches[:FOLLOWED_MATCHES]:
        new_names = " ".join(word for word in name_words(texts[match]) if word not in asked)
        neighbours = [other for other in (match + 1, match - 1) if 0 <= other < len(texts)]
        scores = index.scores(new_names)
        trails.append(neighbours + _highest(scores, min(int(np.count_nonzero(scores)), limit)))
    leads = (lead for turn in zip_longest(*trails) for lead in turn if lead is not None)
    return list(dict.fromkeys([*matches[: math.ceil(limit * MATCHED_SHARE)], *leads, *matches]))[:limit]
