"""How sentences are put before a model, and which of them fit."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from igfd.models.reader import Reader
from igfd.records import TITLE_SEPARATOR, Evidence, Sentence

COUNTED_AT_ONCE = 256


def presented(sentence: Sentence, titles: bool, text: str | None = None) -> str:
    """A sentence, or an atom of it, with what it needs to be understood alone."""
    parts = (sentence["title"] if titles else "", sentence["header"], text or sentence["text"])
    return (sentence["details"] and f"({sentence['details']}) ") + ": ".join(filter(None, parts))


def identities(sentences: Sequence[Sentence], titles: bool) -> list[str]:
    """Each as presented, and equal for the copies in overlapping chunks, of which one may have lost its heading."""
    key = itemgetter("text", "details", "header")
    fullest = {key(sentence): sentence for sentence in sorted(sentences, key=lambda each: len(each["title"]))}

    def original(sentence: Sentence) -> Sentence:
        other, title = fullest[key(sentence)], sentence["title"]
        is_copy = other["document"] != sentence["document"] and other["title"].startswith(
            title and title + TITLE_SEPARATOR
        )
        return other if is_copy else sentence

    return [presented(original(sentence), titles) for sentence in sentences]


def locate(evidence: Sequence[Evidence], sentences: Sequence[Sentence]) -> list[int | None]:
    """Each item's sentence, by its place. One that a person added while the run was paused may have none."""
    places = {(sentence["document"], sentence["start"]): index for index, sentence in enumerate(sentences)}
    return [places.get((item.get("document", -1), item.get("start", -1))) for item in evidence]


def presented_evidence(evidence: Sequence[Evidence], sentences: Sequence[Sentence], titles: bool) -> list[str]:
    return [
        item["text"] if index is None else presented(sentences[index], titles, item["text"])
        for item, index in zip(evidence, locate(evidence, sentences), strict=True)
    ]


def passages(chosen: Iterable[int], sentences: Sequence[Sentence], titles: bool) -> list[str]:
    """The chosen sentences in document order, a passage's on one line under one title."""
    shown = (sentences[index] for index in sorted(chosen))
    lines = []
    for _, run in groupby(shown, key=lambda sentence: (sentence["passage"], sentence["header"])):
        first, *rest = run
        lines.append(" ".join([presented(first, titles), *(sentence["text"] for sentence in rest)]))
    return lines


def within_budget(
    ranked: Sequence[int], sentences: Sequence[Sentence], titles: bool, tokens: int, reader: Reader
) -> list[int]:
    """The best of the ranked sentences that fit."""
    kept: list[int] = []
    opened: set[tuple[int, str]] = set()
    for start in range(0, len(ranked), COUNTED_AT_ONCE):
        chunk = ranked[start : start + COUNTED_AT_ONCE]
        continuing = reader.count_tokens([f" {sentences[index]['text']}" for index in chunk])
        opening = reader.count_tokens([f"\n- {presented(sentences[index], titles)}" for index in chunk])
        for index, *costs in zip(chunk, opening, continuing, strict=True):
            line = (sentences[index]["passage"], sentences[index]["header"])
            if (cost := costs[line in opened]) <= tokens:
                tokens -= cost
                kept.append(index)
                opened.add(line)
        if len(kept) < start + len(chunk):
            break
    return kept
