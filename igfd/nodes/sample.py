"""Has the reader answer from the causal prompt (Eq. 16)."""

from typing import Literal

from langchain_core.exceptions import ContextOverflowError

from igfd.models.reader import Request
from igfd.nodes.causal_prompt import reading_within
from igfd.nodes.chains import calculated, draw_chains
from igfd.nodes.grounding import grounded
from igfd.nodes.prose import write_prose
from igfd.nodes.vote import may_turn_to_prose
from igfd.prompts.answers import CLOSING_ANSWER
from igfd.prompts.reading import reading_prompt
from igfd.records import locate, total_usage
from igfd.roles import Models
from igfd.state import State, Update, add_usage, checks_answers, settings_of, spent


def sample(state: State, models: Models) -> Update:
    settings = settings_of(state)
    if state["drawn"] >= settings.samples and may_turn_to_prose(state) and state["form"] == "phrase":
        return {"form": "prose"} | _sample_within({**state, "form": "prose"}, models, settings.context_tokens)
    try:
        return write_prose(state, models) if state["reading"]["layout"] == "long" else _draw(state, models)
    except ContextOverflowError:
        others = set(state["shown"]).difference(locate(state["evidence"], state["sentences"]))
        if not others or settings.context_tokens != "auto":
            raise
    # The server's window is smaller than was assumed.
    tokens = sum(models.reader.count_tokens([state["sentences"][index]["text"] for index in others]))
    return _sample_within(state, models, tokens // 2)


def _sample_within(state: State, models: Models, context_tokens: int | Literal["auto"] | None) -> Update:
    laid_out = reading_within(state, models.reader, context_tokens)
    update = sample({**state, "reading": laid_out["reading"], "shown": laid_out["shown"]}, models)
    return laid_out | update | {"usage": add_usage(laid_out["usage"], update["usage"])}


def _draw(state: State, models: Models) -> Update:
    settings, reading, drawn, reader = settings_of(state), state["reading"], state["drawn"], models.reader
    # A second batch pays off only where each sample is a request of its own.
    in_two_batches = settings.stop_when_settled and not reader.draws_together
    n = settings.samples // 2 + 1 if in_two_batches and not drawn else settings.samples - drawn % settings.samples
    settled_by = CLOSING_ANSWER if settings.stop_when_settled and not drawn else None
    request = Request(n, settings.temperature, settings.max_tokens, settings.seed, settled_by=settled_by, drawn=drawn)
    [draws], usage = draw_chains([reading_prompt(reading)], state["asked"], reader, request, bool(state["ballots"]))
    if reading["layout"] == "passages":
        draws = calculated(draws)
    if checks_answers(state):
        draws, more = grounded(draws, reading, reader, settings.seed)
        usage = total_usage(usage, more)
    return {"chains": draws.chains, "ballots": draws.ballots, "drawn": drawn + n} | spent("sample", usage)
