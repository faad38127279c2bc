"""Unit vectors of texts, from any LangChain `Embeddings` or a sentence-transformers model."""

import threading
from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
from cachetools import LRUCache
from langchain_core.embeddings import Embeddings

from igfd.cache import Cache
from igfd.cancellation import stop_if_cancelled
from igfd.models.encoders import Encoder

KEPT_VECTORS = 50_000
KEPT_QUESTIONS = 64
TEXTS_PER_CALL = 256  # A cancelled call stops between two of these.


class LocalEmbeddings(Embeddings):
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self.model_name = encoder, encoder.identity

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._encoder.run("encode_document", texts)

    def embed_query(self, text: str) -> list[float]:
        return list(self._encoder.run("encode_query", [text])[0])


class Embedder:
    """It keeps recent vectors in memory, and all of them in a cache on disk if there is one."""

    def __init__(self, embeddings: Embeddings, cache: Cache | None = None) -> None:
        if not isinstance(embeddings, Embeddings):
            raise TypeError(
                f"embeddings must be LangChain's Embeddings, a name or False, not {type(embeddings).__name__}."
            )
        self.embeddings = embeddings
        names = (getattr(embeddings, name, None) for name in ("model_name", "model"))
        name = next((name for name in names if isinstance(name, str)), None)
        self.identity = name or type(embeddings).__name__
        # Without a name, one model's vectors could be taken for another's.
        self._cache = cache.if_on_disk if name and cache else None
        self._maker = [type(embeddings).__name__, name, getattr(embeddings, "dimensions", None)]
        self._recent = LRUCache[str, np.ndarray](KEPT_VECTORS)
        self._of_question = lru_cache(KEPT_QUESTIONS)(lambda question: unit(embeddings.embed_query(question)))
        self._lock = threading.Lock()  # A fast tokenizer is not safe from several threads.

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            vectors = {text: self._recent.get(text) for text in texts}
            # Sorting makes the rounding independent of the texts' order, and keeps padding low.
            missing = iter(
                sorted((text for text, vector in vectors.items() if vector is None), key=lambda t: (len(t), t))
            )
            while batch := list(islice(missing, TEXTS_PER_CALL)):
                stop_if_cancelled()
                new = dict(zip(batch, self._embedded(batch), strict=True))
                self._recent.update(new)
                vectors |= new
        return np.array([vectors[text] for text in texts])

    def of_question(self, question: str) -> np.ndarray:
        with self._lock:
            return self._of_question(question)

    def _embedded(self, texts: list[str]) -> np.ndarray:
        if not self._cache:
            return unit(self.embeddings.embed_documents(texts))

        def encoded(missing: list[str]) -> list[str]:
            return [b64encode(vector.tobytes()).decode() for vector in unit(self.embeddings.embed_documents(missing))]

        stored, _ = self._cache.fetch(self._maker, texts, encoded)
        return np.array([np.frombuffer(b64decode(each), np.float32) for each in stored])


def unit(vectors: object) -> np.ndarray:
    array = np.asarray(vectors, dtype=np.float32)
    return np.asarray(array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12))
