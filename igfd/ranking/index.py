"""Searches passages by their words and by their meaning."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import bm25s
import numpy as np
from scipy import sparse

from igfd.documents.words import terms, words
from igfd.models.embeddings import Embedder, unit

EMBEDDED_PASSAGES = 500  # for one question, however many there are
EMBEDDED_WORDS = 12_000  # the commonest
FUSION_OFFSET = 30

# bm25s sets its logger to DEBUG, which would write a line to an app's log for every index.
logging.getLogger("bm25s").setLevel(logging.NOTSET)


class LexicalIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        self._size = len(texts)
        self._bm25 = bm25s.BM25()
        # bm25s cannot index a corpus that has no word at all.
        self._bm25.index([terms(text) or ["_"] for text in texts], show_progress=False)

    def __len__(self) -> int:
        return self._size

    def scores(self, query: str) -> np.ndarray:
        asked = list(dict.fromkeys(terms(query)))
        return self._bm25.get_scores(asked) if asked else np.zeros(self._size)

    def best(self, query: str, count: int) -> list[int]:
        return highest(self.scores(query), count)


class PassageIndex(LexicalIndex):
    """BM25 and embeddings. Of many passages it embeds only those that BM25 and the vectors of their words pick."""

    def __init__(self, texts: Sequence[str]) -> None:
        super().__init__(texts)
        self.texts = texts
        self._static_vectors = lru_cache(1)(self._static_vectors_by)

    def similarities(self, wordings: Sequence[str], embedder: Embedder) -> np.ndarray:
        """Each passage's cosine with a question's wordings together, or NaN where it was not embedded."""
        question, chosen = wordings[-1], list(range(len(self)))
        asked = unit(np.sum([embedder.of_question(wording) for wording in wordings], axis=0))
        if len(self) > EMBEDDED_PASSAGES:
            lexical = self.scores(question)
            by_words = self._word_similarities(question, asked, embedder)
            chosen = highest(fused([np.where(lexical > 0, lexical, np.nan), *by_words]), EMBEDDED_PASSAGES)
        values = np.full(len(self), np.nan)
        values[chosen] = embedder([self.texts[index] for index in chosen]) @ asked
        return values

    def _word_similarities(self, question: str, asked: np.ndarray, embedder: Embedder) -> list[np.ndarray]:
        """Static embeddings: a passage is the sum of its words' vectors, and a vocabulary is far shorter than its text.

        The question is taken both whole and as such a sum, since each finds passages that the other misses.
        """
        vocabulary, _, rarity = self._bag_of_words
        if not (vocabulary and (own := list(dict.fromkeys(words(question))))):
            return []
        mean, vectors, passages = self._static_vectors(embedder)
        own_vectors = unit(embedder(own) - mean)
        nearest = (own_vectors @ vectors.T).argmax(1)
        return [passages @ (asked - mean), passages @ (rarity[nearest] @ own_vectors)]

    def _static_vectors_by(self, embedder: Embedder) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean word's vector, and the words' and the passages' without it. It would outweigh their meanings."""
        vocabulary, occurrences, rarity = self._bag_of_words
        vectors = embedder(vocabulary)
        vectors = unit(vectors - (mean := vectors.mean(0)))
        return mean, vectors, unit(occurrences @ (vectors * rarity[:, None]))

    @cached_property
    def _bag_of_words(self) -> tuple[list[str], sparse.csr_array, np.ndarray]:
        """The commonest words, which passages hold each, and each one's inverse document frequency."""
        bags = [dict.fromkeys(word for word in words(text) if not word.isdigit()) for text in self.texts]
        counts = Counter(word for bag in bags for word in bag).most_common(EMBEDDED_WORDS)
        columns = {word: column for column, (word, _) in enumerate(counts)}
        cells = np.array([(row, columns[word]) for row, bag in enumerate(bags) for word in bag if word in columns], int)
        marks = (np.ones(len(cells), np.float32), cells.reshape(-1, 2).T)
        rarity = np.log(len(bags) / np.array([count for _, count in counts], np.float32))
        return list(columns), sparse.csr_array(marks, shape=(len(bags), len(columns))), rarity


def fused(rankings: Iterable[np.ndarray]) -> np.ndarray:
    """Reciprocal rank fusion of scores. Equal scores share a rank, and NaN earns nothing."""
    shares = [
        np.where(np.isnan(each), 0, 1 / (FUSION_OFFSET + np.searchsorted(np.sort(-each), -each))) for each in rankings
    ]
    return np.asarray(np.sum(shares, axis=0))


def highest(scores: np.ndarray, count: int) -> list[int]:
    return [int(index) for index in np.argsort(-scores, kind="stable")[:count]]
