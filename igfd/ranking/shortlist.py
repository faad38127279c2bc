"""Decides which passages, and so which sentences, are worth the scorer's time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from igfd.documents.words import name_words, words
from igfd.models.embeddings import Embedder
from igfd.models.reranker import Reranker
from igfd.ranking.corpus import Corpus
from igfd.ranking.index import fused, highest

RERANKED_PASSAGES = 24
FAVOURITES = 3  # Each search has so many of its best among those.
SCORED_PASSAGES = 14  # the best of those, since the scorer takes five times as long as the reranker
KEPT_PASSAGES = 9  # the best of those, whose sentences are then scored
MIN_SENTENCES = 20
LEADS = (2, 1, 1)  # further passages for each of the best ones, found by the names in it

Relevance = dict[str, float]


@dataclass(frozen=True)
class Judges:
    """What may judge a text's relevance beside BM25. Any of them may be off."""

    embedder: Embedder | None = None
    reranker: Reranker | None = None
    gains: Callable[[str, Sequence[str]], np.ndarray] | None = None


def shortlist(
    question: str,
    corpus: Corpus,
    limit: int | None,
    judges: Judges,
    retrieval_ranks: Sequence[int | None] = (),
    follows_names: bool = True,
    wanted: int = 0,
) -> dict[int, Relevance]:
    """The sentences to score, in order, each with its passage's relevance. They are from `wanted` to `limit`."""

    def first(passages: list[int], count: int) -> list[int]:
        """So many, and more where they are too short to choose from."""
        totals = np.cumsum([len(corpus.passages[passage]) for passage in passages])
        return passages[: max(count, int(np.searchsorted(totals, least)) + 1)]

    least = max(min(wanted, limit or wanted), MIN_SENTENCES)
    is_short = limit is None or len(corpus.originals) <= limit
    found = _search(question, corpus, judges.embedder, retrieval_ranks)
    # Fusion prefers what every search finds, and would lose a paraphrase among passages that echo the question.
    favourites = (best for name, each in found.items() if name != "passage_rank" for best in highest(each, FAVOURITES))
    fusion = highest(found["passage_rank"], len(corpus.passages))
    candidates = list(dict.fromkeys([*fusion[: len(LEADS)], *favourites, *fusion]))
    candidates = candidates if is_short else first(candidates, RERANKED_PASSAGES)
    leads = _leads(question, corpus, candidates) if follows_names and not is_short else []
    judged = _judged(question, corpus, list(dict.fromkeys(candidates + leads)), found, judges)
    if is_short:
        own = {index: judged[passage] for passage, run in enumerate(corpus.passages) for index in run}
        return {index: own.get(index, {}) for index in corpus.originals}
    best = first(best_first(judged), SCORED_PASSAGES)
    if judges.gains:
        gains = judges.gains(question, [corpus.index.texts[passage] for passage in best])
        for passage, gain in zip(best, gains, strict=True):
            judged[passage]["passage_gain"] = float(gain)
        best = best_first({passage: judged[passage] for passage in best})
    kept = dict.fromkeys([*best[: len(LEADS)], *leads, *first(best, KEPT_PASSAGES)])
    chosen = [(index, judged[passage]) for passage in kept for index in corpus.passages[passage]]
    return dict(sorted(chosen[:limit], key=lambda pair: pair[0]))


def sentence_relevance(question: str, corpus: Corpus, chosen: Sequence[int], judges: Judges) -> list[Relevance]:
    texts, columns = [corpus.text_of([index]) for index in chosen], {}
    if judges.embedder and texts:
        columns["similarity"] = judges.embedder(texts) @ judges.embedder.of_question(question)
    if judges.reranker:
        columns["relevance"] = np.array(judges.reranker(question, texts))
    return _rows(columns, len(texts))


def standardized(values: np.ndarray) -> np.ndarray:
    """Z-scores, with a missing value counted as the lowest."""
    if np.isnan(values).all():
        return np.zeros(len(values))
    filled = np.nan_to_num(values, nan=np.nanmin(values))
    return np.asarray((filled - filled.mean()) / (filled.std() + 1e-6))


def _search(
    question: str, corpus: Corpus, embedder: Embedder | None, retrieval_ranks: Sequence[int | None]
) -> dict[str, np.ndarray]:
    wordings = list(dict.fromkeys([question, corpus.without_subject(question)]))
    lexical = np.mean([corpus.index.scores(wording) for wording in wordings], axis=0)
    found = {"passage_words": np.where(lexical > 0, lexical, np.nan)}
    if embedder:
        found["passage_similarity"] = corpus.index.similarities(wordings, embedder)
    retrieved = -np.array(
        [retrieval_ranks[corpus.sentences[run[0]]["document"]] for run in corpus.passages if retrieval_ranks], float
    )
    return found | {"passage_rank": fused([*found.values(), *[retrieved] * bool(retrieval_ranks)])}


def _leads(question: str, corpus: Corpus, best: Sequence[int]) -> list[int]:
    """A second hop does not match the question, but it matches the names in the first."""
    asked, leads = set(words(question)), list[int]()
    for passage, count in zip(best, LEADS, strict=False):
        scores = corpus.index.scores(
            " ".join(word for word in name_words(corpus.index.texts[passage]) if word not in asked)
        )
        scores[[*best[: len(LEADS)], *leads]] = 0
        leads += (lead for lead in highest(scores, count) if scores[lead] > 0)
    return leads


def _judged(
    question: str, corpus: Corpus, passages: list[int], found: Mapping[str, np.ndarray], judges: Judges
) -> dict[int, Relevance]:
    texts = [corpus.index.texts[passage] for passage in passages]
    columns = {name: values[passages] for name, values in found.items()}
    if judges.reranker:
        columns["passage_relevance"] = np.array(judges.reranker(question, texts))
    return dict(zip(passages, _rows(columns, len(passages)), strict=True))


def best_first(judged: Mapping[int, Relevance]) -> list[int]:
    """By the sum of the z-scores. BM25 counts through the index's rank."""
    names = {name for relevance in judged.values() for name in relevance} - {"passage_words"}
    worth = np.sum(
        [np.zeros(len(judged))]
        + [standardized(np.array([each.get(name) for each in judged.values()], float)) for name in sorted(names)],
        axis=0,
    )
    return [list(judged)[place] for place in highest(worth, len(judged))]


def _rows(columns: Mapping[str, np.ndarray], count: int) -> list[Relevance]:
    """Plain floats, which any checkpoint can hold."""
    return [
        {name: float(values[row]) for name, values in columns.items() if not np.isnan(values[row])}
        for row in range(count)
    ]
