"""Adds what the user's retriever finds to the sources."""

from collections.abc import Sequence
from functools import partial

from langchain_core.documents import Document

from igfd.documents.sentences import appended
from igfd.nodes.caller import batch_as_called
from igfd.nodes.inputs import checked_documents
from igfd.nodes.limits import check_limits
from igfd.records import Usage
from igfd.roles import Models
from igfd.state import State, Update, settings_of


def retrieve(state: State, models: Models) -> Update:
    return _retrieved(state, models, [state["asked"]], Usage())


def with_sub_questions(state: State, models: Models, questions: list[str], usage: Usage) -> Update:
    """Sets the sub-questions, and retrieves for those that are new."""
    questions = list(dict.fromkeys(questions))
    new = [question for question in questions if question not in state["sub_questions"]]
    return {"sub_questions": questions} | _retrieved(state, models, new, usage)


def _retrieved(state: State, models: Models, questions: list[str], usage: Usage) -> Update:
    if not models.retriever:
        return {"usage": usage}
    sources, shown_fields = state["sources"], settings_of(state).show_metadata
    identity = partial(_identity, shown_fields)
    seen, found, ranks = set(map(identity, sources)), list[Document](), list(state["retrieval_ranks"])
    for documents in batch_as_called(models.retriever, questions):
        new = {rank: each for rank, each in enumerate(checked_documents(documents)) if identity(each) not in seen}
        found += new.values()
        ranks += new
        seen.update(map(identity, found))
    sentences = appended(state["sentences"], sources + found, len(sources), shown_fields)
    check_limits({**state, "sources": sources + found, "sentences": sentences})
    return {
        "sources": sources + found,
        "sentences": sentences,
        "retrieval_ranks": ranks,
        "usage": usage | {"sentences": {"total": len(sentences)}},
    }


def _identity(shown_fields: Sequence[str], document: Document) -> tuple[str | None, ...]:
    """Other metadata is not compared, as it may hold a query's score."""
    fields = ("title", "source", "page", *shown_fields)
    return document.id, document.page_content, *(str(document.metadata.get(name)) for name in fields)
