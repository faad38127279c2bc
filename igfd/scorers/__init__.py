"""Scorers: how many bits a language model needs for a text, given another."""

from typing import TYPE_CHECKING

from igfd.lazy import on_first_use
from igfd.scorers.base import Scorer

if TYPE_CHECKING:
    from igfd.scorers.huggingface import HFScorer
    from igfd.scorers.server import ServerScorer

__all__ = ["HFScorer", "Scorer", "ServerScorer"]

__getattr__ = on_first_use(__name__, HFScorer="huggingface", ServerScorer="server")
