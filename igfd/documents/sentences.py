"""Splits documents into sentences that keep their exact place and their title."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

import sentencex
from langchain_core.documents import Document

from igfd.cache import Cache
from igfd.documents.blocks import ITEM, TERM_LEVEL, Block, find_blocks
from igfd.documents.leads import Leads
from igfd.documents.memo import code_version, memoized
from igfd.documents.packing import packed, unpacked
from igfd.documents.passages import number_passages, with_copies_marked
from igfd.documents.words import one_line
from igfd.records import TITLE_SEPARATOR, Sentence

# No tokenizer makes more tokens than bytes, so in any script a sentence fits a small scorer.
MAX_SENTENCE_BYTES = 800
MAX_LABEL_CHARACTERS = 600

NOT_TEXT = re.compile(r"[\s\ud800-\udfff]")
QUOTED_OR_STRAY = re.compile(r'((?<!\w)"(?=\S)[^"]{1,400}(?<=\S)")|"')
CLOSING_MARKS = re.compile(r"(?<=[.!?])(?:[*_]{1,3}|\[\^\w{1,8}\])+(?= )")  # of emphasis or a footnote
# Where to cut what is too long, best first.
CUTS = [re.compile(pattern) for pattern in (r"[.!?]\W?\s|[。！？]", r"[;:,]\s|[；，、]", r"\s")]


class Source(NamedTuple):
    """All of a document that its sentences depend on."""

    text: str
    title: str
    details: str
    continues: bool  # It is the page after the document before it, whose headings still stand.


def split_documents(
    documents: Sequence[Document], shown_fields: Sequence[str] = (), cache: Cache | None = None
) -> list[Sentence]:
    """Equal documents give the very same list, which no caller may change."""
    return with_copies_marked(_split(_sources(documents, shown_fields), cache), documents)


def appended(
    sentences: Sequence[Sentence], documents: Sequence[Document], first: int, shown_fields: Sequence[str]
) -> list[Sentence]:
    """The given sentences, and then those of the documents from `first` on."""
    paragraphs, passages = (sentences[-1]["paragraph"] + 1, sentences[-1]["passage"] + 1) if sentences else (0, 0)
    moved = (
        each
        | {
            "document": each["document"] + first,
            "paragraph": each["paragraph"] + paragraphs,
            "passage": each["passage"] + passages,
        }
        for each in _split(_sources(documents[first:], shown_fields), None)
    )
    return with_copies_marked([*sentences, *moved], documents, len(sentences))


def _sources(documents: Sequence[Document], shown_fields: Sequence[str]) -> tuple[Source, ...]:
    return tuple(_source(each, before, shown_fields) for before, each in pairwise([None, *documents]) if each)


def _source(document: Document, before: Document | None, shown_fields: Sequence[str]) -> Source:
    metadata, earlier = document.metadata, before.metadata if before else {}
    shown = (f"{name}: {metadata[name]}" for name in shown_fields if metadata.get(name) not in (None, ""))
    is_next_page = isinstance(page := earlier.get("page"), int) and metadata.get("page") == page + 1
    continues = is_next_page and metadata.get("source") == earlier.get("source")
    return Source(document.page_content, str(metadata.get("title") or ""), "; ".join(shown), continues)


@memoized
def _split(sources: tuple[Source, ...], cache: Cache | None) -> list[Sentence]:
    if cache is None:
        return _sentences_of(sources)
    [data], _ = cache.fetch(code_version(), [sources], lambda _: [packed(_sentences_of(sources))])
    return unpacked(data, [source.text for source in sources])


def _sentences_of(sources: Sequence[Source]) -> list[Sentence]:
    sentences: list[Sentence] = []
    headings: dict[int, str] = {}  # by level
    paragraph = -1
    for number, source in enumerate(sources):
        text = source.text.replace("\ufeff", " ")
        # Line breaks, and what the splitter cannot encode, become spaces, so that offsets hold.
        flat = NOT_TEXT.sub(" ", text)
        headings = (headings if source.continues else {}) | {0: _label(source.title)}
        details, header, leads = _label(source.details), "", Leads()
        blocks = find_blocks(text)
        for block, following in zip_longest(blocks, blocks[1:]):
            spans = [piece for span in _sentence_spans(flat, block) for piece in _fitted(flat, *span)]
            if not (texts := [one_line(text[start:end]) for start, end in spans]):
                continue
            headings = _headings_over(block, flat, headings)
            title = TITLE_SEPARATOR.join(dict.fromkeys(filter(None, headings.values())))
            header = _label(flat[block.start : block.end]) if block.kind == "header" else header
            introductions = leads.of(block, texts)
            paragraph += block.opens_paragraph and not leads.continues_list
            sentences += (
                Sentence(
                    document=number,
                    start=start,
                    end=end,
                    text=words,
                    title=title,
                    details=details,
                    lead="" if words in lead else lead,
                    header=header if block.kind == "row" else "",
                    paragraph=paragraph,
                    passage=0,
                    opens_line=start == spans[0][0],
                    is_label=_labels(block, following),
                    copy_of=None,
                )
                for (start, end), words, lead in zip(spans, texts, introductions, strict=True)
            )
    number_passages(sentences)
    return sentences


def _headings_over(block: Block, flat: str, headings: dict[int, str]) -> dict[int, str]:
    """A heading stands until the next of its level, and a term until its definition ends."""
    is_heading, term_level = block.kind == "heading", TERM_LEVEL + block.definitions
    level = block.level if is_heading and block.level < TERM_LEVEL else term_level
    above = {each: heading for each, heading in headings.items() if each < level}
    return above | {level: _label(re.sub(r"^#+ | #+$", "", flat[block.start : block.end]))} if is_heading else above


def _labels(block: Block, following: Block | None) -> bool:
    """Whether the block is carried whole by the one that follows it."""
    if following is None or block.end - block.start > MAX_LABEL_CHARACTERS:
        return False
    if block.kind == "heading":
        return following.kind != "heading" or following.level > block.level or following.definitions > block.definitions
    return block.kind == "header" and following.kind == "row"


def _label(text: str) -> str:
    return one_line(text)[:MAX_LABEL_CHARACTERS]


def _sentence_spans(flat: str, block: Block) -> Iterator[tuple[int, int]]:
    start = block.start
    if block.kind in ("prose", "item"):
        marker = ITEM.match(flat, block.start, block.end)
        offset = marker.end() if marker else block.start  # "1." is no sentence
        # The splitter never cuts between two quotation marks, even when they are inches.
        prose = QUOTED_OR_STRAY.sub(lambda match: match[1] or "″", flat[offset : block.end])
        prose = CLOSING_MARKS.sub(lambda match: " " * len(match[0]), prose)
        for boundary in sentencex.get_sentence_boundaries("en", prose)[:-1]:
            yield start, (start := offset + boundary["end_index"])
    yield start, block.end


def _fitted(flat: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The span less its outer space, in pieces if it is too long to score."""
    while start < end:
        piece = flat[start : min(end, start + MAX_SENTENCE_BYTES)]
        piece = piece.encode()[:MAX_SENTENCE_BYTES].decode(errors="ignore")
        if start + len(piece) < end:
            cuts = (match.end() for cut in CUTS for match in [*cut.finditer(piece, len(piece) // 2)][-1:])
            piece = piece[: next(cuts, len(piece))]
        if piece.strip():
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start += len(piece)
