"""Sentence vectors, for the baselines that cluster chains."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from langchain_core.embeddings import Embeddings

from igfd.extras import require

DEFAULT_EMBEDDINGS = "sentence-transformers/all-MiniLM-L6-v2"


class Embedder:
    def __init__(self, embeddings: Embeddings | str | None) -> None:
        if isinstance(embeddings, str | None):
            require("sentence_transformers", "baselines")
            from langchain_huggingface import HuggingFaceEmbeddings

            embeddings = HuggingFaceEmbeddings(model=embeddings or DEFAULT_EMBEDDINGS)
        if not isinstance(embeddings, Embeddings):
            raise TypeError(f"embeddings must be LangChain's Embeddings or a name, not {type(embeddings).__name__}.")
        self.embeddings = embeddings
        names = (getattr(embeddings, name, None) for name in ("model_name", "model"))
        self.identity = next((name for name in names if isinstance(name, str)), type(embeddings).__name__)
        self._lock = threading.Lock()  # a fast tokenizer is not safe from several threads
        self.memoized = lru_cache(2)(self.__call__)  # for texts that every question needs

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each text."""
        with self._lock:
            vectors = np.array(self.embeddings.embed_documents(list(texts)), dtype=float)
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
