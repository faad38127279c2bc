from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, cast

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from pydantic import PrivateAttr

from igfd.adapters import ADAPTED
from igfd.documents.words import one_line
from igfd.graph.compiled import Graph, with_workings
from igfd.graph.factory import create_evidence_graph
from igfd.nodes.causal_prompt import in_passages_of, shown_sentences
from igfd.prompts.material import section_lines
from igfd.ranking.context import SMALL_READER_TOKENS, estimated_tokens
from igfd.records import TITLE_SEPARATOR, Evidence, Sentence, locate
from igfd.roles import DEFAULT_SCORER
from igfd.settings import Settings
from igfd.state import Input, State, settings_of


class IGFDCompressor(BaseDocumentCompressor):
    """Cuts documents down to their evidence and the passages around it. With no `llm` it generates nothing."""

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
            create_evidence_graph(llm, scorer, preset=preset, **ADAPTED | settings | ungenerated)
        )

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        inputs = Input(question=query, documents=[*documents])
        return compressed(cast(State, self._graph.invoke(inputs, {"callbacks": callbacks})))

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> list[Document]:
        inputs = Input(question=query, documents=[*documents])
        return compressed(cast(State, await self._graph.ainvoke(inputs, {"callbacks": callbacks})))


def compressed(state: State) -> list[Document]:
    """A document for each source that has evidence, best first, with the evidence inside its passages."""
    settings, sentences = settings_of(state), state["sentences"]
    by_source: dict[int, list[Evidence]] = defaultdict(list)
    for item in state["evidence"]:
        by_source[item["document"]].append(item)
    shown = shown_sentences(state, estimated_tokens, settings.context_tokens, SMALL_READER_TOKENS)
    kept = (
        in_passages_of(state["evidence"], shown, sentences)
        if settings.passages
        else locate(state["evidence"], sentences)
    )
    return [
        _document(
            sorted(items, key=itemgetter("start")),
            [index for index in kept if index is not None and sentences[index]["document"] == source],
            sentences,
        )
        for source, items in by_source.items()
    ]


def _document(items: list[Evidence], kept: list[int], sentences: Sequence[Sentence]) -> Document:
    metadata = items[0]["metadata"]
    own_title = one_line(str(metadata.get("title") or ""))
    lines: list[str] = []
    # Without its heading, its lead-in or its table's header, a sentence can lose its meaning.
    for title, run in groupby(sorted(kept), key=lambda index: sentences[index]["title"]):
        headings = TITLE_SEPARATOR.join(part for part in title.split(TITLE_SEPARATOR) if part != own_title)
        lines += [*filter(None, [headings]), *section_lines(list(run), sentences, titles=True)]
    spans = [{"start": item["start"], "end": item["end"], "gain": item["gain"]} for item in items]
    return Document("\n".join(lines), id=items[0]["id"], metadata=metadata | {"igfd_spans": spans})
