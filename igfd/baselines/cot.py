"""Chain of thought: with self-consistency, alone, and with no context."""

from copy import copy
from typing import Any

from igfd.baselines.baseline import (
    ONE_CHAIN,
    READING,
    SAMPLING,
    Baseline,
    closed_book,
    in_sequence,
)
from igfd.graph.wiring import Builder, add_sample_and_vote
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import State, Update


def wiring(models: Models, settings: Settings, **options: Any) -> Builder:
    graph = in_sequence(models, settings, **options)
    add_sample_and_vote(graph, models, after="prompt")
    return graph


def closed_book_wiring(models: Models, settings: Settings) -> Builder:
    models = copy(models)
    models.retriever = None
    return wiring(models, settings, prompt=prompt, needs_documents=False)


def prompt(state: State, models: Models) -> Update:
    return {"reading": closed_book(state)}


COT_SC = Baseline(wiring, SAMPLING | {"stop_when_settled"})
COT = Baseline(wiring, READING, ONE_CHAIN)
COT_NO_CONTEXT = Baseline(closed_book_wiring, READING, ONE_CHAIN)
