"""Makes a method ready to run, with the models that it needs loaded and no others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from igfd.eval.examples import Example, Span, as_documents
from igfd.eval.methods import SELECTORS, Method
from igfd.eval.reference_selectors import Relevance, by_bm25, by_chance, ranked_spans
from igfd.graph.compiled import Graph, with_workings
from igfd.graph.factory import EVIDENCE_ONLY, Folder, build_graph, roles_of
from igfd.models.reranker import Reranker
from igfd.records import total_usage
from igfd.roles import Models

KEPT_KEYS = ("answer", "status", "votes", "chains", "sub_questions", "entities", "usage")


@dataclass(frozen=True)
class System:
    run: Callable[[Example], dict[str, Any]]
    models: Mapping[str, str]  # each role's name, revision and precision


def load_system(
    method: Method, llm: object, scorer: object, embeddings: object, cache: Folder | None, evidence_only: bool
) -> System:
    if method.name in SELECTORS:
        return _selector(method, getattr(scorer, "device", None))
    name, settings = EVIDENCE_ONLY if evidence_only else method.name, method.settings
    # The paper scores with its reader, but a run that needs no reader should not load one for that.
    reader_scores = method.preset == "paper" and (not evidence_only or "reader" in roles_of(name, Models(), settings))
    models = Models(llm, scorer, embeddings=embeddings, cache=cache, reader_scores=reader_scores)
    identities = models.identities(roles_of(name, models, settings))
    return System(partial(_run_graph, with_workings(build_graph(name, models, settings))), identities)


def _selector(method: Method, device: str | None) -> System:
    relevance: Relevance = by_bm25 if method.name == "bm25" else partial(by_chance, method.settings.seed)
    identities = {}
    if method.name == "cross-encoder":
        relevance = encoder = Reranker(device=device)
        identities["scorer"] = encoder.identity
    return System(lambda example: {"ranking": ranked_spans(example, relevance)}, identities)


def _run_graph(graph: Graph, example: Example) -> dict[str, Any]:
    inputs: Any = {"question": example.question, "documents": as_documents(example.passages)}
    # The whole ranking is kept, so that one pass measures evidence of every size.
    state = graph.invoke(inputs)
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
