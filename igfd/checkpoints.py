"""Keeps checkpoints small. LangGraph stores its input three times, and some savers the whole state after every step."""

import json
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Self

from langchain_core.documents import Document
from langgraph.channels import LastValue

MIN_COMPRESSED_CHARACTERS = 20_000
MIN_COMPRESSED_INPUT_CHARACTERS = 200_000  # A smaller input stays readable in a trace.


class CompressedDocuments(LastValue[list[Document]]):
    def checkpoint(self) -> Any:
        return compressed(self.value, MIN_COMPRESSED_CHARACTERS) if self.is_available() else self.value

    def from_checkpoint(self, checkpoint: Any) -> Self:
        return super().from_checkpoint(decompressed(checkpoint))


def with_documents_compressed(input: Any) -> Any:
    """An input that is not well formed stays as it is, for the graph to explain."""
    documents = input.get("documents") if isinstance(input, dict) else None
    if not (isinstance(documents, list) and all(isinstance(each, Document | str) for each in documents)):
        return input
    return input | {"documents": compressed(documents, MIN_COMPRESSED_INPUT_CHARACTERS)}


def compressed(documents: Sequence[Document | str], least: int) -> Any:
    """The texts are compressed if they have so many characters. Their metadata is left to the checkpointer."""
    texts = tuple(each if isinstance(each, str) else each.page_content for each in documents)
    if sum(map(len, texts)) < least:
        return documents
    return {"texts": _deflated(texts), "documents": [_with_text(each, "") for each in documents]}


def decompressed(stored: Any) -> Any:
    if not (isinstance(stored, dict) and isinstance(stored.get("texts"), bytes)):
        return stored
    return list(map(_with_text, stored["documents"], json.loads(zlib.decompress(stored["texts"]))))


def _with_text(document: Document | str, text: str) -> Document | str:
    return text if isinstance(document, str) else document.model_copy(update={"page_content": text})


@lru_cache(2)
def _deflated(texts: tuple[str, ...]) -> bytes:
    return zlib.compress(json.dumps(texts, ensure_ascii=False).encode(errors="surrogatepass"))
