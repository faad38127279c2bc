"""What the baselines share."""

from collections.abc import Callable, Mapping, Sequence, Set
from itertools import pairwise
from typing import Any, ClassVar

from langgraph.graph import END, START, StateGraph

from igfd.graph.node import Node
from igfd.graph.state import Input, Result, State, Update, settings_of, spent
from igfd.graph.steps import Steps, outcome
from igfd.graph.wiring import Builder, add_nodes, has_text
from igfd.models.reader import Prompt, Request
from igfd.nodes.material import passages
from igfd.nodes.sample import Draws, draw_chains
from igfd.nodes.vote import weigh_votes
from igfd.prompts.reading import Reading, reading_prompt
from igfd.records import Chain, Entity, StepUsage

ONE_CHAIN = {"samples": 1, "temperature": 0}
READING = frozenset({"instructions", "show_metadata", "seed", "max_tokens"})
SAMPLING = READING | {"samples", "temperature"}


class WithEntities(Result):
    entities: list[Entity]


class BaselineState(State, WithEntities):
    valid: list[Chain]  # the first chains that name an answer, or say that there is none
    centres: list[tuple[int, int]]  # for each cluster of those, its most central one and its size
    weights: list[float]  # of the ballots


class Baseline(Steps):
    defaults: ClassVar[Mapping[str, Any]] = {}  # they outrank the preset
    reads: ClassVar[Set[str]] = READING  # the settings that may vary; its other defaults define it
    result: ClassVar[type] = Result
    may_score: ClassVar[bool] = False  # with the scorer, where the reader is hosted

    def wiring(self) -> Builder:
        raise NotImplementedError

    def in_sequence(self, *steps: Callable[[BaselineState], Update], then: str | None = END) -> Builder:
        graph = StateGraph[Any, None, Input, Any](BaselineState, input_schema=Input, output_schema=self.result)
        add_nodes(graph, self.split, self.prompt, *steps)
        graph.add_edge(START, "split")
        guards = {"split": self.can_answer, "sample_all": has_a_valid_chain}
        for name, following in pairwise(["split", "prompt", *(step.__name__ for step in steps), *filter(None, [then])]):
            if name in guards:
                graph.add_conditional_edges(name, Node(guards[name]), {True: following, False: END})
            else:
                graph.add_edge(name, following)
        return graph

    def can_answer(self, state: State) -> bool:
        return has_text(state)

    def split(self, state: State) -> Update:
        return super().split(state) | {"entities": [], "valid": [], "centres": [], "weights": []}

    def prompt(self, state: State) -> Update:
        sentences = state["sentences"]
        reading = Reading(
            layout="plain",
            question=state["asked"],
            main=passages(range(len(sentences)), sentences, titles=True),
            supplementary=[],
            instructions=settings_of(state).instructions,
        )
        return {"reading": reading, "usage": {"sentences": {"shown": len(sentences)}}}

    def sample_all(self, state: BaselineState) -> Update:
        [draws], usage = self.draw(state, [reading_prompt(state["reading"])], settings_of(state).samples)
        return {"chains": draws.chains, "valid": draws.valid, "status": "no_valid_chain"} | spent("sample", usage)

    def weigh(self, state: BaselineState) -> Update:
        return outcome(weigh_votes(state["ballots"], state["weights"]))

    def draw(self, state: State, prompts: Sequence[Prompt], n: int, **more: Any) -> tuple[list[Draws], StepUsage]:
        settings = settings_of(state)
        request = Request(n, settings.temperature, settings.seed, max_tokens=settings.max_tokens, **more)
        return draw_chains(prompts, state["asked"], self.models.reader, request)


def has_a_valid_chain(state: Any) -> bool:
    return bool(state["valid"])


def closed_book(reading: Reading) -> Reading:
    return {**reading, "layout": "closed_book", "main": []}
