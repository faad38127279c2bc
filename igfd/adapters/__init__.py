"""The graphs in the shapes that LangChain's chains and agents take."""

from typing import Any

# Inside a node, a graph would use the caller's checkpointer, and on a resume replay another call's result.
UNSAVED: dict[str, Any] = {"checkpointer": False}
