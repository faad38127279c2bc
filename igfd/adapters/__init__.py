"""The graphs in the shapes that LangChain's chains and agents take, and the HTML page."""

from typing import Any

ADAPTED: dict[str, Any] = {
    # Inside a node, a graph would use the caller's checkpointer, and on a resume replay another call's result.
    "checkpointer": False,
    "ranked_documents": True,  # A chain's documents come from its retriever.
}
