"""Keeps checkpoints small. Some checkpointers write the whole state after every step."""

import json
import zlib
from functools import lru_cache
from typing import Any, Self

from langchain_core.documents import Document
from langgraph.channels import LastValue

MIN_COMPRESSED_CHARACTERS = 20_000


class CompressedDocuments(LastValue[list[Document]]):
    """A channel whose checkpoint holds the documents' texts compressed. Their metadata is left to the checkpointer."""

    def checkpoint(self) -> Any:
        documents = self.value
        texts = [each.page_content for each in documents] if self.is_available() else []
        if sum(map(len, texts)) < MIN_COMPRESSED_CHARACTERS:
            return documents
        empty = [each.model_copy(update={"page_content": ""}) for each in documents]
        return {"texts": _compressed(tuple(texts)), "documents": empty}

    def from_checkpoint(self, checkpoint: Any) -> Self:
        if isinstance(checkpoint, dict):
            pairs = zip(checkpoint["documents"], json.loads(zlib.decompress(checkpoint["texts"])), strict=True)
            checkpoint = [each.model_copy(update={"page_content": text}) for each, text in pairs]
        return super().from_checkpoint(checkpoint)


@lru_cache(2)
def _compressed(texts: tuple[str, ...]) -> bytes:
    return zlib.compress(json.dumps(texts, ensure_ascii=False).encode(errors="surrogatepass"))
