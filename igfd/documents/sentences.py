"""Splits documents into sentences that keep their exact place and their title."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import sentencex
from langchain_core.documents import Document

from igfd.documents.blocks import ITEM, Block, find_blocks
from igfd.documents.memo import memoized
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


def split_documents(documents: Sequence[Document], shown_fields: Sequence[str] = ()) -> list[Sentence]:
    def parts(document: Document) -> tuple[str, str, str]:
        metadata = document.metadata
        shown = (f"{name}: {metadata[name]}" for name in shown_fields if metadata.get(name) not in (None, ""))
        return document.page_content, str(metadata.get("title") or ""), "; ".join(shown)

    return list(_split(tuple(map(parts, documents))))


def appended(sentences: Sequence[Sentence], documents: int, new: Sequence[Sentence]) -> list[Sentence]:
    """The sentences of so many documents, then those of others that were split apart from them."""
    passages = sentences[-1]["passage"] + 1 if sentences else 0
    moved = (each | {"document": each["document"] + documents, "passage": each["passage"] + passages} for each in new)
    return [*sentences, *moved]


@memoized
def _split(documents: tuple[tuple[str, str, str], ...]) -> list[Sentence]:
    sentences: list[Sentence] = []
    passage = -1
    for number, (content, own_title, shown) in enumerate(documents):
        text = content.replace("\ufeff", " ")
        # Spaces for line breaks and for what the splitter cannot encode, so that offsets hold.
        flat = NOT_TEXT.sub(" ", text)
        headings = {0: _label(own_title)}  # by level
        details, header = _label(shown), ""
        blocks = find_blocks(text)
        for block, following in zip_longest(blocks, blocks[1:]):
            passage += block.opens_passage
            if block.kind == "heading":
                headings = {level: heading for level, heading in headings.items() if level < block.level}
                headings[block.level] = _label(re.sub(r"^#+ | #+$", "", flat[block.start : block.end]))
            elif block.kind == "header":
                header = _label(flat[block.start : block.end])
            title = TITLE_SEPARATOR.join(dict.fromkeys(filter(None, headings.values())))
            sentences += (
                Sentence(
                    document=number,
                    start=start,
                    end=end,
                    text=one_line(text[start:end]),
                    title=title,
                    details=details,
                    header=header if block.kind == "row" else "",
                    passage=passage,
                    is_label=_labels(block, following),
                )
                for span in _sentence_spans(flat, block)
                for start, end in _fitted(flat, *span)
            )
    return sentences


def _labels(block: Block, following: Block | None) -> bool:
    """Whether the block is carried whole by the one that follows it."""
    if following is None or block.end - block.start > MAX_LABEL_CHARACTERS:
        return False
    if block.kind == "heading":
        return following.kind != "heading" or following.level > block.level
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
