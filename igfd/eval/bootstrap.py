"""How far a difference between two methods could be the luck of the questions."""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 10_000


def paired_interval(differences: Sequence[float]) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean of per-question differences."""
    values, counts = np.unique(differences, return_counts=True)
    # A resample is only how often it draws each distinct value, which takes far less memory than its indices.
    draws = np.random.default_rng(0).multinomial(len(differences), counts / len(differences), RESAMPLES)
    low, high = np.percentile(draws @ values / len(differences), [2.5, 97.5])
    return float(low), float(high)
