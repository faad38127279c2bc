"""What the two methods that cluster their chains share."""

from collections.abc import Callable

from igfd.graph.baselines.baseline import SAMPLING, Baseline, BaselineState
from igfd.graph.state import Update, settings_of
from igfd.graph.wiring import Builder
from igfd.models.embedder import require
from igfd.nodes.baselines.clusters import cluster_centres

CLUSTERING = SAMPLING | {"clusters", "resamples"}


class Clustering(Baseline):
    def around(self, *steps: Callable[[BaselineState], Update]) -> Builder:
        require("sklearn")
        self.models.embedder  # noqa: B018 - loaded now, or a wrong name would show only after the sampling
        return self.in_sequence(self.sample_all, self.cluster, *steps, self.weigh)

    def cluster(self, state: BaselineState) -> Update:
        vectors = self.models.embedder([chain["text"] for chain in state["valid"]])
        return {"centres": cluster_centres(vectors, settings_of(state).clusters)}
