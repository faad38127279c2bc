"""Checks what a caller gives a graph."""

from collections.abc import Mapping, Sequence
from operator import is_
from typing import Any, NamedTuple, cast

import numpy as np
from langchain_core.documents import Document
from langchain_core.messages import convert_to_messages

from igfd.documents.words import one_line
from igfd.settings import Settings
from igfd.state import Input

EXAMPLE = "graph.invoke({'question': 'Who signed it?', 'documents': ['Some text.']})"
MAX_QUESTION_CHARACTERS = 10_000  # each sentence is scored against all of it
MAX_TEXT_CHARACTERS = 100_000_000
RECENT_MESSAGES = 8
MAX_MESSAGE_CHARACTERS = 1000  # Its opening is enough to tell what a follow-up refers to.


class CheckedInput(NamedTuple):
    question: str
    settings: Settings
    documents: list[Document]
    history: list[tuple[str, str]]


def checked_input(given: Input, defaults: Settings, needs_documents: bool) -> CheckedInput:
    documents = given.get("documents")
    return CheckedInput(
        checked_question(given.get("question")),
        defaults.changed(_checked_changes(given.get("settings") or {})),
        checked_documents(documents) if needs_documents or documents is not None else [],
        _checked_history(given.get("chat_history")),
    )


def checked_question(question: object) -> str:
    if question is None:
        raise ValueError(f"The input has no 'question'. Call it as {EXAMPLE}.")
    if not isinstance(question, str):
        raise TypeError(f"The question must be a string, not {type(question).__name__}.")
    if not question.strip():
        raise ValueError("The question is empty. Give the text of a question.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise ValueError(
            f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARACTERS:,}. "
            "Put the text that it is about in the documents."
        )
    return one_line(question)


def checked_documents(documents: object) -> list[Document]:
    if documents is None:
        raise ValueError(f"The input has no 'documents'. Call it as {EXAMPLE}, or give the graph a retriever.")
    if isinstance(documents, str | bytes) or not isinstance(documents, Sequence):
        raise TypeError(
            f"'documents' must be a list of strings or Documents, not {type(documents).__name__}. "
            "Put a single document in a list."
        )
    checked = [_document(document, index) for index, document in enumerate(documents)]
    if (size := sum(len(document.page_content) for document in checked)) > MAX_TEXT_CHARACTERS:
        raise ValueError(
            f"The documents have {size:,} characters, and the limit is {MAX_TEXT_CHARACTERS:,}. "
            "Index them, and give the graph a retriever."
        )
    return checked


def _checked_history(history: Any) -> list[tuple[str, str]]:
    """The role and the text of what the user and the assistant said last."""
    try:
        messages = convert_to_messages([history] if isinstance(history, str) and history else history or [])
    except (TypeError, ValueError, NotImplementedError):
        raise TypeError(
            "'chat_history' must be a list of messages, such as [('user', 'Who built it?'), ('assistant', 'Ola.')]."
        ) from None
    said = [
        (message.type, one_line(message.text[:MAX_MESSAGE_CHARACTERS])) for message in messages if message.text.strip()
    ]
    return [(role, text) for role, text in said if role not in ("system", "tool")][-RECENT_MESSAGES:]


def _checked_changes(settings: object) -> Mapping[str, Any]:
    if not isinstance(settings, Mapping):
        raise TypeError(f"'settings' must be a dict such as {{'samples': 3}}, not {type(settings).__name__}.")
    return settings


def _document(document: object, index: int) -> Document:
    if isinstance(document, Document):
        return cast(Document, without_numpy(document))
    if isinstance(document, str):
        return Document(document)
    if isinstance(document, Mapping) and "page_content" in document:  # as it arrives over HTTP
        return Document(**document)
    raise TypeError(f"documents[{index}] must be a string or a Document, not {type(document).__name__}.")


def without_numpy(value: Any) -> Any:
    """The value, copied only if it holds NumPy's numbers. Rerankers leave them, and a checkpoint cannot hold them."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Document):
        metadata = without_numpy(value.metadata)
        return value if metadata is value.metadata else value.model_copy(update={"metadata": metadata})
    if not isinstance(value, dict | list | tuple | set):
        return value
    parts = list(value.items() if isinstance(value, dict) else value)
    plain = list(map(without_numpy, parts))
    if all(map(is_, plain, parts)):
        return value
    return dict(plain) if isinstance(value, dict) else plain
