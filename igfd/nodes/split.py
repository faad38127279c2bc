"""Begins a run by splitting the given documents into sentences."""

from igfd.documents.sentences import split_documents
from igfd.nodes.inputs import checked_input
from igfd.nodes.limits import check_limits
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import State, Update, new_run


def split(state: State, models: Models, defaults: Settings, needs_documents: bool = True) -> Update:
    question, settings, documents, history = checked_input(state, defaults, needs_documents and not models.retriever)
    sentences = split_documents(documents, settings.show_metadata, models.cache.if_on_disk)
    check_limits(settings, defaults, len(sentences), sum(len(each.page_content) for each in documents))
    # With nothing to search, a rewritten question would be a wasted call.
    return new_run(question, settings, documents, sentences) | {
        "history": history if sentences or models.retriever else []
    }
