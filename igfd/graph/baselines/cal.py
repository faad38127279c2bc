"""Causal-guided active learning (Sun et al. 2024): chain of thought, warned of the shortcuts that a fit found."""

from igfd.graph.baselines.baseline import READING
from igfd.graph.baselines.cot import Cot
from igfd.graph.state import State, Update, settings_of
from igfd.graph.wiring import Builder
from igfd.prompts.plain_text import quoted


class Cal(Cot):
    reads = READING | {"bias_patterns"}

    def wiring(self) -> Builder:
        if not self.settings.bias_patterns:
            raise ValueError("cal needs bias_patterns. Make them with `igfd fit cal DATA --out FILE`.")
        return super().wiring()

    def prompt(self, state: State) -> Update:
        settings, update = settings_of(state), super().prompt(state)
        update["reading"]["instructions"] = " ".join(
            [*map(quoted, settings.bias_patterns), settings.instructions]
        ).strip()
        return update
