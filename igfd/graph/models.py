"""The models of one graph. Those that were named are loaded at once, and the defaults when first needed."""

import os
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from igfd.models.cache import Cache
from igfd.models.choice import OPENAI, reader_for, served_model
from igfd.models.embedder import Embedder
from igfd.models.reader import Reader
from igfd.scorers.base import Scorer

DEFAULT_READER = "HuggingFaceTB/SmolLM3-3B"
DEFAULT_SCORER = "HuggingFaceTB/SmolLM2-135M-Instruct"


@dataclass(frozen=True)
class ModelName:
    """A model that is yet to be loaded, and how. With no name it is the default."""

    name: str | None = None
    base_url: str | None = None
    device: str | None = None
    dtype: str | None = None
    quantize: str | None = None

    @property
    def loading(self) -> dict[str, Any]:
        return {"device": self.device, "dtype": self.dtype, "quantize": self.quantize}


class Models:
    def __init__(
        self, llm: object, scorer: object, cache: Cache, reader_scores: bool = False, embeddings: Any = None
    ) -> None:
        """With `reader_scores`, a local reader is also the default scorer."""
        self.cache = cache
        self._llm_choice, self._scorer_choice = _as_name(llm), _as_name(scorer)
        self._reader_scores, self._embeddings = reader_scores, embeddings
        self._lock = threading.RLock()
        self._scorer = scorer if isinstance(scorer, Scorer) else None
        self._reader: Reader | None = None
        if not _is_default(self._llm_choice):
            self._reader = self._load_reader()
        if self._scorer is None and not _is_default(self._scorer_choice):
            self._scorer = self._load_scorer()

    @property
    def reader(self) -> Reader:
        with self._lock:
            self._reader = self._reader or self._load_reader()
            return self._reader

    @property
    def scorer(self) -> Scorer:
        with self._lock:
            if self._scorer is None:
                self._scorer = self._load_scorer()
            return self._scorer

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self._embeddings)

    def _load_reader(self) -> Reader:
        choice = self._llm_choice
        if not isinstance(choice, ModelName):
            return reader_for(choice)
        if choice.base_url or (choice.name or "").startswith(OPENAI):
            return reader_for(served_model(choice.name, choice.base_url))
        from igfd.models.local_chat import LocalChatModel

        return reader_for(LocalChatModel(_shared(choice.name or DEFAULT_READER, self._scorer), **choice.loading))

    def _load_scorer(self) -> Scorer:
        choice = self._scorer_choice
        if isinstance(choice, ModelName) and choice.base_url:
            from igfd.scorers.server import ServerScorer

            if not choice.name:
                raise ValueError("A scoring server needs the name of one of its models, as in --scorer Qwen/Qwen3-8B.")
            return ServerScorer(choice.base_url, choice.name)
        from igfd.scorers.huggingface import HFScorer

        if not isinstance(choice, ModelName):
            return HFScorer(choice)
        if choice.name is None and self._reader_scores and hasattr(self.reader, "weights"):
            return HFScorer(self.reader.weights)
        return HFScorer(_shared(choice.name or DEFAULT_SCORER, self._reader), **choice.loading)


def _as_name(model: object) -> Any:
    if isinstance(model, str | os.PathLike):
        return ModelName(os.fspath(model))
    return ModelName() if model is None else model


def _is_default(choice: object) -> bool:
    return isinstance(choice, ModelName) and choice.name is None and choice.base_url is None


def _shared(name: str, other: Reader | Scorer | None) -> Any:
    """The other role's weights if they go by this name, whatever device and precision they were given."""
    weights = getattr(other, "weights", None)
    return weights if weights and weights.name == name else name
