"""Loads the small sentence-transformers models that embed and rerank, once for all the graphs of a process."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

BATCH_TEXTS = {"cpu": 8}  # Larger batches fall out of the processor's cache. Other devices take 64.
MAX_TOKENS = 512


class Encoder:
    """A `SentenceTransformer` or a `CrossEncoder` that is safe from several threads."""

    def __init__(self, kind: str, name: str, device: str | None, dtype: str | None) -> None:
        import sentence_transformers

        from igfd.models.engine import loading, precision
        from igfd.models.engine.cpu_linear import prepack

        # These models are too small to spread over several GPUs.
        device = None if device in loading.DEVICE_MAPS else device
        dtype = dtype if dtype in precision.FLOATS else precision.best_float(loading.main_device(device))
        with loading.loading, loading.explained(name):
            self._model = getattr(sentence_transformers, kind)(name, device=device, model_kwargs={"dtype": dtype})
        self._model.max_seq_length = min(self._model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
        prepack(self._model)
        self._lock = threading.Lock()
        self.identity = f"{name}@{loading.revision_of(name)} {dtype}"

    def run(self, method: str, inputs: Sequence[Any], **options: Any) -> list[Any]:
        size = BATCH_TEXTS.get(self._model.device.type, 64)
        with self._lock:
            call = getattr(self._model, method)
            outputs = call(list(inputs), batch_size=size, convert_to_tensor=True, show_progress_bar=False, **options)
        return list(outputs.float().tolist())


@lru_cache(4)
def load_encoder(
    kind: Literal["SentenceTransformer", "CrossEncoder"], name: str, device: str | None, dtype: str | None
) -> Encoder:
    return Encoder(kind, name, device, dtype)
