"""How the steps of IGFD connect."""

from collections.abc import Callable
from typing import Any

from langgraph.graph import END, START, StateGraph

from igfd.graph.evidence_steps import plan_of
from igfd.graph.node import Node
from igfd.graph.state import EvidenceResult, Input, Result, State, Update, settings_of
from igfd.graph.steps import Steps
from igfd.graph.tracing import GIST
from igfd.nodes.vote import is_settled

Builder = StateGraph[State, None, Input, Any]

DECOMPOSE = ["decompose_question", "decompose_sentences"]


def evidence_wiring(steps: Steps, output: type = EvidenceResult, then: str = END) -> Builder:
    graph: Builder = StateGraph(State, input_schema=Input, output_schema=output)
    add_nodes(graph, steps.split, steps.decompose_question, steps.decompose_sentences)
    add_nodes(graph, steps.score, steps.select, steps.next_hop)
    graph.add_edge(START, "split")
    graph.add_conditional_edges("split", Node[Any](after_split), [*DECOMPOSE, END])
    graph.add_edge(DECOMPOSE, "score")
    graph.add_edge("score", "select")
    graph.add_conditional_edges("select", Node(awaits_a_hop), {True: "next_hop", False: then})
    graph.add_edge("next_hop", "score")
    return graph


def igfd_wiring(steps: Steps) -> Builder:
    graph = evidence_wiring(steps, Result, then="causal_prompt")
    add_nodes(graph, steps.causal_prompt)
    add_sample_and_vote(graph, steps, after="causal_prompt")
    return graph


def add_sample_and_vote(graph: Builder, steps: Steps, after: str) -> None:
    add_nodes(graph, steps.sample, steps.vote)
    graph.add_edge(after, "sample")
    graph.add_edge("sample", "vote")
    graph.add_conditional_edges("vote", Node(is_undecided), {True: "sample", False: END})


def add_nodes(graph: Builder, *steps: Callable[[Any], Update]) -> None:
    for step in steps:
        graph.add_node(step.__name__, Node(step), trace_policy=GIST)


def has_text(state: State) -> bool:
    return bool(state["sentences"])


def after_split(state: State) -> list[str]:
    return DECOMPOSE if has_text(state) else [END]


def awaits_a_hop(state: State) -> bool:
    return state["hop"] < settings_of(state).max_hops and bool(plan_of(state).awaited)


def is_undecided(state: State) -> bool:
    return not is_settled(state["votes"], undrawn=settings_of(state).samples - state["drawn"])
