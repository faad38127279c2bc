"""Finds groups of examples that a reader treats alike although their answers differ (CAL)."""

from collections.abc import Sequence

import numpy as np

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
