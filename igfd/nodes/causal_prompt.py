"""Sets the evidence apart as main material, and fills the room that is left with other sentences."""

from collections.abc import Sequence
from typing import Literal

from igfd.models.reader import Reader
from igfd.nodes.material import identities, passages, presented_evidence, within_budget
from igfd.prompts.reading import Reading
from igfd.records import Evidence, Sentence

SMALL_READER_TOKENS = 200
ASSUMED_WINDOW = 32_000  # for a server that does not tell its own
RESERVED_TOKENS = 1600  # of the window, for the rules, the examples and the reply


def causal_reading(
    question: str,
    evidence: Sequence[Evidence],
    sentences: Sequence[Sentence],
    ranking: Sequence[int],
    selected: int,
    reader: Reader,
    *,
    is_long: bool,
    titles: bool,
    instructions: str,
    context_tokens: int | Literal["auto"] | None,
) -> tuple[Reading, int]:
    """What the reader is given, and how many sentences that is."""
    main = presented_evidence(evidence, sentences, titles)
    reading = Reading(
        layout="long" if is_long else "causal",
        question=question,
        main=main,
        supplementary=[],
        instructions=instructions,
    )
    # Evidence that a person struck out stays out, and so do its copies in overlapping chunks.
    texts = identities(sentences, titles)
    taken = {*main, *(texts[index] for index in ranking[:selected])}
    others = [index for index in dict.fromkeys([*ranking, *range(len(sentences))]) if texts[index] not in taken]
    if context_tokens is not None:
        budget = _automatic_budget(reading, reader) if context_tokens == "auto" else context_tokens
        others = within_budget(others, sentences, titles, budget, reader)
    reading["supplementary"] = passages(others, sentences, titles)
    return reading, len(main) + len(others)


def _automatic_budget(reading: Reading, reader: Reader) -> int:
    used = sum(reader.count_tokens([reading["question"], reading["instructions"], *reading["main"]]))
    room = (reader.window or ASSUMED_WINDOW) - used - RESERVED_TOKENS
    return min(room, SMALL_READER_TOKENS) if reader.is_small else room
