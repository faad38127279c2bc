"""The chain-of-thought baselines. They share IGFD's reader, instructions, parser and sampling, and select nothing."""

from collections.abc import Callable
from dataclasses import replace

from langgraph.graph import END, START, StateGraph

from igfd.graph.node import Node
from igfd.graph.state import Input, Result, State, Update, settings_of
from igfd.graph.steps import Steps
from igfd.graph.wiring import Builder, add_nodes, add_sample_and_vote, has_text
from igfd.nodes.material import passages
from igfd.prompts.reading import Layout, Reading

ONE_CHAIN = {"samples": 1, "temperature": 0}
# What sets a baseline apart from the preset, and all the settings that any of them reads.
BASELINE_SETTINGS = {"cot-no-context": ONE_CHAIN, "cot": ONE_CHAIN, "cot-sc": {}}
READING_SETTINGS = {
    "instructions",
    "show_metadata",
    "samples",
    "temperature",
    "seed",
    "max_tokens",
    "stop_when_settled",
}


def cot_wiring(steps: Steps) -> Builder:
    graph = _wiring(steps, steps.split, "plain")
    graph.add_conditional_edges("split", Node(has_text), {True: "prompt", False: END})
    return graph


def cot_no_context_wiring(steps: Steps) -> Builder:
    steps = replace(steps, retriever=None)

    def split(state: State) -> Update:
        return steps.split({**state, "documents": state.get("documents") or []})

    graph = _wiring(steps, split, "closed_book")
    graph.add_edge("split", "prompt")
    return graph


def _wiring(steps: Steps, split: Callable[[State], Update], layout: Layout) -> Builder:
    def prompt(state: State) -> Update:
        shown = [] if layout == "closed_book" else state["sentences"]
        reading = Reading(
            layout=layout,
            question=state["asked"],
            main=passages(range(len(shown)), shown, titles=True),
            supplementary=[],
            instructions=settings_of(state).instructions,
        )
        return {"reading": reading, "usage": {"sentences": {"shown": len(shown)}}}

    graph: Builder = StateGraph(State, input_schema=Input, output_schema=Result)
    add_nodes(graph, split, prompt)
    graph.add_edge(START, "split")
    add_sample_and_vote(graph, steps, after="prompt")
    return graph


BASELINES = {"cot-no-context": cot_no_context_wiring, "cot": cot_wiring, "cot-sc": cot_wiring}
