"""Causal-guided active learning (Sun et al. 2024): chain of thought, warned of the shortcuts that a fit found."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from langchain_core.messages import BaseMessage

from igfd.baselines import baseline, cot
from igfd.baselines.baseline import (
    ONE_CHAIN,
    READING,
    Baseline,
)
from igfd.documents.words import one_line
from igfd.graph.wiring import Builder
from igfd.prompts.few_shot import few_shot, listed
from igfd.prompts.plain_text import quoted, visible_reply
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import State, Update, settings_of


def wiring(models: Models, settings: Settings) -> Builder:
    if not settings.bias_patterns:
        raise ValueError("cal needs bias_patterns. Make them with `igfd fit cal DATA --out FILE`.")
    return cot.wiring(models, settings, prompt=prompt)


def prompt(state: State, models: Models) -> Update:
    settings, update = settings_of(state), baseline.prompt(state, models)
    update["reading"]["instructions"] = " ".join([*map(quoted, settings.bias_patterns), settings.instructions]).strip()
    return update


CAL = Baseline(wiring, READING | {"bias_patterns"}, ONE_CHAIN)


# A fit looks for groups of examples that the reader treats alike although their answers differ.
PAIRS_FOR_A_MISTAKE = 2
AGREEING_SHARE = 0.15  # of the coordinates
COMPONENTS = 2
MIN_CLUSTER = 3

Pair = tuple[int, int]  # a right example and a wrong one


def close_pairs(states: np.ndarray, right: Sequence[int], wrong: Sequence[int], golds: Sequence[str]) -> list[Pair]:
    """Closest first."""
    units = states / np.linalg.norm(states, axis=1, keepdims=True)
    cosines = units @ units.T
    pairs = [(good, bad) for good in right for bad in wrong if golds[good] != golds[bad]]
    return sorted(pairs, key=lambda pair: -cosines[pair])[: PAIRS_FOR_A_MISTAKE * len(wrong)]


def bias_vectors(states: np.ndarray, pairs: Sequence[Pair]) -> np.ndarray:
    """Each pair's mean state on the coordinates where the two agree, and 0 elsewhere."""
    first, second = (states[list(side)] for side in zip(*pairs, strict=True))
    gaps = abs(first - second) / np.maximum(abs(first) + abs(second), 1e-12)
    return np.where(gaps <= np.quantile(gaps, AGREEING_SHARE), (first + second) / 2, 0)


def clustered(states: np.ndarray, pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Less the pairs that DBSCAN takes for noise. Its radius makes half of the pairs core points."""
    from sklearn.cluster import DBSCAN
    from sklearn.decomposition import PCA
    from sklearn.neighbors import NearestNeighbors

    if len(pairs) < MIN_CLUSTER:
        return []
    points = PCA(COMPONENTS, random_state=0).fit_transform(bias_vectors(states, pairs))
    distances, _ = NearestNeighbors(n_neighbors=MIN_CLUSTER).fit(points).kneighbors(points)
    labels = DBSCAN(float(np.median(distances[:, -1])) + 1e-6, min_samples=MIN_CLUSTER).fit_predict(points)
    return [[pairs[place] for place in np.flatnonzero(labels == label).tolist()] for label in range(labels.max() + 1)]


# The reader is then asked what misled it in each group.
PATTERN = re.compile(r"[^\n.:]{3,160}\b(?:is|are) not related to\b[^\n.]{3,160}")

RULES = (
    "A reader answered these similar questions, some wrongly, because it took a shortcut. Name the shortcut in one "
    'general sentence of the form "X is not related to Y", with no names in it.'
)


class Case(NamedTuple):
    question: str
    given: str
    right: str


EXAMPLES = [
    (
        [
            Case("Which is longer, Tarn Bridge or Orm Bridge?", "Tarn Bridge", "Tarn Bridge"),
            Case("Who is older, Ilse Varga or Jens Brandt?", "Ilse Varga", "Jens Brandt"),
        ],
        "The order in which the question names two things is not related to the answer.",
    ),
    (
        [
            Case("In which city was Edith Marrow born?", "London", "London"),
            Case("In which city was Norrel Dyes founded?", "Vienna", "Graz"),
        ],
        "How well known a place is is not related to whether it is the answer.",
    ),
]


def shortcut_prompt(cases: Iterable[Case]) -> list[BaseMessage]:
    return few_shot(RULES, ((_task(shown), reply) for shown, reply in EXAMPLES), _task(cases))


def parse_shortcut(reply: str) -> str | None:
    """A copy of the prompt's own words is no finding."""
    match = PATTERN.search(visible_reply(reply))
    pattern = match and one_line(match[0]).strip('-*" ') + "."
    is_ours = any(
        str(pattern).casefold() in text.casefold() for text in ("X is not related to Y.", *(own for _, own in EXAMPLES))
    )
    return None if is_ours else pattern


def _task(cases: Iterable[Case]) -> str:
    return "Cases:\n" + listed(
        f"{case.question} Its answer: {case.given}. Right answer: {case.right}." for case in cases
    )
