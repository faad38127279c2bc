"""Searches passages by their words and by their meaning."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
from scipy import sparse

from igfd.cache import Cache
from igfd.documents.words import term_of, terms, words
from igfd.models.embeddings import Embedder, unit
from igfd.ranking.word_counts import word_counts

EMBEDDED_PASSAGES = 500  # for one question, however many there are
EMBEDDED_WORDS = 12_000  # the commonest
FUSION_OFFSET = 30
SATURATION, LENGTH_WEIGHT = 1.5, 0.75  # BM25's k1 and b


class LexicalIndex:
    """BM25 over stems, in Lucene's form."""

    def __init__(self, texts: Sequence[str], cache: Cache | None = None) -> None:
        self._words, self._counts = word_counts(texts, cache)
        self._columns: dict[str, int] = {}
        stems = np.array(
            [self._columns.setdefault(term_of(word), len(self._columns)) for word in self._words], np.int32
        )
        by_stem = (self._counts.data, stems[self._counts.indices], self._counts.indptr)
        self._frequencies = sparse.csr_array(by_stem, shape=(len(texts), len(self._columns))).tocsc()
        self._frequencies.sum_duplicates()
        lengths = np.maximum(self._counts.sum(1), 1)
        self._damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / lengths.mean())

    def __len__(self) -> int:
        return len(self._damping)

    def scores(self, query: str) -> np.ndarray:
        asked = [self._columns[term] for term in dict.fromkeys(terms(query)) if term in self._columns]
        found = self._frequencies[:, asked].tocoo()
        holders = np.bincount(found.col)[found.col]
        rarity = np.log1p((len(self) - holders + 0.5) / (holders + 0.5))
        shares = rarity * found.data / (found.data + self._damping[found.row])
        return np.bincount(found.row, shares, len(self)).astype(float)

    def best(self, query: str, count: int) -> list[int]:
        return highest(self.scores(query), count)


class PassageIndex(LexicalIndex):
    """BM25 and embeddings. Of many passages it embeds only those that BM25 and the vectors of their words pick."""

    def __init__(self, texts: Sequence[str], cache: Cache | None = None) -> None:
        super().__init__(texts, cache if len(texts) > EMBEDDED_PASSAGES else None)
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
        holders = np.bincount(self._counts.indices, minlength=len(self._words))
        ranked = (column for column in np.argsort(-holders, kind="stable") if not self._words[column].isdigit())
        commonest = list(islice(ranked, EMBEDDED_WORDS))
        rarity = np.log(len(self) / holders[commonest].astype(np.float32))
        return [self._words[column] for column in commonest], self._counts[:, commonest].sign(), rarity


def fused(rankings: Iterable[np.ndarray]) -> np.ndarray:
    """Reciprocal rank fusion of scores. Equal scores share a rank, and NaN earns nothing."""
    shares = [
        np.where(np.isnan(each), 0, 1 / (FUSION_OFFSET + np.searchsorted(np.sort(-each), -each))) for each in rankings
    ]
    return np.asarray(np.sum(shares, axis=0))


def highest(scores: np.ndarray, count: int) -> list[int]:
    return [int(index) for index in np.argsort(-scores, kind="stable")[:count]]
