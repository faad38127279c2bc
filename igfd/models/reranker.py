"""A cross-encoder's relevance of texts to a question."""

import threading
from collections.abc import Sequence

from igfd.extras import require

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
BATCH_PAIRS = 16


class Reranker:
    def __init__(self, name: str = DEFAULT_RERANKER, device: str | None = None) -> None:
        from igfd.models.engine.loading import DEVICE_MAPS, revision_of

        # The model is too small to spread over several GPUs.
        self._model = require("sentence_transformers", "baselines").CrossEncoder(
            name, device=None if device in DEVICE_MAPS else device, model_kwargs={"dtype": "float32"}
        )
        self._lock = threading.Lock()  # A fast tokenizer is not safe from several threads.
        self.identity = f"{name}@{revision_of(name)} float32"

    def __call__(self, question: str, texts: Sequence[str]) -> list[float]:
        pairs = [(question, text) for text in texts]
        with self._lock:
            logits = self._model.predict(
                pairs, batch_size=BATCH_PAIRS, activation_fn=lambda x: x, show_progress_bar=False
            )
        return [float(logit) for logit in logits]
