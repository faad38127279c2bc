"""The information gain of sentences for questions (Eq. 15, 18 and 19)."""

import random
from collections.abc import Mapping, Sequence

import numpy as np

from igfd.cache import Cache
from igfd.prompts.scoring import Template, scoring_pair
from igfd.records import Scored, StepUsage
from igfd.scorers.base import Pair, Scorer

MAX_QUESTION_BYTES = 600
MAX_PAPER_QUESTION_BYTES = 2000  # which none of the papers' questions reaches

Candidates = Mapping[int, Sequence[str]]  # each sentence's atoms


def information_gains(
    questions: Sequence[str],
    candidates: Sequence[Candidates],
    template: Template,
    scorer: Scorer,
    cache: Cache,
) -> tuple[list[list[Scored]], StepUsage]:
    """Each question's candidates, scored in one call so that they share their prefixes."""
    pairs = [
        scoring_pair(template, material, question)
        for question, sentences in zip(questions, candidates, strict=True)
        if sentences
        for material in ("", *(atom for atoms in sentences.values() for atom in atoms))
    ]
    bits, usage = _token_bits(list(dict.fromkeys(pairs)), scorer, cache)

    def scored(question: str, sentence: int, atoms: Sequence[str]) -> Scored:
        prior = sum(bits[scoring_pair(template, "", question)])
        best = min((bits[scoring_pair(template, atom, question)] for atom in atoms), key=sum)  # Eq. 15's max
        return Scored(sentence=sentence, gain=prior - sum(best), token_bits=best)  # Eq. 19

    return [
        [scored(question, sentence, atoms) for sentence, atoms in sentences.items()]
        for question, sentences in zip(questions, candidates, strict=True)
    ], usage


def token_gains(scores: Sequence[Scored]) -> np.ndarray:
    """Each sentence's gain on each token of the question, over the mean sentence's probability of that token.

    Against an empty context, every sentence on the topic would gain on the topic's words.
    """
    bits = np.array([scored["token_bits"] for scored in scores])
    mean_bits = np.log2(len(bits)) - np.logaddexp2.reduce(-bits, axis=0)
    return np.asarray(np.maximum(mean_bits - bits, 0))


def passage_gains(
    template: Template, scorer: Scorer, cache: Cache, spent: list[StepUsage], question: str, texts: Sequence[str]
) -> np.ndarray:
    """Each text's gain over the mean text. What that cost is added to `spent`."""
    [scores], usage = information_gains(
        [question], [dict(enumerate([text] for text in texts))], template, scorer, cache
    )
    spent.append(usage)
    return np.asarray(np.sqrt(token_gains(scores).sum(1)))


def bounded(question: str, is_tight: bool) -> str:
    """Every text is scored against the whole question, so a long one keeps only its opening and its end."""
    data, limit = question.encode(), MAX_QUESTION_BYTES if is_tight else MAX_PAPER_QUESTION_BYTES
    if len(data) <= limit:
        return question
    head = limit // 3
    return (data[:head] + " … ".encode() + data[head - limit :]).decode(errors="ignore")


def random_gains(questions: Sequence[str], candidates: Sequence[Candidates], seed: int | None) -> list[list[Scored]]:
    """The paper's ablation without information gain."""
    chance = random.Random(None if seed is None else f"{seed} {questions}")
    return [
        [Scored(sentence=sentence, gain=chance.random(), token_bits=[]) for sentence in sentences]
        for sentences in candidates
    ]


def _token_bits(pairs: list[Pair], scorer: Scorer, cache: Cache) -> tuple[dict[Pair, list[float]], StepUsage]:
    if not pairs:
        return {}, StepUsage(calls=0, pairs=0, cached=0)

    def score(missing: list[Pair]) -> list[list[float]]:
        # A checkpoint cannot hold NumPy's floats, which another scorer may return.
        values = [[float(value) for value in bits] for bits in scorer.token_nll(missing)]
        if len(values) != len(missing):
            raise ValueError(f"{type(scorer).__name__} returned {len(values)} results for {len(missing)} pairs.")
        return values

    # A pair seldom recurs outside a sweep, so scores are not worth keeping in memory.
    is_cached = cache.is_on_disk and scorer.identity is not None
    values, hits = cache.fetch(scorer.identity, pairs, score) if is_cached else (score(pairs), 0)
    usage = StepUsage(calls=int(hits < len(pairs)), pairs=len(pairs), cached=hits)
    return dict(zip(pairs, values, strict=True)), usage
