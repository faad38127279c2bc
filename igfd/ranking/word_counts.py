"""How often each text holds each word. Both BM25 and the static embeddings are made from this."""

from array import array
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Sequence
from io import BytesIO
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from igfd.cache import Cache
from igfd.documents.memo import code_version
from igfd.documents.words import words


class WordCounts(NamedTuple):
    vocabulary: list[str]  # in the order of first use
    counts: sparse.csr_array  # a row for each text, and a column for each word


def word_counts(texts: Sequence[str], cache: Cache | None = None) -> WordCounts:
    if cache is None:
        return _counted(texts)
    maker = ["word counts", code_version()]
    [(vocabulary, data)], _ = cache.fetch(maker, [tuple(texts)], lambda _: [_stored(_counted(texts))])
    return WordCounts(vocabulary, sparse.load_npz(BytesIO(b64decode(data))))


def _counted(texts: Sequence[str]) -> WordCounts:
    # Only numbers are kept for the words, since a string for each would take gigabytes in a large text.
    columns, uses, ends = defaultdict[str, int](count().__next__), array("i"), array("i", [0])
    for text in texts:
        uses.extend(map(columns.__getitem__, words(text)))
        ends.append(len(uses))
    counts = sparse.csr_array((np.ones(len(uses), np.float32), uses, ends), shape=(len(texts), len(columns)))
    counts.sum_duplicates()
    return WordCounts(list(columns), counts)


def _stored(counted: WordCounts) -> tuple[list[str], str]:
    sparse.save_npz(file := BytesIO(), counted.counts)
    return counted.vocabulary, b64encode(file.getvalue()).decode()
