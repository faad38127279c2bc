"""DeCoT (Wu et al. 2024): answer from the chain whose answer depends most on the context."""

from functools import partial

from langgraph.types import Overwrite

from igfd.graph.baselines.baseline import SAMPLING, Baseline, BaselineState, WithEntities
from igfd.graph.state import Update, settings_of, spent
from igfd.graph.wiring import Builder
from igfd.nodes.baselines.causal_effects import most_causal, reader_bits, reasoning, scorer_bits, with_effects
from igfd.nodes.baselines.counterfactuals import altered, find_entities
from igfd.nodes.sample import answer_from
from igfd.prompts.reading import reading_prompt
from igfd.records import StepUsage

DEFAULTS = {"samples": 5, "temperature": 1}


class Decot(Baseline):
    defaults, reads, result = DEFAULTS, SAMPLING | {"entities", "replacements"}, WithEntities
    may_score = True

    def wiring(self) -> Builder:
        return self.in_sequence(self.sample_all, self.find_entities, self.measure_effects, self.conclude, self.vote)

    def find_entities(self, state: BaselineState) -> Update:
        settings = settings_of(state)
        entities, usage = find_entities(
            state["reading"], settings.entities, settings.replacements, self.models.reader, settings.seed
        )
        return {"entities": entities} | spent("find_entities", usage)

    def measure_effects(self, state: BaselineState) -> Update:
        reader, reading = self.models.reader, state["reading"]
        swaps = [{entity["entity"]: other} for entity in state["entities"] for other in entity["replacements"]]
        prompts = [reading_prompt(altered(reading, swap)) for swap in swaps]  # Eq. 3
        bits_of = partial(reader_bits, reader.llm) if reader.is_local else partial(scorer_bits, self.models.scorer)
        valid = with_effects(state["valid"], reading_prompt(reading), prompts, bits_of)
        chains = [valid[state["valid"].index(each)] if each in state["valid"] else each for each in state["chains"]]
        usage = StepUsage(calls=1, pairs=len(valid) * (1 + len(swaps)))
        return {"valid": valid, "chains": Overwrite(chains)} | spent("measure_effects", usage)

    def conclude(self, state: BaselineState) -> Update:
        """Eq. 6 and 7."""
        chain = most_causal(state["valid"])
        if not (steps := reasoning(chain)):  # a bare answer, which the reader would have to find afresh
            return {"ballots": [chain["answer"]]}
        ballots, usage = answer_from(steps, state["reading"], self.models.reader, settings_of(state).seed)
        return {"ballots": ballots or [chain["answer"]]} | spent("conclude", usage)
