"""Decides which sentences are worth a model's time."""

import math
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from igfd.documents.memo import memoized
from igfd.documents.words import name_words, words
from igfd.ranking.index import LexicalIndex, highest

MATCHED_SHARE = 2 / 3
FOLLOWED_MATCHES = 8


def distinct(texts: Sequence[str]) -> list[int]:
    """Where each text first occurs, since overlapping chunks repeat sentences."""
    first: dict[str, int] = {}
    for index, text in enumerate(texts):
        first.setdefault(text, index)
    return list(first.values())


def shortlists(texts: Sequence[str], questions: Sequence[str], limit: int | None) -> list[list[int]]:
    """For each question, the distinct texts to score, in order."""
    candidates = distinct(texts)
    if limit is None or len(candidates) <= limit:
        return [candidates for _ in questions]
    texts = tuple(texts[candidate] for candidate in candidates)
    index = _indexed(texts)
    return [sorted(candidates[kept] for kept in _shortlist(question, texts, index, limit)) for question in questions]


@memoized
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
        trails.append(neighbours + highest(scores, min(int(np.count_nonzero(scores)), limit)))
    leads = (lead for turn in zip_longest(*trails) for lead in turn if lead is not None)
    return list(dict.fromkeys([*matches[: math.ceil(limit * MATCHED_SHARE)], *leads, *matches]))[:limit]
