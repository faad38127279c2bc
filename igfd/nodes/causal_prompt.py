"""Sets the evidence apart as main material, inside its passages, and fills the room that is left with others."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Literal

from igfd.documents.words import one_line
from igfd.models.reader import Reader
from igfd.prompts.material import paragraphs, passages, presented_evidence
from igfd.prompts.reading import Reading
from igfd.ranking.context import (
    LARGE_READER_TOKENS,
    SMALL_READER_TOKENS,
    Context,
    CountTokens,
    around,
    budget_for,
    sections,
)
from igfd.ranking.corpus import Corpus
from igfd.ranking.overview import spread
from igfd.records import Evidence, Sentence, locate
from igfd.roles import Models
from igfd.state import State, Update, settings_of

RESERVED_TOKENS = 1600  # of the window, for the rules, the examples and the reply
SECTIONS_SHARE = 0.8  # of the budget
BUDGET_FACTORS = {"prose": 1.5, "overview": 2.5}


def causal_prompt(state: State, models: Models) -> Update:
    return reading_within(state, models.reader, settings_of(state).context_tokens)


def reading_within(state: State, reader: Reader, context_tokens: int | Literal["auto"] | None) -> Update:
    settings, evidence = settings_of(state), state["evidence"]
    places = locate(evidence, state["sentences"])
    sentences = list(state["sentences"])
    for item, place in zip(evidence, places, strict=True):
        if place is not None:  # A person may have changed its words while the run was paused.
            sentences[place] = sentences[place] | {"text": one_line(item["text"])}
    added = [one_line(item["text"]) for item, place in zip(evidence, places, strict=True) if place is None]
    shown = shown_sentences(state, reader.count_tokens, context_tokens, automatic_budget(state, reader))
    is_long = state["form"] in ("prose", "overview")
    if not settings.passages:
        main = presented_evidence(evidence, sentences, settings.titles)
        others = paragraphs(set(shown).difference(places), sentences, settings.titles)
    elif is_long:
        main, others = [*added, *passages(shown, sentences, settings.titles)], []
    else:
        held = in_passages_of(evidence, shown, sentences)
        main = [*added, *passages(held, sentences, settings.titles)]
        others = passages(set(shown) - held, sentences, settings.titles)
    reading = Reading(
        layout="long" if is_long else "passages" if settings.passages else "causal",
        question=state["asked"],
        main=main,
        supplementary=others,
        instructions=settings.instructions,
    )
    return {"reading": reading, "shown": shown, "usage": {"sentences": {"shown": len(shown) + len(added)}}}


def shown_sentences(
    state: State, count: CountTokens, context_tokens: int | Literal["auto"] | None, automatic: int
) -> list[int]:
    """The evidence, and what fits around it. Evidence that a person struck out stays out."""
    sentences, ranking = state["sentences"], state["ranking"]
    kept = [place for place in locate(state["evidence"], sentences) if place is not None]
    context = Context(sentences, count, left_out=set(ranking[: state["selected"]]).difference(kept))
    context.fill([kept], math.inf)
    budget = budget_for(context_tokens, automatic, context.tokens)
    if not settings_of(state).passages:
        context.fill(([index] for index in [*ranking, *range(len(sentences))]), budget)
        return context.shown
    if state["form"] == "overview":
        context.fill(spread(Corpus(sentences, titles=False)), budget)
    elif state["form"] == "prose":
        context.fill(islice(around(ranking, sentences), 2), budget)
        context.fill(sections(ranking, sentences), SECTIONS_SHARE * budget)
    context.fill(around(ranking, sentences), budget)
    return context.shown


def automatic_budget(state: State, reader: Reader) -> int:
    budget = int(
        (SMALL_READER_TOKENS if reader.is_small else LARGE_READER_TOKENS) * BUDGET_FACTORS.get(state["form"], 1)
    )
    used = sum(reader.count_tokens([state["asked"], settings_of(state).instructions]))
    return min(budget, reader.window - used - RESERVED_TOKENS) if reader.window else budget


def in_passages_of(evidence: Sequence[Evidence], shown: Sequence[int], sentences: Sequence[Sentence]) -> set[int]:
    held = [sentences[place] for place in locate(evidence, sentences) if place is not None]
    own, wider = {each["passage"] for each in held}, {each["paragraph"] for each in held}
    return {index for index in shown if sentences[index]["passage"] in own or sentences[index]["paragraph"] in wider}
