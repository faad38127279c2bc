"""Sets the evidence apart as main material, and fills the room that is left with other sentences."""

from typing import Literal

from igfd.models.reader import Reader
from igfd.prompts.long_answers import asks_for_prose
from igfd.prompts.material import identities, passages, presented_evidence, within_budget
from igfd.prompts.reading import Reading
from igfd.roles import Models
from igfd.state import State, Update, settings_of

SMALL_READER_TOKENS = 200
ASSUMED_WINDOW = 32_000  # for a server that does not tell its own
RESERVED_TOKENS = 1600  # of the window, for the rules, the examples and the reply


def causal_prompt(state: State, models: Models) -> Update:
    return reading_within(state, models.reader, settings_of(state).context_tokens)


def reading_within(state: State, reader: Reader, context_tokens: int | Literal["auto"] | None) -> Update:
    settings, sentences, ranking = settings_of(state), state["sentences"], state["ranking"]
    style, titles = settings.answer_style, settings.titles
    is_long = style == "long" or (style == "auto" and asks_for_prose(state["asked"]))
    main = presented_evidence(state["evidence"], sentences, titles)
    reading = Reading(
        layout="long" if is_long else "causal",
        question=state["asked"],
        main=main,
        supplementary=[],
        instructions=settings.instructions,
    )
    # Evidence that a person struck out stays out, and so do its copies in overlapping chunks.
    texts = identities(sentences, titles)
    taken = {*main, *(texts[index] for index in ranking[: state["selected"]])}
    others = [index for index in dict.fromkeys([*ranking, *range(len(sentences))]) if texts[index] not in taken]
    if context_tokens is not None:
        budget = _automatic_budget(reading, reader) if context_tokens == "auto" else context_tokens
        others = within_budget(others, sentences, titles, budget, reader)
    reading["supplementary"] = passages(others, sentences, titles)
    return {"reading": reading, "usage": {"sentences": {"shown": len(main) + len(others)}}}


def _automatic_budget(reading: Reading, reader: Reader) -> int:
    used = sum(reader.count_tokens([reading["question"], reading["instructions"], *reading["main"]]))
    room = (reader.window or ASSUMED_WINDOW) - used - RESERVED_TOKENS
    return min(room, SMALL_READER_TOKENS) if reader.is_small else room
