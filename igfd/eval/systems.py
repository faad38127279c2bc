"""Makes a method ready to run, with the models that it needs loaded and no others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from igfd.eval.examples import Example, Span, as_documents
from igfd.eval.methods import SELECTORS, Method
from igfd.eval.reference_selectors import CrossEncoder, Relevance, by_bm25, by_chance, ranked_spans
from igfd.graph.baselines import BASELINES
from igfd.graph.factory import Folder, Graph, create_evidence_graph, create_graph
from igfd.graph.models import Models
from igfd.graph.settings import Settings
from igfd.models.cache import Cache

KEPT_KEYS = ("answer", "status", "votes", "chains", "sub_questions", "usage")


@dataclass(frozen=True)
class System:
    run: Callable[[Example], dict[str, Any]]
    models: Mapping[str, str]  # each role's name, revision and precision


def load_system(method: Method, llm: object, scorer: object, cache: Folder | None, evidence_only: bool) -> System:
    settings = method.settings
    if method.name in SELECTORS:
        return _selector(method, getattr(scorer, "device", None))
    reads = not evidence_only or selection_generates(settings)
    scores = method.name not in BASELINES and not settings.random_gains
    models = Models(llm if reads else None, scorer if scores else None, Cache(), reads and method.preset == "paper")
    loaded: dict[str, Any] = {}
    identities = {}
    if reads:
        loaded["llm"], identities["reader"] = models.reader.llm, models.reader.identity
    if scores:
        loaded["scorer"], identities["scorer"] = models.scorer, models.scorer.identity or type(models.scorer).__name__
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
    if failed := state["usage"]["steps"].get("sample", {}).get("failed"):
        # An app is glad of the other chains' answer, but a table would report a vote that was not the method's.
        raise RuntimeError(f"{failed} of the samples were lost to an error.")
    ranked = (state["sentences"][index] for index in state.get("ranking", []))
    return {key: state[key] for key in KEPT_KEYS if key in state} | {
        "evidence": [
            {key: item[key] for key in ("text", "document", "start", "end", "gain")} for item in state["evidence"]
        ],
        "ranking": [Span(sentence["document"], sentence["start"], sentence["end"]) for sentence in ranked],
    }
