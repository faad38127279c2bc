"""Makes a method ready to run, with the models that it needs loaded and no others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from igfd.baselines.rag import shown_passages
from igfd.cache import Folder
from igfd.eval.examples import Example, Span, as_documents
from igfd.eval.methods import SELECTORS, Method
from igfd.eval.reference_selectors import Relevance, by_bm25, by_chance, by_similarity, ranked_spans
from igfd.graph.compiled import Graph, with_workings
from igfd.graph.factory import build_graph, roles_of
from igfd.nodes.causal_prompt import shown_sentences
from igfd.ranking.context import SMALL_READER_TOKENS, estimated_tokens
from igfd.records import total_usage
from igfd.roles import Models, Role
from igfd.state import State, settings_of

KEPT_KEYS = ("answer", "status", "citations", "votes", "chains", "sub_questions", "entities", "usage")


@dataclass(frozen=True)
class System:
    run: Callable[[Example], dict[str, Any]]
    models: Mapping[str, str]  # each role's name, revision and precision


def load_system(
    method: Method, choices: dict[str, Any], cache: Folder | None, evidence_only: bool, floats: bool
) -> System:
    """`choices` are the models as `create_graph` takes them. With `floats`, int8 is no default."""
    if method.name in SELECTORS:
        return _selector(method, Models(**choices, cache=cache))
    answers, settings = not evidence_only, method.settings
    # The paper scores with its reader, but a run that needs no reader should not load one for that.
    reader_scores = method.preset == "paper" and (
        answers or "reader" in roles_of(method.name, Models(), settings, answers)
    )
    models = Models(**choices, cache=cache, reader_scores=reader_scores, floats=floats)
    identities = models.identities(roles_of(method.name, models, settings, answers))
    graph = with_workings(build_graph(method.name, models, settings, answers=answers))
    return System(partial(_run_graph, graph, method), identities)


def _selector(method: Method, models: Models) -> System:
    roles: dict[str, list[Role]] = {"cross-encoder": ["reranker"], "embeddings": ["embedder"]}
    identities = models.identities(roles.get(method.name, []))
    relevance: Relevance = by_bm25 if method.name == "bm25" else partial(by_chance, method.settings.seed)
    for role in roles.get(method.name, []):
        if not (model := getattr(models, role)):
            raise ValueError(f"{method.name} needs the {role}, which is off. Name a model for it.")
        relevance = model if role == "reranker" else cast(Relevance, partial(by_similarity, model))
    return System(lambda example: {"ranking": ranked_spans(example, relevance)}, identities)


def _run_graph(graph: Graph, method: Method, example: Example) -> dict[str, Any]:
    inputs: Any = {"question": example.question, "documents": as_documents(example.passages)}
    # The whole ranking is kept, so that one pass measures evidence of every size.
    state: Any = graph.invoke(inputs)
    if failed := total_usage(*state["usage"]["steps"].values()).get("failed"):
        # An app is glad of the other chains' answer, but a table would report a vote that was not the method's.
        raise RuntimeError(f"{failed} of the samples were lost to an error.")
    return {key: state[key] for key in KEPT_KEYS if key in state} | {
        "evidence": [
            {key: item[key] for key in ("text", "document", "start", "end", "gain")} for item in state["evidence"]
        ],
        "ranking": _spans(state, state["ranking"]),
        "shown": _spans(state, shown_by(method.name, state)) if method.ranks_sentences else None,
    }


def shown_by(method: str, state: State) -> list[int]:
    """What the reader saw or, in a run with no reader, what a small one would have, by an estimate of the tokens."""
    if "answer" in state:
        return state["shown"]
    if method == "rag":
        return shown_passages(state, estimated_tokens, SMALL_READER_TOKENS)
    return shown_sentences(state, estimated_tokens, settings_of(state).context_tokens, SMALL_READER_TOKENS)


def _spans(state: State, chosen: Sequence[int]) -> list[Span]:
    return [Span(each["document"], each["start"], each["end"]) for each in map(state["sentences"].__getitem__, chosen)]
