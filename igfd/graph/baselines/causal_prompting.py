"""Causal Prompting (Zhang et al. 2025): improve each cluster's central chain, and weigh the answers by its size."""

from igfd.graph.baselines.baseline import BaselineState
from igfd.graph.baselines.clustering import CLUSTERING, Clustering
from igfd.graph.state import Update, settings_of, spent
from igfd.graph.wiring import Builder
from igfd.prompts.baselines.revision import DEMONSTRATIONS, revision_prompt

DEFAULTS = {"samples": 40, "clusters": 8, "temperature": 1}
SHOWN_DEMONSTRATIONS = 2


class CausalPrompting(Clustering):
    defaults, reads = DEFAULTS, CLUSTERING | {"demonstrations"}

    def wiring(self) -> Builder:
        return self.around(self.improve)

    def improve(self, state: BaselineState) -> Update:
        settings, embed = settings_of(state), self.models.embedder
        known = settings.demonstrations or DEMONSTRATIONS
        drafts = [state["valid"][place]["text"] for place, _ in state["centres"]]
        mistakes = embed.remembered(tuple(each.wrong for each in known))
        # The likest stands last, nearest to the task.
        likest = (embed(drafts) @ mistakes.T).argsort()[:, -SHOWN_DEMONSTRATIONS:]
        prompts = [
            revision_prompt(state["reading"], draft, [known[place] for place in places])
            for draft, places in zip(drafts, likest, strict=True)
        ]
        improved, usage = self.draw(state, prompts, settings.resamples)
        shares = (size / len(state["valid"]) for _, size in state["centres"])
        return {
            "chains": [chain for draws in improved for chain in draws.chains],
            "ballots": [ballot for draws in improved for ballot in draws.ballots],
            "weights": [
                share / len(draws.valid) for share, draws in zip(shares, improved, strict=True) for _ in draws.valid
            ],
        } | spent("improve", usage)
