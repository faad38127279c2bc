"""What the two methods that cluster their chains share."""

import numpy as np

from igfd.baselines.baseline import (
    SAMPLING,
    BaselineState,
    in_sequence,
    sample_all,
    weigh,
)
from igfd.extras import require
from igfd.graph.wiring import Builder, NodeFunction
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import Result, Update, settings_of

CLUSTERING = SAMPLING | {"clusters", "resamples"}


def around_clusters(models: Models, settings: Settings, *nodes: NodeFunction, result: type = Result) -> Builder:
    """A graph that samples and clusters chains, runs these nodes, and weighs the votes."""
    require("sklearn", "baselines")
    return in_sequence(models, settings, sample_all, cluster, *nodes, weigh, result=result)


def cluster(state: BaselineState, models: Models) -> Update:
    vectors = models.chain_embedder([chain["text"] for chain in state["valid"]])
    return {"centres": cluster_centres(vectors, settings_of(state).clusters)}


def cluster_centres(vectors: np.ndarray, count: int) -> list[tuple[int, int]]:
    """For each k-means cluster, the place of its most central vector and its size, in order of place."""
    from sklearn.cluster import KMeans

    # Equal texts get vectors that differ by rounding.
    count = min(count, len(np.unique(vectors.round(4), axis=0)))
    distances = KMeans(count, n_init=10, random_state=0).fit_transform(vectors)
    clusters = (np.flatnonzero(distances.argmin(1) == label) for label in range(count))
    return sorted(
        (int(members[distances[members, label].argmin()]), len(members))
        for label, members in enumerate(clusters)
        if len(members)
    )
