"""How the nodes of IGFD connect."""

from collections.abc import Callable
from typing import Any

from langgraph.graph import END, START, StateGraph

from igfd.nodes.causal_prompt import causal_prompt
from igfd.nodes.classify import classify
from igfd.nodes.decompose import decompose_question, decompose_sentences
from igfd.nodes.next_hop import awaits_a_hop, next_hop
from igfd.nodes.retrieve import retrieve
from igfd.nodes.rewrite import rewrite
from igfd.nodes.runnable import Node
from igfd.nodes.sample import sample
from igfd.nodes.score import score
from igfd.nodes.select import select
from igfd.nodes.split import split
from igfd.nodes.tracing import GIST
from igfd.nodes.vote import is_undecided, vote
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import EvidenceResult, Input, Result, State, Update

Builder = StateGraph[Any, None, Input, Any]
NodeFunction = Callable[..., Update]

DECOMPOSE = ["decompose_question", "decompose_sentences"]


def evidence_wiring(models: Models, settings: Settings, result: type = EvidenceResult, then: str = END) -> Builder:
    graph: Builder = StateGraph(State, input_schema=Input, output_schema=result)
    add_nodes(graph, models, split, defaults=settings)
    add_opening(graph, models, then=DECOMPOSE, classifies=then != END)
    add_nodes(graph, models, decompose_question, decompose_sentences, score, select, next_hop)
    graph.add_edge(DECOMPOSE, "score")
    graph.add_edge("score", "select")
    graph.add_conditional_edges("select", Node(awaits_a_hop), {True: "next_hop", False: then})
    graph.add_edge("next_hop", "score")
    return graph


def igfd_wiring(models: Models, settings: Settings) -> Builder:
    graph = evidence_wiring(models, settings, Result, then="causal_prompt")
    add_nodes(graph, models, causal_prompt)
    add_sample_and_vote(graph, models, after="causal_prompt")
    return graph


def add_opening(
    graph: Builder, models: Models, then: list[str], if_no_text: str = END, classifies: bool = False
) -> None:
    """After `split` come the choice of the answer's form, a follow-up's rewrite, and the retriever if there is one."""

    def after_retrieve(state: State) -> list[str]:
        return then if state["sentences"] else [if_no_text]

    def after_rewrite(state: State) -> list[str]:
        return ["retrieve"] if models.retriever else after_retrieve(state)

    def after_classify(state: State) -> list[str]:
        return [END] if state["form"] == "small_talk" else ["rewrite"] if state["history"] else after_rewrite(state)

    def after_split(state: State) -> list[str]:
        return ["classify"] if state["sentences"] or models.retriever else [END]

    onward = ["retrieve"] if models.retriever else [*then, if_no_text]
    add_nodes(graph, models, rewrite)
    graph.add_edge(START, "split")
    if classifies:
        add_nodes(graph, models, classify)
        graph.add_conditional_edges("split", Node[Any](after_split), ["classify", END])
    last = "classify" if classifies else "split"
    graph.add_conditional_edges(last, Node[Any](after_classify), ["rewrite", *onward, *[END] * classifies])
    graph.add_conditional_edges("rewrite", Node[Any](after_rewrite), onward)
    if models.retriever:
        add_nodes(graph, models, retrieve)
        graph.add_conditional_edges("retrieve", Node[Any](after_retrieve), [*then, if_no_text])


def add_sample_and_vote(graph: Builder, models: Models, after: str) -> None:
    add_nodes(graph, models, sample, vote)
    graph.add_edge(after, "sample")
    graph.add_edge("sample", "vote")
    graph.add_conditional_edges("vote", Node(is_undecided), {True: "sample", False: END})


def add_nodes(graph: Builder, models: Models, *functions: NodeFunction, **arguments: Any) -> None:
    for function in functions:
        graph.add_node(function.__name__, Node(function, models=models, **arguments), trace_policy=GIST)
