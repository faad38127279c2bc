"""How sentences are put before a model, and which of them fit."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from igfd.models.reader import Reader
from igfd.records import Sentence

COUNTED_AT_ONCE = 256


def presented(sentence: Sentence, titles: bool, text: str | None = None) -> str:
    """A sentence, or an atom of it, with what it needs to be understood alone."""
    parts = (sentence["title"] if titles else "", sentence["header"], text or sentence["text"])
    return ": ".join(filter(None, parts))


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
    """The first of the ranked sentences, as many as fit."""
    kept: list[int] = []
    opened: set[tuple[int, str]] = set()
    for start in range(0, len(ranked), COUNTED_AT_ONCE):
        chunk, texts = ranked[start : start + COUNTED_AT_ONCE], []
        for sentence in (sentences[index] for index in chunk):
            line = (sentence["passage"], sentence["header"])
            texts.append(f" {sentence['text']}" if line in opened else f"\n- {presented(sentence, titles)}")
            opened.add(line)
        for index, cost in zip(chunk, reader.count_tokens(texts), strict=True):
            if (tokens := tokens - cost) < 0:
                return kept
            kept.append(index)
    return kept
