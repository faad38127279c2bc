"""A BM25 index of texts."""

from collections.abc import Sequence

import bm25s
import numpy as np

from igfd.documents.words import words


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
        return highest(self.scores(query), count)


def highest(scores: np.ndarray, count: int) -> list[int]:
    return [int(index) for index in np.argsort(-scores, kind="stable")[:count]]
