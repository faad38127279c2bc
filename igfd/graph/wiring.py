"""How the steps of IGFD connect."""

from collections.abc import Callable
from typing import Any

from langgraph.graph import END, START, StateGraph

from igfd.graph.state import EvidenceResult, Input, Result, State
from igfd.graph.steps import Steps, Update, settings_of
from igfd.graph.threads import node
from igfd.nodes.vote import is_settled

Builder = StateGraph[State, None, Input, Any]

DECOMPOSE = ["decompose_question", "decompose_sentences"]


def evidence_wiring(steps: Steps, output: type = EvidenceResult) -> Builder:
    graph: Builder = StateGraph(State, input_schema=Input, output_schema=output)
    add_nodes(graph, steps.split, steps.decompose_question, steps.decompose_sentences, steps.score, steps.select)
    graph.add_edge(START, "split")
    graph.add_conditional_edges("split", has_text, [*DECOMPOSE, END])
    graph.add_edge(DECOMPOSE, "score")
    graph.add_edge("score", "select")
    return graph


def igfd_wiring(steps: Steps) -> Builder:
    graph = evidence_wiring(steps, Result)
    add_nodes(graph, steps.causal_prompt)
    graph.add_edge("select", "causal_prompt")
    add_sample_and_vote(graph, steps, after="causal_prompt")
    return graph


def add_sample_and_vote(graph: Builder, steps: Steps, after: str) -> None:
    add_nodes(graph, steps.sample, steps.vote)
    graph.add_edge(after, "sample")
    graph.add_edge("sample", "vote")
    graph.add_conditional_edges("vote", is_undecided, {True: "sample", False: END})


def add_nodes(graph: Builder, *steps: Callable[[State], Update]) -> None:
    for step in steps:
        graph.add_node(step.__name__, node(step))


def has_text(state: State) -> list[str]:
    return DECOMPOSE if state["sentences"] else [END]


def is_undecided(state: State) -> bool:
    return not is_settled(state["votes"], undrawn=settings_of(state).samples - state["drawn"])
