"""Builds graphs."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from langchain_core.language_models import BaseChatModel
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from igfd.graph.baselines import BASELINE_SETTINGS, BASELINES
from igfd.graph.evidence_steps import Retriever
from igfd.graph.models import Models
from igfd.graph.settings import Settings, settings_for, unknown
from igfd.graph.state import Input, State
from igfd.graph.steps import Steps
from igfd.graph.wiring import Builder, evidence_wiring, igfd_wiring
from igfd.models.cache import Cache
from igfd.scorers.base import Scorer

if TYPE_CHECKING:
    from transformers import PreTrainedModel

Graph = CompiledStateGraph[State, None, Input, Any]
Folder = str | os.PathLike[str]

METHODS: dict[str, Callable[[Steps], Builder]] = {"igfd": igfd_wiring, **BASELINES}


def create_graph(
    llm: BaseChatModel | Folder | None = None,
    scorer: "Scorer | PreTrainedModel | Folder | None" = None,
    *,
    method: str = "igfd",
    preset: str | Settings = "default",
    retriever: Retriever | None = None,
    checkpointer: Checkpointer = None,
    cache: Folder | None = None,
    **settings: Any,
) -> Graph:
    """A graph that takes `{"question", "documents"}` and gives the answer, its votes and its evidence.

    `llm` is a chat model, "openai:NAME", or a Hugging Face name or folder, and `scorer` is a `Scorer` or such
    a name. Both default to local models. `cache` is a folder that keeps scores and decompositions.
    """
    if method not in METHODS:
        raise ValueError(unknown("method", method, METHODS))
    if method in BASELINES:
        scorer, settings = None, BASELINE_SETTINGS[method] | settings
    steps = _steps(llm, scorer, preset, retriever, cache, settings)
    return METHODS[method](steps).compile(checkpointer, name=method)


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
    steps = _steps(llm, scorer, preset, retriever, cache, settings)
    return evidence_wiring(steps).compile(checkpointer, name="igfd_evidence")


def _steps(
    llm: object,
    scorer: object,
    preset: str | Settings,
    retriever: Retriever | None,
    cache: Folder | None,
    changes: dict[str, Any],
) -> Steps:
    settings = settings_for(preset, changes)
    if retriever is not None and not hasattr(retriever, "invoke"):
        raise TypeError(f"retriever must be a LangChain retriever, not {type(retriever).__name__}.")
    return Steps(Models(llm, scorer, Cache(cache), reader_scores=preset == "paper"), settings, retriever)
