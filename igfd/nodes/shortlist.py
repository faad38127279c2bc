"""Decides which sentences are worth a model's time."""

from collections.abc import Sequence

import bm25s
import numpy as np

from igfd.nodes.words import words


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

    def scores(self, query: str) -> np.ndarray:
        terms = list(dict.fromkeys(words(query)))
        return self._bm25.get_scores(terms) if terms else np.zeros(self._size)

    def best(self, query: str, count: int) -> list[int]:
        return [int(index) for index in np.argsort(-self.scores(query), kind="stable")[:count]]


def shortlists(texts: Sequence[str], questions: Sequence[str], limit: int | None) -> list[list[int]]:
    """For each question, the distinct texts to score, in order."""
    candidates = distinct(texts)
    if limit is None or len(candidates) <= limit:
        return [candidates for _ in questions]
    index = LexicalIndex([texts[candidate] for candidate in candidates])
    return [sorted(candidates[best] for best in index.best(question, limit)) for question in questions]
