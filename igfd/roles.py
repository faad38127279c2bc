"""The models of one graph, each in its role. A model is loaded when it is first needed."""

import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from langchain_core.documents import Document
from langchain_core.runnables import Runnable

from igfd.cache import Cache
from igfd.models.choice import names_a_provider, reader_for, served_model
from igfd.models.embeddings import Embedder, LocalEmbeddings
from igfd.models.encoders import load_encoder
from igfd.models.reader import Reader
from igfd.models.reranker import LocalCrossEncoder, Reranker
from igfd.scorers.base import Scorer

Retriever = Runnable[str, list[Document]]
Role = Literal["reader", "scorer", "embedder", "reranker", "chain_embedder"]

DEFAULT_READER = "HuggingFaceTB/SmolLM3-3B"
DEFAULT_SCORER = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_EMBEDDINGS = "ibm-granite/granite-embedding-107m-multilingual"
DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
DEFAULT_CHAIN_EMBEDDINGS = "sentence-transformers/all-MiniLM-L6-v2"  # for the baselines that cluster chains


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
        self,
        llm: object = None,
        scorer: object = None,
        *,
        embeddings: object = None,
        reranker: object = None,
        retriever: Retriever | None = None,
        cache: str | os.PathLike[str] | None = None,
        reader_scores: bool = False,
        floats: bool = False,
    ) -> None:
        """With `reader_scores`, a local reader is also the default scorer. With `floats`, int8 is no default."""
        if retriever is not None and not hasattr(retriever, "invoke"):
            raise TypeError(f"retriever must be a LangChain retriever, not {type(retriever).__name__}.")
        self.retriever, self.cache = retriever, Cache(cache)
        self._llm_choice, self._scorer_choice = _as_name(llm, floats), _as_name(scorer, floats)
        self._embeddings_choice, self._reranker_choice = _as_name(embeddings), _as_name(reranker)
        self._reader_scores = reader_scores
        self._lock = threading.RLock()
        self._scorer = scorer if isinstance(scorer, Scorer) else None
        self._reader: Reader | None = None

    def load_named(self, roles: Iterable[Role]) -> None:
        """Loads the models that the user named, so that a wrong name shows before any slow work."""
        choices = {"reader": self._llm_choice, "scorer": self._scorer_choice, "reranker": self._reranker_choice}
        choices |= dict.fromkeys(["embedder", "chain_embedder"], self._embeddings_choice)
        for role in roles:
            if not _is_default(choices[role]):
                getattr(self, role)

    def identities(self, roles: Iterable[Role]) -> dict[str, str]:
        """Loads these models, and gives each one's name, revision and precision."""
        loaded = {role.removeprefix("chain_"): getattr(self, role) for role in roles}
        return {role: model.identity or type(model).__name__ for role, model in loaded.items() if model}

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
    def embedder(self) -> Embedder | None:
        return None if self._is_off(self._embeddings_choice) else self._embedder(DEFAULT_EMBEDDINGS)

    @cached_property
    def chain_embedder(self) -> Embedder:
        return self._embedder(DEFAULT_CHAIN_EMBEDDINGS)

    @cached_property
    def reranker(self) -> Reranker | None:
        if self._is_off(choice := self._reranker_choice):
            return None
        if isinstance(choice, ModelName):
            choice = LocalCrossEncoder(
                load_encoder("CrossEncoder", choice.name or DEFAULT_RERANKER, choice.device, choice.dtype)
            )
        return Reranker(choice, self.cache)

    def _embedder(self, default: str) -> Embedder:
        if isinstance(choice := self._embeddings_choice, ModelName):
            choice = LocalEmbeddings(
                load_encoder("SentenceTransformer", choice.name or default, choice.device, choice.dtype)
            )
        return Embedder(choice, self.cache)

    def _is_off(self, choice: object) -> bool:
        """An app that scores on a server holds no weights that it did not name."""
        is_served = getattr(self._scorer_choice, "base_url", None) is not None
        return choice is False or (is_served and _is_default(choice))

    def _load_reader(self) -> Reader:
        choice = self._llm_choice
        if not isinstance(choice, ModelName):
            return reader_for(choice)
        if choice.base_url or names_a_provider(choice.name):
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
        from igfd.models.engine import loading, precision
        from igfd.scorers.huggingface import HFScorer

        if not isinstance(choice, ModelName):
            return HFScorer(choice)
        if choice.name is None and self._reader_scores and hasattr(self.reader, "weights"):
            return HFScorer(self.reader.weights)
        if not (choice.name or choice.dtype or choice.quantize):
            choice = replace(choice, dtype=precision.default_scorer_dtype(loading.main_device(choice.device)))
        return HFScorer(_shared(choice.name or DEFAULT_SCORER, self._reader), **choice.loading)


def _as_name(model: object, floats: bool = False) -> Any:
    if model is None or isinstance(model, str | os.PathLike):
        model = ModelName(None if model is None else os.fspath(model))
    return replace(model, dtype=model.dtype or "float") if floats and isinstance(model, ModelName) else model


def _is_default(choice: object) -> bool:
    return isinstance(choice, ModelName) and choice.name is None and choice.base_url is None


def _shared(name: str, other: Reader | Scorer | None) -> Any:
    """The other role's weights if they go by this name, whatever device and precision they were given."""
    weights = getattr(other, "weights", None)
    return weights if weights and weights.name == name else name
