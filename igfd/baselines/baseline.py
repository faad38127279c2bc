"""What the baselines share."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from langgraph.graph import END, StateGraph

from igfd.graph.wiring import Builder, NodeFunction, add_nodes, add_opening
from igfd.models.reader import Prompt, Request
from igfd.nodes import split as splitting
from igfd.nodes.ballots import weigh_votes
from igfd.nodes.chains import Draws, draw_chains
from igfd.nodes.runnable import Node
from igfd.nodes.vote import outcome
from igfd.prompts.material import passages
from igfd.prompts.reading import Reading, reading_prompt
from igfd.records import Chain, Entity, StepUsage
from igfd.roles import Models, Role
from igfd.settings import Settings
from igfd.state import Input, Result, State, Update, settings_of, spent

ONE_CHAIN = {"samples": 1, "temperature": 0}
READING = frozenset({"instructions", "show_metadata", "seed", "max_tokens"})
SAMPLING = READING | {"samples", "temperature"}


@dataclass(frozen=True)
class Baseline:
    wiring: Callable[[Models, Settings], Builder]
    reads: Set[str] = READING  # These settings may vary, and its other defaults define it.
    defaults: Mapping[str, Any] = field(default_factory=dict)  # They outrank the preset.
    other_roles: Callable[[Models], Sequence[Role]] = lambda _: ()  # Every baseline has a reader.
    evidence_wiring: Callable[[Models, Settings], Builder] | None = None  # if it selects evidence


class WithEntities(Result):
    entities: list[Entity]


class BaselineState(State, WithEntities):
    valid: list[Chain]  # the first chains that name an answer, or say that there is none
    centres: list[tuple[int, int]]  # for each cluster of those, its most central one and its size
    weights: list[float]  # of the ballots


def split(state: State, models: Models, **arguments: Any) -> Update:
    return splitting.split(state, models, **arguments) | {"entities": [], "valid": [], "centres": [], "weights": []}


def prompt(state: State, models: Models) -> Update:
    sentences = state["sentences"]
    reading = plain_reading(state, passages(range(len(sentences)), sentences, settings_of(state).titles))
    return {"reading": reading, "usage": {"sentences": {"shown": len(sentences)}}}


def sample_all(state: BaselineState, models: Models) -> Update:
    [draws], usage = draw(state, models, [reading_prompt(state["reading"])], settings_of(state).samples)
    return {"chains": draws.chains, "valid": draws.valid, "status": "no_valid_chain"} | spent("sample", usage)


def weigh(state: BaselineState, models: Models) -> Update:
    return outcome(weigh_votes(state["ballots"], state["weights"]))


def draw(state: State, models: Models, prompts: Sequence[Prompt], n: int, **more: Any) -> tuple[list[Draws], StepUsage]:
    settings = settings_of(state)
    request = Request(n, settings.temperature, settings.max_tokens, settings.seed, **more)
    return draw_chains(prompts, state["asked"], models.reader, request)


def in_sequence(
    models: Models,
    settings: Settings,
    *nodes: NodeFunction,
    prompt: NodeFunction = prompt,
    result: type = Result,
    needs_documents: bool = True,
) -> Builder:
    """A graph that splits the documents, puts them all in a prompt, and runs these nodes in turn."""
    graph: Builder = StateGraph(BaselineState, input_schema=Input, output_schema=result)
    add_nodes(graph, models, split, defaults=settings, needs_documents=needs_documents)
    add_opening(graph, models, then=[prompt.__name__], if_no_text=END if needs_documents else prompt.__name__)
    add_nodes(graph, models, prompt, *nodes)
    for node, following in pairwise([prompt, *nodes]):
        if node is sample_all:
            graph.add_conditional_edges(node.__name__, Node(has_a_valid_chain), {True: following.__name__, False: END})
        else:
            graph.add_edge(node.__name__, following.__name__)
    return graph


def has_a_valid_chain(state: BaselineState) -> bool:
    return bool(state["valid"])


def plain_reading(state: State, material: list[str]) -> Reading:
    instructions = settings_of(state).instructions
    return Reading(layout="plain", question=state["asked"], main=material, supplementary=[], instructions=instructions)


def closed_book(state: State) -> Reading:
    return {**plain_reading(state, []), "layout": "closed_book"}
