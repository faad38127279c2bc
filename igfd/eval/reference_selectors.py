"""The reference selectors, which rank the same sentences as IGFD does, each with its title."""

import random
from collections.abc import Callable, Sequence

from igfd.documents.sentences import split_documents
from igfd.eval.examples import Example, Span, as_documents
from igfd.models.embeddings import Embedder
from igfd.prompts.material import presented
from igfd.ranking.index import LexicalIndex

Relevance = Callable[[str, Sequence[str]], Sequence[float]]  # of each text to a question


def distinct(texts: Sequence[str]) -> list[int]:
    """Where each text first occurs."""
    return sorted({text: index for index, text in reversed(list(enumerate(texts)))}.values())


def ranked_spans(example: Example, relevance: Relevance) -> list[Span]:
    sentences = split_documents(as_documents(example.passages))
    texts = [presented(sentence, titles=True) for sentence in sentences]
    kept = distinct(texts)
    values = relevance(example.question, [texts[index] for index in kept]) if kept else []
    ranked = (sentences[index] for _, index in sorted(zip(values, kept, strict=True), key=lambda pair: -pair[0]))
    return [Span(sentence["document"], sentence["start"], sentence["end"]) for sentence in ranked]


def by_chance(seed: int | None, question: str, texts: Sequence[str]) -> list[float]:
    chance = random.Random(f"{seed} {question}")
    return [chance.random() for _ in texts]


def by_bm25(question: str, texts: Sequence[str]) -> list[float]:
    return list(LexicalIndex(texts).scores(question))


def by_similarity(embedder: Embedder, question: str, texts: Sequence[str]) -> list[float]:
    return list(embedder(texts) @ embedder.of_question(question))
