"""The relevance of texts to a question, from any LangChain cross-encoder or a sentence-transformers one."""

import threading
from collections.abc import Sequence

from langchain_core.cross_encoders import BaseCrossEncoder

from igfd.cache import Cache
from igfd.cancellation import stop_if_cancelled
from igfd.models.encoders import Encoder


class LocalCrossEncoder(BaseCrossEncoder):
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self.model_name = encoder, encoder.identity

    def score(self, text_pairs: list[tuple[str, str]]) -> list[float]:
        """Logits, since a sigmoid would round the best texts to one value."""
        return self._encoder.run("predict", text_pairs, activation_fn=lambda logits: logits)


class Reranker:
    def __init__(self, cross_encoder: BaseCrossEncoder, cache: Cache | None = None) -> None:
        if not isinstance(cross_encoder, BaseCrossEncoder):
            raise TypeError(
                f"reranker must be LangChain's BaseCrossEncoder, a name or False, not {type(cross_encoder).__name__}."
            )
        self._cross_encoder, name = cross_encoder, getattr(cross_encoder, "model_name", None)
        self.identity = str(name or type(cross_encoder).__name__)
        self._cache = cache.if_on_disk if name and cache else None
        self._lock = threading.Lock()

    def __call__(self, question: str, texts: Sequence[str]) -> list[float]:
        # Sorting makes the rounding independent of the texts' order.
        pairs = sorted({(question, text) for text in texts})
        values = self._cache.fetch(self.identity, pairs, self._score)[0] if self._cache else self._score(pairs)
        scores = dict(zip(pairs, values, strict=True))
        return [scores[question, text] for text in texts]

    def _score(self, pairs: list[tuple[str, str]]) -> list[float]:
        stop_if_cancelled()
        with self._lock:
            return [float(value) for value in self._cross_encoder.score(pairs)] if pairs else []
