"""Builds graphs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from langchain_core.cross_encoders import BaseCrossEncoder
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langgraph.types import Checkpointer

from igfd.baselines import BASELINES
from igfd.cache import Folder
from igfd.graph.compiled import Graph, compiled
from igfd.graph.wiring import evidence_wiring, igfd_wiring
from igfd.roles import Models, Retriever, Role
from igfd.scorers.base import Scorer
from igfd.settings import Settings, settings_for, unknown

if TYPE_CHECKING:
    from transformers import PreTrainedModel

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
    embeddings: Embeddings | str | Literal[False] | None = None,
    reranker: BaseCrossEncoder | str | Literal[False] | None = None,
    **settings: Any,
) -> Graph:
    """A graph that takes `{"question", "documents"}` and gives the answer, its votes and its evidence.

    `llm` is a chat model, "openai:NAME", or a Hugging Face name or folder, and `scorer` is a `Scorer` or such
    a name. `embeddings` and `reranker` are LangChain objects or sentence-transformers names, and False turns one
    off. All four default to local models. `cache` is a folder that keeps the index and the models' outputs.
    """
    models = models_for(preset, llm, scorer, embeddings=embeddings, reranker=reranker, retriever=retriever, cache=cache)
    return build_graph(method, models, settings_of_method(method, preset, settings), checkpointer)


def create_evidence_graph(
    llm: BaseChatModel | Folder | None = None,
    scorer: "Scorer | PreTrainedModel | Folder | None" = None,
    *,
    preset: str | Settings = "default",
    retriever: Retriever | None = None,
    checkpointer: Checkpointer = None,
    cache: Folder | None = None,
    embeddings: Embeddings | str | Literal[False] | None = None,
    reranker: BaseCrossEncoder | str | Literal[False] | None = None,
    **settings: Any,
) -> Graph:
    """The graph of `create_graph` up to `select`: it gives the evidence, and no answer."""
    models = models_for(preset, llm, scorer, embeddings=embeddings, reranker=reranker, retriever=retriever, cache=cache)
    return build_graph("igfd", models, settings_for(preset, settings), checkpointer, answers=False)


def models_for(preset: str | Settings, llm: object, scorer: object, **others: Any) -> Models:
    return Models(llm, scorer, **others, reader_scores=preset == "paper", floats=preset == "paper")


def settings_of_method(method: str, preset: str | Settings, changes: Mapping[str, Any]) -> Settings:
    if method not in METHODS:
        raise ValueError(unknown("method", method, METHODS))
    return settings_for(preset, {**BASELINES[method].defaults, **changes} if method in BASELINES else changes)


def build_graph(
    method: str, models: Models, settings: Settings, checkpointer: Checkpointer = None, answers: bool = True
) -> Graph:
    """Without `answers`, the graph stops at the evidence."""
    models.load_named(roles_of(method, models, settings, answers))
    if baseline := BASELINES.get(method):
        wiring = (not answers and baseline.evidence_wiring) or baseline.wiring
    else:
        wiring = igfd_wiring if answers else evidence_wiring
    return compiled(wiring(models, settings), checkpointer, method if answers else f"{method}_evidence")


def roles_of(method: str, models: Models, settings: Settings, answers: bool) -> list[Role]:
    """The models that a method needs under these settings."""
    if method in BASELINES:
        reader: list[Role] = ["reader"] if answers else []
        return [*reader, *BASELINES[method].other_roles(models)]
    decomposes = settings.decompose_sentences or settings.decomposes_question(bool(models.retriever))
    needs: dict[Role, bool] = {"reader": answers or decomposes, "scorer": not settings.random_gains}
    needs["embedder"] = needs["reranker"] = needs["scorer"] and settings.passages
    return [role for role, is_needed in needs.items() if is_needed]
