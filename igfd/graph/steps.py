"""The nodes from the evidence to the answer."""

from collections.abc import Callable
from typing import Literal
from uuid import uuid4

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessageChunk
from langgraph.graph.message import push_message

from igfd.graph.evidence_steps import EvidenceSteps
from igfd.graph.state import State, Update, add_usage, settings_of, spent
from igfd.models.reader import Request
from igfd.nodes.causal_prompt import causal_reading
from igfd.nodes.sample import draw_chains, draw_long_answer
from igfd.nodes.support import checked
from igfd.nodes.vote import count_votes, status_of
from igfd.prompts.long_answers import asks_for_prose
from igfd.prompts.reading import reading_prompt
from igfd.records import Vote, total_usage


class Steps(EvidenceSteps):
    def causal_prompt(self, state: State) -> Update:
        return self._reading(state, settings_of(state).context_tokens)

    def sample(self, state: State) -> Update:
        try:
            return self._sample(state)
        except ContextOverflowError:
            others = state["reading"]["supplementary"]
            if not others or settings_of(state).context_tokens != "auto":
                raise
        # The server's window is smaller than was assumed.
        shorter = self._reading(state, sum(self.models.reader.count_tokens(others)) // 2)
        update = self.sample({**state, "reading": shorter["reading"]})
        return shorter | update | {"usage": add_usage(shorter["usage"], update["usage"])}

    def vote(self, state: State) -> Update:
        return outcome(count_votes(state["ballots"]))

    def _reading(self, state: State, context_tokens: int | Literal["auto"] | None) -> Update:
        settings = settings_of(state)
        style = settings.answer_style
        reading, shown = causal_reading(
            state["asked"],
            state["evidence"],
            state["sentences"],
            state["ranking"],
            state["selected"],
            self.models.reader,
            is_long=style == "long" or (style == "auto" and asks_for_prose(state["asked"])),
            titles=settings.titles,
            instructions=settings.instructions,
            context_tokens=context_tokens,
        )
        return {"reading": reading, "usage": {"sentences": {"shown": shown}}}

    def _sample(self, state: State) -> Update:
        settings, reader, reading, drawn = settings_of(state), self.models.reader, state["reading"], state["drawn"]
        # A second batch pays off only where each sample is a request of its own.
        in_two_batches = settings.stop_when_settled and not reader.draws_together
        n = settings.samples // 2 + 1 if in_two_batches and not drawn else settings.samples - drawn
        if reading["layout"] == "long":
            n = settings.samples  # one reply stands for all: no two paragraphs are alike, so none could win a vote
            request = Request(seed=settings.seed, max_tokens=settings.max_tokens)
            draws, usage = draw_long_answer(reading, reader, request, _message_stream())
        else:
            request = Request(n, settings.temperature, settings.seed, drawn, settings.max_tokens)
            has_votes = bool(state["ballots"])
            [draws], usage = draw_chains([reading_prompt(reading)], state["asked"], reader, request, has_votes)
            if settings.check_answers and reading["layout"] == "causal":
                draws, more = checked(draws, reading, reader, settings.seed)
                usage = total_usage(usage, more)
        return {"chains": draws.chains, "ballots": draws.ballots, "drawn": drawn + n} | spent("sample", usage)


def outcome(votes: list[Vote]) -> Update:
    return {"votes": votes, "status": status_of(votes), "answer": votes[0]["answer"] if votes else None}


def _message_stream() -> Callable[[str], object]:
    """Writes the pieces of one message to `stream_mode="messages"`."""
    identifier = str(uuid4())
    return lambda text: push_message(AIMessageChunk(content=text, id=identifier), state_key=None)
