"""Loads the small sentence-transformers models that embed and rerank, once for all the graphs of a process."""

import logging
import threading
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from typing import Any, Literal
from weakref import WeakValueDictionary

BATCH_TEXTS = {"cpu": 8}  # Larger batches fall out of the processor's cache. Other devices take 64.
MAX_TOKENS = 512

_tokenizers: WeakValueDictionary[bytes, Any] = WeakValueDictionary()  # by vocabulary

# It warns of the file's precision, in which only the table of embeddings stays.
logging.getLogger("sentence_transformers.base.model").addFilter(lambda note: "model_kwargs={" not in str(note.msg))


class Encoder:
    """A `SentenceTransformer` or a `CrossEncoder` that is safe from several threads."""

    def __init__(self, kind: str, name: str, device: str | None, dtype: str | None) -> None:
        import sentence_transformers

        from igfd.models.engine import loading, precision
        from igfd.models.engine.cpu_linear import prepack
        from igfd.models.engine.mapped_weights import cast_all_but_embeddings, trim_heap

        # These models are too small to spread over several GPUs.
        device = None if device in loading.DEVICE_MAPS else device
        dtype = dtype if dtype in precision.FLOATS else precision.best_float(loading.main_device(device))
        with loading.loading, loading.explained(name):
            self._model = getattr(sentence_transformers, kind)(name, device=device, model_kwargs={"dtype": "auto"})
            _share_vocabulary(self._model.tokenizer)
        if transformer := self._model.transformers_model:
            cast_all_but_embeddings(self._model, transformer.get_input_embeddings(), precision.FLOATS[dtype])
        self._model.max_seq_length = min(self._model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
        prepack(self._model)
        trim_heap()
        self._lock = threading.Lock()
        self.identity = f"{name}@{loading.revision_of(name)} {dtype}"

    def run(self, method: str, inputs: Sequence[Any], **options: Any) -> list[Any]:
        size = BATCH_TEXTS.get(self._model.device.type, 64)
        with self._lock:
            call = getattr(self._model, method)
            outputs = call(list(inputs), batch_size=size, convert_to_tensor=True, show_progress_bar=False, **options)
        return list(outputs.float().tolist())


def _share_vocabulary(tokenizer: Any) -> None:
    """XLM-R's takes 300 MB, and most multilingual models have it."""
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        first = _tokenizers.setdefault(sha256(backend.model.__getstate__()).digest(), tokenizer)
        backend.model = first.backend_tokenizer.model


@lru_cache(4)
def load_encoder(
    kind: Literal["SentenceTransformer", "CrossEncoder"], name: str, device: str | None, dtype: str | None
) -> Encoder:
    return Encoder(kind, name, device, dtype)
