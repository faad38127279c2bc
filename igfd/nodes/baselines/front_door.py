"""The arithmetic of conditional front-door prompting."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from igfd.nodes.vote import ballot_key

WEIGHT_STEP = 0.1  # entities weigh 1.0, 0.9, 0.8 and so on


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
    return sum(ballot_key(other) != ballot_key(answer) for other in near)
