"""Conditional front-door prompting (Zhao et al. 2025): favour reasoning whose answer follows an altered context."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from igfd.baselines.baseline import (
    Baseline,
    BaselineState,
    WithEntities,
    draw,
)
from igfd.baselines.clustering import CLUSTERING, around_clusters
from igfd.baselines.counterfactuals import altered, entities_of
from igfd.graph.wiring import Builder
from igfd.nodes.ballots import means_the_same
from igfd.prompts.reading import reading_prompt
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import Update, settings_of, spent

DEFAULTS = {"samples": 30, "clusters": 5, "temperature": 1}
WEIGHT_STEP = 0.1  # entities weigh 1.0, 0.9, 0.8 and so on


def wiring(models: Models, settings: Settings) -> Builder:
    return around_clusters(models, settings, find_entities, intervene, result=WithEntities)


def find_entities(state: BaselineState, models: Models) -> Update:
    settings = settings_of(state)
    entities, usage = entities_of(
        state["reading"], settings.entities, 1, models.reader, settings.seed, by_relevance=True
    )
    return {"entities": entities} | spent("find_entities", usage)


def intervene(state: BaselineState, models: Models) -> Update:
    settings, valid, embed = settings_of(state), state["valid"], models.chain_embedder
    swaps = [(entity["entity"], entity["replacements"][0]) for entity in state["entities"]]
    chances = subset_chances(len(swaps))
    subsets = [dict(swaps[rank] for rank in subset) for subset in chances]
    prompts = [reading_prompt(altered(state["reading"], subset)) for subset in subsets]
    drawn, usage = draw(state, models, prompts, settings.resamples)
    places = [place for place, _ in state["centres"]]
    centres, weights = embed([valid[place]["text"] for place in places]), [0.0] * len(valid)
    for chance, draws in zip(chances.values(), drawn, strict=True):
        if draws.valid:
            for place, cosines in zip(places, centres @ embed([c["text"] for c in draws.valid]).T, strict=True):
                changed = changed_count(valid[place]["answer"], draws.ballots, cosines, settings.similarity)
                weights[place] += chance * changed / settings.resamples
    return {
        "chains": [c | {"replaced": subset} for subset, each in zip(subsets, drawn, strict=True) for c in each.chains],
        "ballots": [chain["answer"] for chain in valid],
        "weights": weights,
    } | spent("intervene", usage)


def subset_chances(entities: int) -> dict[tuple[int, ...], float]:
    """For each subset that leaves one out, the chance of drawing it in rank order without replacement."""
    weights = [1 - WEIGHT_STEP * rank for rank in range(entities)]
    chances = {}
    for subset in combinations(range(entities), max(entities - 1, 1)):
        chance, left = 1.0, sum(weights)
        for rank in subset:
            chance, left = chance * weights[rank] / left, left - weights[rank]
        chances[subset] = chance
    return {subset: chance / sum(chances.values()) for subset, chance in chances.items()}


def changed_count(answer: str | None, others: Sequence[str | None], cosines: np.ndarray, threshold: float) -> int:
    """How many of the other chains reason as this one does, and reach another answer."""
    near = (other for other, cosine in zip(others, cosines, strict=True) if cosine >= threshold)
    return sum(not means_the_same(other, answer) for other in near)


CFDP = Baseline(wiring, CLUSTERING | {"entities", "similarity"}, DEFAULTS, lambda _: ["chain_embedder"])
