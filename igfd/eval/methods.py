"""The rows of a table: each a method with all of its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from igfd.baselines import BASELINES
from igfd.baselines.baseline import ONE_CHAIN
from igfd.graph.factory import METHODS
from igfd.settings import Settings, settings_for, unknown

Choice = str | tuple[str, Mapping[str, Any]]  # a name, or a name and settings of its own
Sweep = tuple[str, Sequence[Any]]  # a setting and its values

SELECTORS = ("cross-encoder", "embeddings", "bm25", "random")
# IGFD under other settings. Those of the paper are the rows of its Table 2.
VARIANTS: dict[str, dict[str, Any]] = {
    "gain": {"selection": "gain"},
    "paper": {"preset": "paper"},
    "paper-no-decomposition": {"preset": "paper", "decompose_question": False, "decompose_sentences": False},
    "paper-random-gains": {"preset": "paper", "random_gains": True, "decompose_sentences": False},
    "paper-no-vote": {"preset": "paper", **ONE_CHAIN},
}
NAMES = dict.fromkeys([*METHODS, *VARIANTS, *SELECTORS])

BASELINES_OWN = {setting for baseline in BASELINES.values() for setting in baseline.reads} - BASELINES["rag"].reads

USUAL_FOR_ANSWERS = ("cot", "igfd")
USUAL_FOR_EVIDENCE = ("random", "bm25", "embeddings", "cross-encoder", "paper-no-decomposition", "gain", "rag", "igfd")


@dataclass(frozen=True)
class Method:
    family: str  # the label, less the swept setting
    name: str  # a graph's method, or a reference selector
    preset: str
    settings: Settings
    swept: str | None

    @property
    def label(self) -> str:
        return _label(self.family, {self.swept: getattr(self.settings, self.swept)} if self.swept else {})

    @property
    def ranks_sentences(self) -> bool:
        return self.name in ("igfd", "rag") or self.name in SELECTORS


def plan_methods(
    choices: Sequence[Choice], preset: str, shared: Mapping[str, Any], sweep: Sweep | None, evidence_only: bool
) -> list[Method]:
    choices = choices or (USUAL_FOR_EVIDENCE if evidence_only else USUAL_FOR_ANSWERS)
    if sweep and sweep[0] not in Settings.model_fields:
        raise ValueError(unknown("setting", sweep[0], Settings.model_fields))
    methods = {method.label: method for choice in choices for method in _methods(choice, preset, shared, sweep)}
    for method in methods.values():
        if evidence_only and not method.ranks_sentences:
            raise ValueError(f"{method.name} selects no evidence. Leave it out, or leave out --evidence-only.")
        if method.name in SELECTORS and not evidence_only:
            raise ValueError(f"{method.name} gives no answers. Use it with --evidence-only.")
    if sweep and not any(method.swept for method in methods.values()):
        raise ValueError(f"The sweep of {sweep[0]} has no values, or none of these methods lets it vary.")
    return list(methods.values())


def _methods(choice: Choice, preset: str, shared: Mapping[str, Any], sweep: Sweep | None) -> list[Method]:
    chosen, changes = (choice, {}) if isinstance(choice, str) else choice
    if chosen not in NAMES:
        raise ValueError(unknown("method", chosen, NAMES))
    name = "igfd" if chosen in VARIANTS else chosen
    # What defines a method outranks the shared settings, or --samples would turn cot into cot-sc.
    defaults = BASELINES[name].defaults if name in BASELINES else {}
    fixed = {setting: value for setting, value in defaults.items() if not _reads(name, setting)}
    own = {**VARIANTS.get(chosen, {}), **fixed, **changes}
    preset = own.pop("preset", preset)
    family, settings = _label(chosen, changes), settings_for(preset, {**defaults, **shared, **own})
    if sweep is None or sweep[0] in own or not _reads(name, sweep[0]):
        return [Method(family, name, preset, settings, None)]
    return [Method(family, name, preset, settings.changed({sweep[0]: value}), sweep[0]) for value in sweep[1]]


def _reads(name: str, setting: str) -> bool:
    if name in BASELINES:
        return setting in BASELINES[name].reads
    return name not in SELECTORS and setting not in BASELINES_OWN


def _label(name: str, changes: Mapping[str, Any]) -> str:
    return name + "".join(f":{setting}={spelled(value)}" for setting, value in changes.items())


def spelled(value: object) -> str:
    """As it is typed on the command line."""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else str(value).lower().removesuffix(".0")
