"""Context-aware decoding (Shi et al. 2023)."""

from igfd.graph.baselines.baseline import ONE_CHAIN, READING, Baseline
from igfd.graph.state import State, Update, settings_of, spent
from igfd.graph.wiring import Builder
from igfd.prompts.reading import reading_prompt


class Cad(Baseline):
    defaults, reads = ONE_CHAIN, READING | {"contrast"}

    def wiring(self) -> Builder:
        if not self.models.reader.is_local:
            raise ValueError("cad needs the reader's logits, which a hosted model does not give. Use a local model.")
        return self.in_sequence(self.sample, self.vote)

    def sample(self, state: State) -> Update:
        settings, reading = settings_of(state), state["reading"]
        against = {"contrast": settings.contrast, "contrast_with": reading_prompt({**reading, "main": []})}
        [draws], usage = self.draw(state, [reading_prompt(reading)], settings.samples, **against)
        return {"chains": draws.chains, "ballots": draws.ballots} | spent("sample", usage)
