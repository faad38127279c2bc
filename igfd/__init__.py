"""Answers questions from documents full of distraction, with the sentences that prove it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from igfd.graph.factory import create_evidence_graph, create_graph
    from igfd.graph.settings import Settings
    from igfd.models.local_chat import LocalChatModel

__all__ = ["LocalChatModel", "Settings", "create_evidence_graph", "create_graph"]

_HOMES = {
    "LocalChatModel": "igfd.models.local_chat",
    "Settings": "igfd.graph.settings",
    "create_evidence_graph": "igfd.graph.factory",
    "create_graph": "igfd.graph.factory",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command starts at once and the scorers need no LangChain.
    if name not in _HOMES:
        raise AttributeError(f"module 'igfd' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
