"""Token sequences laid in one row, with each shared prefix stored once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch

Tokens = tuple[int, ...]


def shared_length(a: Sequence[int], b: Sequence[int]) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


@dataclass
class Trie:
    """A prefix tree in depth-first order. Sequences added in sorted order share all that they can."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)  # a token's position in its own sequence
    paths: list[list[int]] = field(default_factory=list)  # for each sequence, where its tokens lie
    last: Tokens = ()

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, sequence: Tokens) -> None:
        shared = shared_length(self.last, sequence)
        inherited = self.paths[-1][:shared] if shared else []
        self.paths.append([*inherited, *range(len(self), len(self) + len(sequence) - shared)])
        self.tokens += sequence[shared:]
        self.depths += range(shared, len(sequence))
        self.last = sequence

    def subtree_ends(self) -> list[int]:
        """For each token, the index just past the last token that continues it."""
        ends = [len(self)] * len(self)
        ancestors: list[int] = []
        for index, depth in enumerate(self.depths):
            while len(ancestors) > depth:
                ends[ancestors.pop()] = index
            ancestors.append(index)
        return ends


def visibility(subtree_ends: torch.Tensor, start: int = 0) -> torch.Tensor:
    """Whether token i, from `start` on, attends to token j: it does when j <= i < the end of j's subtree."""
    keys = torch.arange(subtree_ends.shape[-1], device=subtree_ends.device)
    queries = keys[start:, None]
    return (keys <= queries) & (queries < subtree_ends[..., None, :])
