"""Scorers: how many bits a language model needs for a text, given another."""

from typing import TYPE_CHECKING, Any

from igfd.scorers.base import Scorer

if TYPE_CHECKING:
    from igfd.scorers.huggingface import HFScorer

__all__ = ["HFScorer", "Scorer"]


def __getattr__(name: str) -> Any:
    if name != "HFScorer":
        raise AttributeError(f"module 'igfd.scorers' has no attribute {name!r}")
    from igfd.scorers.huggingface import HFScorer  # loads torch, which other scorers do without

    return HFScorer
