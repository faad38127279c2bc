"""The nodes from the evidence to the answer."""

from collections.abc import Callable
from uuid import uuid4

from langchain_core.messages import AIMessageChunk
from langgraph.graph.message import push_message

from igfd.graph.evidence_steps import EvidenceSteps
from igfd.graph.state import State, Update, settings_of
from igfd.models.reader import Request
from igfd.nodes.causal_prompt import causal_reading
from igfd.nodes.sample import draw_chains, draw_long_answer
from igfd.nodes.support import checked
from igfd.nodes.vote import count_votes, status_of
from igfd.prompts.long_answers import asks_for_prose


class Steps(EvidenceSteps):
    def causal_prompt(self, state: State) -> Update:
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
            context_tokens=settings.context_tokens,
        )
        return {"reading": reading, "usage": {"sentences": {"shown": shown}}}

    def sample(self, state: State) -> Update:
        settings, reader, drawn = settings_of(state), self.models.reader, state["drawn"]
        # A second batch pays off only where each sample is a request of its own.
        in_two_batches = settings.stop_when_settled and not reader.draws_together
        n = settings.samples // 2 + 1 if in_two_batches and not drawn else settings.samples - drawn
        if state["reading"]["layout"] == "long":
            n = settings.samples  # one reply stands for all: no two paragraphs are alike, so none could win a vote
            request = Request(seed=settings.seed, max_tokens=settings.max_tokens)
            chains, ballots, usage = draw_long_answer(state["reading"], reader, request, _message_stream())
        else:
            request = Request(n, settings.temperature, settings.seed, drawn, settings.max_tokens)
            chains, ballots, usage = draw_chains(state["reading"], reader, request, has_votes=bool(state["ballots"]))
            if settings.check_answers and state["reading"]["layout"] == "causal":
                chains, ballots, usage = checked((chains, ballots, usage), state["reading"], reader, settings.seed)
        return {
            "chains": chains,
            "ballots": ballots,
            "drawn": drawn + n,
            "usage": {"steps": {"sample": usage}},
        }

    def vote(self, state: State) -> Update:
        votes = count_votes(state["ballots"])
        return {"votes": votes, "status": status_of(votes), "answer": votes[0]["answer"] if votes else None}


def _message_stream() -> Callable[[str], object]:
    """Writes the pieces of one message to `stream_mode="messages"`."""
    identifier = str(uuid4())
    return lambda text: push_message(AIMessageChunk(content=text, id=identifier), state_key=None)
