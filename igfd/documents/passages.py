"""Groups sentences into passages, the units that are searched and read, and finds where chunks overlap."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from langchain_core.documents import Document

from igfd.records import Sentence

# Bytes follow the number of tokens more closely than characters do, across scripts.
MAX_PASSAGE_BYTES = 750
MIN_PASSAGE_BYTES = 300
COMPARED_CHARACTERS = 300  # on each side of a sentence that may be a copy
COMPARED_ORIGINALS = 16  # Overlapping chunks come close together, and the bound keeps the time linear.


def number_passages(sentences: Sequence[Sentence]) -> None:
    """Short paragraphs under one title are joined, and a long one is cut into even parts."""
    passage, size, section = -1, 0, None
    for _, run in groupby(sentences, key=itemgetter("paragraph")):
        paragraph = list(run)
        sizes = [0 if sentence["is_label"] else len(sentence["text"].encode()) for sentence in paragraph]
        total, place = sum(sizes), (paragraph[0]["document"], paragraph[0]["title"])
        if place != section or (size and (size >= MIN_PASSAGE_BYTES or size + total > MAX_PASSAGE_BYTES)):
            passage, size, section = passage + 1, 0, place
        share = total / math.ceil(total / MAX_PASSAGE_BYTES) if total > MAX_PASSAGE_BYTES else math.inf
        for sentence, length in zip(paragraph, sizes, strict=True):
            if size and size + length / 2 > share:
                passage, size = passage + 1, 0
            sentence["passage"], size = passage, size + length


def with_copies_marked(sentences: list[Sentence], documents: Sequence[Document], first: int = 0) -> list[Sentence]:
    """Sets `copy_of` from the sentence `first` on. Equal words in two places are two facts, and no copies."""
    origins = [tuple(str(each.metadata.get(name)) for name in ("source", "title", "page")) for each in documents]
    if len(set(origins)) == len(origins):
        return sentences
    marked = sentences.copy()
    originals: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for index, sentence in enumerate(sentences):
        earlier = originals[origins[sentence["document"]], sentence["details"], sentence["text"]]
        if index >= first:
            same = (
                other for other in earlier[-COMPARED_ORIGINALS:] if _is_one_place(sentences[other], sentence, documents)
            )
            if (original := next(same, None)) is not None:
                marked[index] = sentence | {"copy_of": original}
        if marked[index]["copy_of"] is None:
            earlier.append(index)
    return sentences if marked == sentences else marked


def _is_one_place(one: Sentence, other: Sentence, documents: Sequence[Document]) -> bool:
    """Two chunks overlap at a sentence when their texts agree around it, as far as both reach."""
    if one["document"] == other["document"]:
        return False
    offsets = [documents[each["document"]].metadata.get("start_index") for each in (one, other)]
    if isinstance(offsets[0], int) and isinstance(offsets[1], int) and min(offsets[0], offsets[1]) > 0:
        return offsets[0] + one["start"] == offsets[1] + other["start"]
    sides = zip(_surroundings(one, documents), _surroundings(other, documents), strict=True)
    return all(mine.startswith(theirs) or theirs.startswith(mine) for mine, theirs in sides)


def _surroundings(sentence: Sentence, documents: Sequence[Document]) -> tuple[str, str]:
    """The text before and after it, each read away from the sentence and without white space."""
    text, start, end = documents[sentence["document"]].page_content, sentence["start"], sentence["end"]
    before, after = text[max(start - COMPARED_CHARACTERS, 0) : start], text[end : end + COMPARED_CHARACTERS]
    return "".join(before.split())[::-1], "".join(after.split())
