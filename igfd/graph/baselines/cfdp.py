"""Conditional front-door prompting (Zhao et al. 2025): favour reasoning whose answer follows an altered context."""

from igfd.graph.baselines.baseline import BaselineState, WithEntities
from igfd.graph.baselines.clustering import CLUSTERING, Clustering
from igfd.graph.state import Update, settings_of, spent
from igfd.graph.wiring import Builder
from igfd.nodes.baselines.counterfactuals import altered, find_entities
from igfd.nodes.baselines.front_door import changed_count, subset_chances
from igfd.prompts.reading import reading_prompt

DEFAULTS = {"samples": 30, "clusters": 5, "temperature": 1}


class Cfdp(Clustering):
    defaults, reads, result = DEFAULTS, CLUSTERING | {"entities", "similarity"}, WithEntities

    def wiring(self) -> Builder:
        return self.around(self.find_entities, self.intervene)

    def find_entities(self, state: BaselineState) -> Update:
        settings = settings_of(state)
        entities, usage = find_entities(
            state["reading"], settings.entities, 1, self.models.reader, settings.seed, by_relevance=True
        )
        return {"entities": entities} | spent("find_entities", usage)

    def intervene(self, state: BaselineState) -> Update:
        settings, valid, embed = settings_of(state), state["valid"], self.models.embedder
        swaps = [(entity["entity"], entity["replacements"][0]) for entity in state["entities"]]
        chances = subset_chances(len(swaps))
        subsets = [dict(swaps[rank] for rank in subset) for subset in chances]
        prompts = [reading_prompt(altered(state["reading"], subset)) for subset in subsets]
        drawn, usage = self.draw(state, prompts, settings.resamples)
        places = [place for place, _ in state["centres"]]
        centres, weights = embed([valid[place]["text"] for place in places]), [0.0] * len(valid)
        for chance, draws in zip(chances.values(), drawn, strict=True):
            if draws.valid:
                for place, cosines in zip(places, centres @ embed([c["text"] for c in draws.valid]).T, strict=True):
                    changed = changed_count(valid[place]["answer"], draws.ballots, cosines, settings.similarity)
                    weights[place] += chance * changed / settings.resamples
        return {
            "chains": [
                c | {"replaced": subset} for subset, each in zip(subsets, drawn, strict=True) for c in each.chains
            ],
            "ballots": [chain["answer"] for chain in valid],
            "weights": weights,
        } | spent("intervene", usage)
