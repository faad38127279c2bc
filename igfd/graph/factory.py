"""Builds graphs."""

import os
from typing import TYPE_CHECKING, Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langgraph.types import Checkpointer

from igfd.baselines import BASELINES
from igfd.graph.compiled import Graph, compiled
from igfd.graph.wiring import evidence_wiring, igfd_wiring
from igfd.roles import Models, Retriever, Role
from igfd.scorers.base import Scorer
from igfd.settings import Settings, settings_for, unknown

if TYPE_CHECKING:
    from transformers import PreTrainedModel

Folder = str | os.PathLike[str]

EVIDENCE_ONLY = "igfd_evidence"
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
    baseline = BASELINES.get(method)
    chosen = settings_for(preset, {**baseline.defaults, **settings} if baseline else settings)
    models = Models(
        llm, scorer, embeddings=embeddings, retriever=retriever, cache=cache, reader_scores=preset == "paper"
    )
    return build_graph(method, models, chosen, checkpointer)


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
    models = Models(llm, scorer, retriever=retriever, cache=cache, reader_scores=preset == "paper")
    return build_graph(EVIDENCE_ONLY, models, settings_for(preset, settings), checkpointer)


def build_graph(method: str, models: Models, settings: Settings, checkpointer: Checkpointer = None) -> Graph:
    models.load_named(roles_of(method, models, settings))
    wiring = BASELINES[method].wiring if method in BASELINES else igfd_wiring if method == "igfd" else evidence_wiring
    return compiled(wiring(models, settings), checkpointer, method)


def roles_of(method: str, models: Models, settings: Settings) -> list[Role]:
    """The models that a method needs under these settings."""
    if method in BASELINES:
        return ["reader", *BASELINES[method].other_roles(models)]
    decomposes = settings.decompose_sentences or settings.decomposes_question(bool(models.retriever))
    needs: dict[Role, bool] = {"reader": method != EVIDENCE_ONLY or decomposes, "scorer": not settings.random_gains}
    return [role for role, is_needed in needs.items() if is_needed]
