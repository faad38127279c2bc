"""Begins a run by splitting the given documents into sentences."""

from typing import cast

from igfd.documents.sentences import split_documents
from igfd.nodes.inputs import checked_input
from igfd.nodes.limits import check_limits
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import State, Update, new_run


def split(state: State, models: Models, defaults: Settings, needs_documents: bool = True) -> Update:
    question, settings, documents, history = checked_input(state, defaults, needs_documents and not models.retriever)
    sentences = split_documents(documents, settings.show_metadata, models.cache.if_on_disk)
    run = new_run(question, settings, documents, sentences)
    run["overridden"] = {name: own for name, own in defaults.model_dump().items() if own != run["run_settings"][name]}
    check_limits(cast(State, run))
    # With nothing to search, a rewritten question would be a wasted call.
    return run | {"history": history if sentences or models.retriever else []}
