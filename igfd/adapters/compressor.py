from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from pydantic import PrivateAttr

from igfd.adapters import UNSAVED
from igfd.documents.words import one_line
from igfd.graph.compiled import Graph, with_workings
from igfd.graph.factory import create_evidence_graph
from igfd.prompts.material import locate
from igfd.records import TITLE_SEPARATOR, Evidence, Sentence
from igfd.roles import DEFAULT_SCORER
from igfd.settings import Settings
from igfd.state import Input


class IGFDCompressor(BaseDocumentCompressor):
    """Cuts documents down to their evidence. With no `llm` it generates nothing."""

    _graph: Graph = PrivateAttr()

    def __init__(
        self, scorer: Any = None, llm: Any = None, *, preset: str | Settings = "default", **settings: Any
    ) -> None:
        super().__init__()
        ungenerated: dict[str, Any] = {"decompose_question": False, "decompose_sentences": False} if llm is None else {}
        if needy := [name for name in ungenerated if settings.get(name) is True]:
            raise ValueError(f"{needy[0]} needs a model that generates. Give the compressor an llm.")
        if llm is None and scorer is None:
            scorer = DEFAULT_SCORER  # or the paper's preset would load the reader to score with
        self._graph = with_workings(
            create_evidence_graph(llm, scorer, preset=preset, **UNSAVED | settings | ungenerated)
        )

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        inputs = Input(question=query, documents=[*documents])
        return compressed(self._graph.invoke(inputs, {"callbacks": callbacks}))

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        inputs = Input(question=query, documents=[*documents])
        return compressed(await self._graph.ainvoke(inputs, {"callbacks": callbacks}))


def compressed(state: Mapping[str, Any]) -> list[Document]:
    """A document for each source that has evidence, best first, with the kept sentences in order."""
    by_source: dict[int, list[Evidence]] = defaultdict(list)
    for item in state["evidence"]:
        by_source[item["document"]].append(item)
    return [_document(sorted(items, key=itemgetter("start")), state["sentences"]) for items in by_source.values()]


def _document(items: list[Evidence], sentences: Sequence[Sentence]) -> Document:
    metadata = items[0]["metadata"]
    own_title = one_line(str(metadata.get("title") or ""))
    kept = [sentences[index] for index in locate(items, sentences) if index is not None]
    lines: list[str] = []
    # Without its heading or its table's header, a sentence can lose its meaning.
    for (title, header), run in groupby(kept, key=itemgetter("title", "header")):
        headings = TITLE_SEPARATOR.join(part for part in title.split(TITLE_SEPARATOR) if part != own_title)
        lines += [*filter(None, (headings, header)), *(sentence["text"] for sentence in run)]
    spans = [{"start": item["start"], "end": item["end"], "gain": item["gain"]} for item in items]
    return Document("\n".join(lines), id=items[0]["id"], metadata=metadata | {"igfd_spans": spans})
