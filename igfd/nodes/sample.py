"""Has the reader answer from the causal prompt (Eq. 16)."""

from collections.abc import Callable
from uuid import uuid4

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessageChunk
from langgraph.graph.message import push_message

from igfd.models.reader import Reader, Request
from igfd.nodes.causal_prompt import reading_within
from igfd.nodes.chains import draw_chains, draw_long_answer
from igfd.nodes.grounding import grounded
from igfd.prompts.material import locate
from igfd.prompts.reading import reading_prompt
from igfd.records import total_usage
from igfd.roles import Models
from igfd.state import State, Update, add_usage, settings_of, spent


def sample(state: State, models: Models) -> Update:
    try:
        return _sample(state, models.reader)
    except ContextOverflowError:
        others = set(state["shown"]).difference(locate(state["evidence"], state["sentences"]))
        if not others or settings_of(state).context_tokens != "auto":
            raise
    # The server's window is smaller than was assumed.
    tokens = sum(models.reader.count_tokens([state["sentences"][index]["text"] for index in others]))
    shorter = reading_within(state, models.reader, tokens // 2)
    update = sample({**state, "reading": shorter["reading"], "shown": shorter["shown"]}, models)
    return shorter | update | {"usage": add_usage(shorter["usage"], update["usage"])}


def _sample(state: State, reader: Reader) -> Update:
    settings, reading, drawn = settings_of(state), state["reading"], state["drawn"]
    # A second batch pays off only where each sample is a request of its own.
    in_two_batches = settings.stop_when_settled and not reader.draws_together
    n = settings.samples // 2 + 1 if in_two_batches and not drawn else settings.samples - drawn
    if reading["layout"] == "long":
        n = settings.samples  # one reply stands for all: no two paragraphs are alike, so none could win a vote
        request = Request(seed=settings.seed, max_tokens=settings.max_tokens)
        draws, usage = draw_long_answer(reading, reader, request, _message_stream())
    else:
        request = Request(n, settings.temperature, settings.max_tokens, settings.seed, drawn=drawn)
        has_votes = bool(state["ballots"])
        [draws], usage = draw_chains([reading_prompt(reading)], state["asked"], reader, request, has_votes)
        if settings.check_answers and reading["layout"] == "causal":
            draws, more = grounded(draws, reading, reader, settings.seed)
            usage = total_usage(usage, more)
    return {"chains": draws.chains, "ballots": draws.ballots, "drawn": drawn + n} | spent("sample", usage)


def _message_stream() -> Callable[[str], object]:
    """Writes the pieces of one message to `stream_mode="messages"`. LangGraph's stream writer reaches only "custom"."""
    identifier = str(uuid4())
    return lambda text: push_message(AIMessageChunk(content=text, id=identifier), state_key=None)
