"""Ranks sentences by what each adds to those before it, following links to the next hop.

Information gain finds the sentence that resembles the question. The next hop does not resemble it, but it is
named by that sentence, or explains the words of the question that are left. The reranker and the embeddings find
the sentence that says the same in other words.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from igfd.ranking.gain import token_gains
from igfd.ranking.index import highest
from igfd.ranking.link_features import Links
from igfd.ranking.selection import by_gain
from igfd.ranking.shortlist import standardized
from igfd.records import Scored, Sentence

Weights = Mapping[str, tuple[float, float]]

# Fitted by benchmarks/fit_selector.py. Each signal has a weight in running text, such as a contract, and one among
# an encyclopedia's entries. An input gets a blend of the two.
WEIGHTS: Weights = {
    "gain": (1.57, 1.47),
    "new_gain": (1.65, 1.96),
    "new_words": (1.19, 0.55),
    "asked_about": (0.25, 0.74),
    "introduces": (-0.38, 1.1),
    "depth": (-0.49, -0.48),
    "name_count": (1.04, 1.47),
    "bridges_by_names": (1.15, 1.59),
    "bridges_by_subject": (1.0, 1.25),
    "named_by_relevant": (2.01, 2.53),
    "named_by_picked": (0.81, 0.92),
    "shares_name_with_picked": (2.25, 1.94),
    "near_picked": (1.16, 0.86),
    "paragraph_is_picked": (-0.14, -0.01),
    "relevance": (0.25, 0.51),
    "similarity": (0.76, 0.3),
    "passage_relevance": (-0.06, -0.05),
    "passage_similarity": (0.23, -0.33),
    "passage_rank": (0.37, -0.01),
    "passage_gain": (0.47, -0.1),
    "near_relevant": (0.1, 0.41),
    "length": (-0.2, -0.25),
}
PICK_DECAY = 0.75  # each pick is less surely right than the last, so its links count for less
MAX_LINKED = 400  # the matrices are quadratic in this
MAX_PICKS = 32  # later ones change no other sentence's worth


class Signals:
    """What speaks for each sentence, before and after others are picked."""

    def __init__(self, question: str, scores: Sequence[Scored], sentences: Sequence[Sentence]) -> None:
        gains, links = token_gains(scores), Links(question, [scored["sentence"] for scored in scores], sentences)
        self._gains, self._links = gains / (gains.sum(1).max() or 1), links
        self.blend = np.array([1 - links.entry_share, links.entry_share])
        gain = np.sqrt(self._gains.sum(1))
        # How much of the question the column's sentence explains that the row's does not.
        complement = np.sqrt([_uncovered(self._gains, [row]) for row in range(len(gain))])
        self._fixed = {
            "gain": gain,
            "asked_about": links.asked_about,  # the question names its passage's subject
            "introduces": links.has_subject & (links.depth == 0),
            "depth": links.has_subject * np.log1p(links.depth),
            "name_count": np.log1p(links.name_count) / 2,
            # It links to a sentence that explains the rest of the question.
            "bridges_by_names": (links.share_names * complement).max(1),
            "bridges_by_subject": (links.names_subject * complement).max(1),
            "named_by_relevant": links.is_titled * (links.names_subject * gain[:, None]).max(0),
        }
        self._fixed |= _relevance(scores, [sentences[scored["sentence"]] for scored in scores], self._gains, links)

    def after(self, picks: list[int]) -> dict[str, np.ndarray]:
        links = self._links
        trust = PICK_DECAY ** np.arange(len(picks))[:, None]
        is_unread = ~links.same_topic[picks].any(0)

        def strongest(matrix: np.ndarray) -> np.ndarray:
            return np.asarray((matrix[picks] * trust).max(0, initial=0))

        return self._fixed | {
            "new_gain": np.sqrt(_uncovered(self._gains, picks)),
            "new_words": np.sqrt(_uncovered(links.question_words, picks)),
            "named_by_picked": strongest(links.names_subject) * is_unread,
            "shares_name_with_picked": strongest(links.share_rare_name),
            "near_picked": strongest(links.nearby),
            "paragraph_is_picked": np.log1p(links.same_paragraph[picks].sum(0)),
        }


def _relevance(
    scores: Sequence[Scored], own: Sequence[Sentence], gains: np.ndarray, links: Links
) -> dict[str, np.ndarray]:
    """Z-scores, so that any reranker or embeddings will do. Where one of the two is off, the other stands in."""

    def judged(*names: str) -> np.ndarray:
        columns = (np.array([each.get("relevance", {}).get(name) for each in scores], float) for name in names)
        return next((standardized(column) for column in columns if not np.isnan(column).all()), np.zeros(len(scores)))

    passages = np.array([sentence["passage"] for sentence in own])
    # A small input's passages are not scored whole, so their sentences' gains are pooled.
    pooled = standardized(np.sqrt([gains[passages == passage].max(0).sum() for passage in passages]))
    relevance, similarity = judged("relevance", "similarity"), judged("similarity", "relevance")
    return {
        "relevance": relevance,
        "similarity": similarity,
        "passage_relevance": judged("passage_relevance", "passage_similarity"),
        "passage_similarity": judged("passage_similarity", "passage_relevance"),
        "passage_rank": judged("passage_rank"),
        "passage_gain": whole if (whole := judged("passage_gain")).any() else pooled,
        "near_relevant": (links.neighbours * (relevance + similarity) / 2).max(1, initial=0),
        "length": standardized(np.log([len(sentence["text"]) + 20 for sentence in own])),
    }


def _uncovered(values: np.ndarray, picks: list[int]) -> np.ndarray:
    """For each row, its sum beyond the best that the picked rows have in each column."""
    return np.asarray(np.maximum(values - values[picks].max(0, initial=0), 0).sum(1))


def pick_order(signals: Signals, weights: Weights = WEIGHTS) -> Iterator[int]:
    blended, picks = {name: signals.blend @ pair for name, pair in weights.items()}, list[int]()
    while True:
        values = signals.after(picks)
        worth = np.sum([weight * values[name] for name, weight in blended.items()], axis=0)
        worth[picks] = -np.inf
        order = highest(worth, len(worth) - len(picks))
        if len(order) <= 1 or len(picks) == MAX_PICKS:
            yield from order
            return
        yield order[0]
        picks.append(order[0])


def by_links(question: str, scores: Sequence[Scored], sentences: Sequence[Sentence]) -> list[Scored]:
    linked, rest = candidates(scores, sentences)
    order = pick_order(Signals(question, linked, sentences)) if linked else ()
    return [linked[index] for index in order] + rest


def candidates(scores: Sequence[Scored], sentences: Sequence[Sentence]) -> tuple[list[Scored], list[Scored]]:
    """Those that are weighed, and the rest. A heading adds nothing to the sentences that carry it, so it comes last."""
    ranked = sorted(by_gain(scores), key=lambda scored: sentences[scored["sentence"]]["is_label"])
    count = min(sum(not sentences[scored["sentence"]]["is_label"] for scored in ranked), MAX_LINKED)
    return ranked[:count], ranked[count:]
