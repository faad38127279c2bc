"""Makes a method ready to run, with the models that it needs loaded and no others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from igfd.eval.examples import Example, Span, as_documents
from igfd.eval.methods import SELECTORS, Method
from igfd.eval.reference_selectors import CrossEncoder, Relevance, by_bm25, by_chance, ranked_spans
from igfd.graph.baselines import BASELINES
from igfd.graph.baselines.clustering import Clustering
from igfd.graph.compiled import Graph
from igfd.graph.factory import Folder, create_evidence_graph, create_graph
from igfd.graph.models import Models
from igfd.graph.settings import Settings
from igfd.models.cache import Cache
from igfd.records import total_usage

KEPT_KEYS = ("answer", "status", "votes", "chains", "sub_questions", "entities", "usage")


@dataclass(frozen=True)
class System:
    run: Callable[[Example], dict[str, Any]]
    models: Mapping[str, str]  # each role's name, revision and precision


def load_system(
    method: Method, llm: object, scorer: object, embeddings: object, cache: Folder | None, evidence_only: bool
) -> System:
    settings = method.settings
    if method.name in SELECTORS:
        return _selector(method, getattr(scorer, "device", None))
    reads = not evidence_only or selection_generates(settings)
    baseline = BASELINES.get(method.name)
    scores = baseline.may_score if baseline else not settings.random_gains
    reader_scores = reads and method.preset == "paper"
    models = Models(llm if reads else None, scorer if scores else None, Cache(), reader_scores, embeddings)
    loaded: dict[str, Any] = {}
    identities = {}
    if reads:
        loaded["llm"], identities["reader"] = models.reader.llm, models.reader.identity
    if scores and not (baseline and models.reader.is_local):
        loaded["scorer"], identities["scorer"] = models.scorer, models.scorer.identity or type(models.scorer).__name__
    if baseline and issubclass(baseline, Clustering):
        loaded["embeddings"], identities["embedder"] = models.embedder.embeddings, models.embedder.identity
    create = create_evidence_graph if evidence_only else partial(create_graph, method=method.name)
    return System(partial(_run_graph, create(**loaded, preset=settings, cache=cache), settings), identities)


def selection_generates(settings: Settings) -> bool:
    return settings.decompose_question is True or settings.decompose_sentences


def _selector(method: Method, device: str | None) -> System:
    relevance: Relevance = by_bm25 if method.name == "bm25" else partial(by_chance, method.settings.seed)
    identities = {}
    if method.name == "cross-encoder":
        relevance = encoder = CrossEncoder(device)
        identities["scorer"] = encoder.identity
    return System(lambda example: {"ranking": ranked_spans(example, relevance)}, identities)


def _run_graph(graph: Graph, settings: Settings, example: Example) -> dict[str, Any]:
    inputs: Any = {
        "question": example.question,
        "documents": as_documents(example.passages),
        "settings": settings.model_dump(),
    }
    # The whole ranking is kept, so that one pass measures evidence of every size.
    state = graph.invoke(inputs, output_keys=[*graph.output_channels, "sentences", "ranking"])
    if failed := total_usage(*state["usage"]["steps"].values()).get("failed"):
        # An app is glad of the other chains' answer, but a table would report a vote that was not the method's.
        raise RuntimeError(f"{failed} of the samples were lost to an error.")
    ranked = (state["sentences"][index] for index in state.get("ranking", []))
    return {key: state[key] for key in KEPT_KEYS if key in state} | {
        "evidence": [
            {key: item[key] for key in ("text", "document", "start", "end", "gain")} for item in state["evidence"]
        ],
        "ranking": [Span(sentence["document"], sentence["start"], sentence["end"]) for sentence in ranked],
    }
