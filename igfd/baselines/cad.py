"""Context-aware decoding (Shi et al. 2023)."""

from igfd.baselines.baseline import ONE_CHAIN, READING, Baseline, draw, in_sequence
from igfd.graph.wiring import Builder
from igfd.nodes.vote import vote
from igfd.prompts.reading import reading_prompt
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import State, Update, settings_of, spent


def wiring(models: Models, settings: Settings) -> Builder:
    if not models.reader.is_local:
        raise ValueError("cad needs the reader's logits, which a hosted model does not give. Use a local model.")
    return in_sequence(models, settings, sample, vote)


def sample(state: State, models: Models) -> Update:
    settings, reading = settings_of(state), state["reading"]
    against = {"contrast": settings.contrast, "contrast_with": reading_prompt({**reading, "main": []})}
    [draws], usage = draw(state, models, [reading_prompt(reading)], settings.samples, **against)
    return {"chains": draws.chains, "ballots": draws.ballots} | spent("sample", usage)


CAD = Baseline(wiring, READING | {"contrast"}, ONE_CHAIN)
