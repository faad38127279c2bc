from abc import ABC, abstractmethod
from collections.abc import Sequence

Pair = tuple[str, str]  # (context, continuation)


class Scorer(ABC):
    # Equal for scorers that give equal values. Without one, a scorer's values are never cached.
    identity: str | None = None

    @abstractmethod
    def token_nll(self, pairs: Sequence[Pair]) -> list[list[float]]:
        """The bits of each token of each pair's continuation, given its context.

        The two are tokenised apart, with the tokenizer's usual special tokens on the context only.
        """

    def nll(self, pairs: Sequence[Pair]) -> list[float]:
        """The bits of each whole continuation (Eq. 18)."""
        return [sum(bits, 0.0) for bits in self.token_nll(pairs)]
