"""Answers questions from documents full of distraction, with the sentences that prove it."""

from typing import TYPE_CHECKING

from igfd.lazy import on_first_use

if TYPE_CHECKING:
    from igfd.adapters.chain import create_answer_chain
    from igfd.adapters.compressor import IGFDCompressor
    from igfd.adapters.page import explain
    from igfd.adapters.tool import create_tool
    from igfd.documents.files import read_documents
    from igfd.graph.factory import create_evidence_graph, create_graph
    from igfd.models.local_chat import LocalChatModel
    from igfd.settings import Settings

__all__ = [
    "IGFDCompressor",
    "LocalChatModel",
    "Settings",
    "create_answer_chain",
    "create_evidence_graph",
    "create_graph",
    "create_tool",
    "explain",
    "read_documents",
]

__getattr__ = on_first_use(
    __name__,
    IGFDCompressor="adapters.compressor",
    LocalChatModel="models.local_chat",
    Settings="settings",
    create_answer_chain="adapters.chain",
    create_evidence_graph="graph.factory",
    create_graph="graph.factory",
    create_tool="adapters.tool",
    explain="adapters.page",
    read_documents="documents.files",
)
