"""Chain of thought: with self-consistency, alone, and with no context."""

from dataclasses import replace

from igfd.graph.baselines.baseline import ONE_CHAIN, READING, SAMPLING, Baseline, closed_book
from igfd.graph.state import State, Update
from igfd.graph.wiring import Builder, add_sample_and_vote


class CotSc(Baseline):
    reads = SAMPLING | {"stop_when_settled"}

    def wiring(self) -> Builder:
        graph = self.in_sequence(then=None)
        add_sample_and_vote(graph, self, after="prompt")
        return graph


class Cot(CotSc):
    defaults, reads = ONE_CHAIN, READING


class CotNoContext(Cot):
    def wiring(self) -> Builder:
        return Cot.wiring(replace(self, retriever=None))

    def can_answer(self, state: State) -> bool:
        return True

    def split(self, state: State) -> Update:
        return super().split({**state, "documents": state.get("documents") or []})

    def prompt(self, state: State) -> Update:
        return {"reading": closed_book(super().prompt(state)["reading"])}
