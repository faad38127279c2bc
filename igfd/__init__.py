"""Answers questions from documents full of distraction, with the sentences that prove it."""

from typing import TYPE_CHECKING

from igfd.lazy import on_first_use

if TYPE_CHECKING:
    from igfd.adapters.chain import create_answer_chain
    from igfd.adapters.compressor import IGFDCompressor
    from igfd.adapters.tool import create_tool
    from igfd.cli.page import explain
    from igfd.graph.factory import create_evidence_graph, create_graph
    from igfd.graph.settings import Settings
    from igfd.models.local_chat import LocalChatModel

__all__ = [
    "IGFDCompressor",
    "LocalChatModel",
    "Settings",
    "create_answer_chain",
    "create_evidence_graph",
    "create_graph",
    "create_tool",
    "explain",
]

__getattr__ = on_first_use(
    __name__,
    IGFDCompressor="adapters.compressor",
    LocalChatModel="models.local_chat",
    Settings="graph.settings",
    create_answer_chain="adapters.chain",
    create_evidence_graph="graph.factory",
    create_graph="graph.factory",
    create_tool="adapters.tool",
    explain="cli.page",
)
