"""Builds graphs."""

import os
from typing import TYPE_CHECKING, Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langgraph.types import Checkpointer

from igfd.graph.baselines import BASELINES
from igfd.graph.compiled import Graph, compiled
from igfd.graph.evidence_steps import Retriever
from igfd.graph.models import Models
from igfd.graph.settings import Settings, settings_for, unknown
from igfd.graph.steps import Steps
from igfd.graph.wiring import evidence_wiring, igfd_wiring
from igfd.models.cache import Cache
from igfd.scorers.base import Scorer

if TYPE_CHECKING:
    from transformers import PreTrainedModel

Folder = str | os.PathLike[str]

METHODS = dict.fromkeys(["igfd", *BASELINES])


def create_graph(
    llm: BaseChatModel | Folder | None = None,
    scorer: "Scorer | PreTrainedModel | Folder | None" = None,
    *,
    method: str = "igfd",
    preset: str | Settings = "default",
    retriever: Retriever | None = None,
    checkpointer: Checkpointer = None,
    cache: Folder | None = None,
    embeddings: Embeddings | str | None = None,
    **settings: Any,
) -> Graph:
    """A graph that takes `{"question", "documents"}` and gives the answer, its votes and its evidence.

    `llm` is a chat model, "openai:NAME", or a Hugging Face name or folder, and `scorer` is a `Scorer` or such
    a name. Both default to local models. `cache` is a folder that keeps scores and decompositions.
    `embeddings` is for the baselines that cluster chains.
    """
    if method not in METHODS:
        raise ValueError(unknown("method", method, METHODS))
    if baseline := BASELINES.get(method):
        scorer, settings = scorer if baseline.may_score else None, {**baseline.defaults, **settings}
    parts = _parts(llm, scorer, preset, retriever, cache, settings, embeddings)
    wiring = baseline(*parts).wiring() if baseline else igfd_wiring(Steps(*parts))
    return compiled(wiring, checkpointer, method)


def create_evidence_graph(
    llm: BaseChatModel | Folder | None = None,
    scorer: "Scorer | PreTrainedModel | Folder | None" = None,
    *,
    preset: str | Settings = "default",
    retriever: Retriever | None = None,
    checkpointer: Checkpointer = None,
    cache: Folder | None = None,
    **settings: Any,
) -> Graph:
    """The graph of `create_graph` up to `select`: it gives the evidence, and no answer."""
    steps = Steps(*_parts(llm, scorer, preset, retriever, cache, settings))
    return compiled(evidence_wiring(steps), checkpointer, "igfd_evidence")


def _parts(
    llm: object,
    scorer: object,
    preset: str | Settings,
    retriever: Retriever | None,
    cache: Folder | None,
    changes: dict[str, Any],
    embeddings: object = None,
) -> tuple[Models, Settings, Retriever | None]:
    settings = settings_for(preset, changes)
    if retriever is not None and not hasattr(retriever, "invoke"):
        raise TypeError(f"retriever must be a LangChain retriever, not {type(retriever).__name__}.")
    return Models(llm, scorer, Cache(cache), preset == "paper", embeddings), settings, retriever
