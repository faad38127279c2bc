"""Groups chains by their vectors."""

import numpy as np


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
