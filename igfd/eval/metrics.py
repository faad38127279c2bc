"""Scores one answer or one selection of evidence, from 0 to 1."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from igfd.eval.examples import Example, Span

PUNCTUATION = str.maketrans("", "", string.punctuation)
ARTICLES = re.compile(r"\b(?:an?|the)\b")
VERDICTS = (["yes"], ["no"], ["noanswer"])
MUSIQUE_RULES = ("musique", "own")  # the others follow HotpotQA's script

FACT_COVERAGE = 0.8


def answer_words(text: str) -> list[str]:
    return ARTICLES.sub(" ", text.lower().translate(PUNCTUATION)).split()


def answer_scores(example: Example, format: str, answer: str | None, is_not_found: bool) -> dict[str, float]:
    if not example.is_answerable:
        return {"em": is_not_found, "f1": is_not_found, "not_found_if_unanswerable": is_not_found}
    scores = {"em": 0.0, "f1": 0.0, "not_found_if_answerable": is_not_found}
    if answer is not None:
        given, golds = answer_words(answer), [answer_words(gold) for gold in example.answers]
        scores |= {"em": given in golds, "f1": max(_word_f1(given, gold, format) for gold in golds)}
    return scores


def _word_f1(given: list[str], gold: list[str], format: str) -> float:
    if format in MUSIQUE_RULES:
        if not (given and gold):
            return given == gold
    elif given != gold and (given in VERDICTS or gold in VERDICTS):
        return 0
    shared = (Counter(given) & Counter(gold)).total()
    return shared and 2 * shared / (len(given) + len(gold))


def evidence_scores(example: Example, selected: Sequence[Span]) -> dict[str, float]:
    """A fact is found when the selection covers most of it, in one sentence or in several."""

    def characters(span: Span) -> set[tuple[int, int]]:
        text = example.passages[span.document].text
        return {(span.document, index) for index in range(span.start, span.end) if not text[index].isspace()}

    sentences = [characters(span) for span in selected]
    covered = set().union(*sentences)
    found = [
        [place for place in map(characters, fact) if place and len(place & covered) / len(place) >= FACT_COVERAGE]
        for fact in example.facts
    ]
    useful = sum(
        any(2 * len(place & sentence) > min(len(place), len(sentence)) for places in found for place in places)
        for sentence in sentences
    )
    precision, recall = useful / max(len(selected), 1), sum(map(bool, found)) / len(found)
    return {
        "precision": precision,
        "recall": recall,
        "evidence_f1": recall and 2 * precision * recall / (precision + recall),
        "complete": all(found),
    }
