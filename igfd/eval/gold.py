"""Finds where in the passages each gold fact stands."""

import re
from collections.abc import Sequence

from igfd.documents.sentences import split_documents
from igfd.eval.examples import Fact, Passage, Span, as_documents


def numbered_fact(paragraphs: Sequence[tuple[str, Sequence[str]]], title: str, number: int) -> Fact:
    """A sentence's place once its paragraph is joined by spaces. A few official facts name none that exists."""
    return [
        Span(document, start := sum(len(text) + 1 for text in sentences[:number]), start + len(sentences[number]))
        for document, (its_title, sentences) in enumerate(paragraphs)
        if its_title == title and 0 <= number < len(sentences)
    ]


def places_of(quote: str, passages: Sequence[Passage]) -> Fact:
    pattern = re.compile(r"\s+".join(map(re.escape, quote.split())))
    return [Span(index, *match.span()) for index, (_, text) in enumerate(passages) for match in pattern.finditer(text)]


def quoted_fact(passages: Sequence[Passage], quote: str) -> Fact:
    if not (places := places_of(quote, passages)):
        raise ValueError(f"the evidence {quote!r:.80} is in none of the documents. Copy the sentence exactly.")
    return places


def answering_fact(passages: Sequence[Passage], document: int, answer: str) -> Fact:
    """The passage's sentences that hold a hop's answer, or all of them if none spells it that way."""
    title, text = passages[document]
    sentences = split_documents(as_documents([passages[document]]))
    literal = re.escape(answer.strip())
    mentions = [*re.finditer(rf"(?<!\w){literal}(?!\w)", text)] or [*re.finditer(literal, text, re.IGNORECASE)]
    runs = [[s for s in sentences if s["start"] < found.end() and found.start() < s["end"]] for found in mentions]
    runs = [run for run in runs if run] or [[sentence] for sentence in sentences]
    quotes = dict.fromkeys(text[run[0]["start"] : run[-1]["end"]] for run in runs)
    # Paragraphs of one article overlap, and a sentence that recurs is selected only where it first stands.
    return [
        Span(index, start := other.text.index(quote), start + len(quote))
        for quote in quotes
        for index, other in enumerate(passages)
        if other.title == title and quote in other.text
    ]
