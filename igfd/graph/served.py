"""The graphs that langgraph.json serves. The environment names their models."""

import os
from typing import Any

from igfd.graph.factory import create_evidence_graph, create_graph
from igfd.roles import ModelName

_llm: Any = ModelName(os.environ.get("IGFD_LLM"), os.environ.get("IGFD_BASE_URL"))
_scorer: Any = ModelName(os.environ.get("IGFD_SCORER"), os.environ.get("IGFD_SCORER_URL"))

_others: dict[str, Any] = {
    role: name != "none" and name
    for role in ("embeddings", "reranker")
    if (name := os.environ.get(f"IGFD_{role.upper()}"))
}

graph = create_graph(_llm, _scorer, **_others)
evidence_graph = create_evidence_graph(_llm, _scorer, **_others)
