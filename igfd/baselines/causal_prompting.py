"""Causal Prompting (Zhang et al. 2025): improve each cluster's central chain, and weigh the answers by its size."""

from igfd.baselines.baseline import Baseline, BaselineState, draw
from igfd.baselines.clustering import CLUSTERING, around_clusters
from igfd.baselines.revision import DEMONSTRATIONS, revision_prompt
from igfd.graph.wiring import Builder
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import Update, settings_of, spent

DEFAULTS = {"samples": 40, "clusters": 8, "temperature": 1}
SHOWN_DEMONSTRATIONS = 2


def wiring(models: Models, settings: Settings) -> Builder:
    return around_clusters(models, settings, improve)


def improve(state: BaselineState, models: Models) -> Update:
    settings, embed = settings_of(state), models.chain_embedder
    known = settings.demonstrations or DEMONSTRATIONS
    drafts = [state["valid"][place]["text"] for place, _ in state["centres"]]
    mistakes = embed([each.wrong for each in known])
    # The likest stands last, nearest to the task.
    likest = (embed(drafts) @ mistakes.T).argsort()[:, -SHOWN_DEMONSTRATIONS:]
    prompts = [
        revision_prompt(state["reading"], draft, [known[place] for place in places])
        for draft, places in zip(drafts, likest, strict=True)
    ]
    improved, usage = draw(state, models, prompts, settings.resamples)
    shares = (size / len(state["valid"]) for _, size in state["centres"])
    return {
        "chains": [chain for draws in improved for chain in draws.chains],
        "ballots": [ballot for draws in improved for ballot in draws.ballots],
        "weights": [
            share / len(draws.valid) for share, draws in zip(shares, improved, strict=True) for _ in draws.valid
        ],
    } | spent("improve", usage)


CAUSAL_PROMPTING = Baseline(wiring, CLUSTERING | {"demonstrations"}, DEFAULTS, lambda _: ["chain_embedder"])
