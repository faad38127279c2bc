"""Two ways to hold a batch of growing sequences in a KV cache. Each reads a prompt once for all its samples."""

import copy
from collections.abc import Sequence
from typing import Any, Protocol

import torch
from transformers import DynamicCache

from igfd.models.key_store import new_cache
from igfd.models.trie import Tokens, Trie, visibility
from igfd.models.weights import Weights

ALL = slice(None)
PREFILL_TOKENS = 384  # a forward pass's worth, which bounds the mask and the activations


class Layout(Protocol):
    logits: torch.Tensor  # for each sequence's next token

    def extend(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        """The new sequences are `parents`, each with one token more. A parent may repeat, or be dropped."""


class TreeLayout:
    """One row that holds a trie, so that the keys of a shared prefix are computed, stored and read once."""

    def __init__(self, weights: Weights, prompts: Sequence[Tokens], prefilled: Any = None) -> None:
        self.weights = weights
        layers = weights.model.config.num_hidden_layers
        self.cache: Any = new_cache(layers) if prefilled is None else copy.deepcopy(prefilled)
        trie = Trie()
        for prompt in prompts:
            trie.add(prompt)
        ends = weights.tensor(trie.subtree_ends())
        tips, origins = weights.tensor([path[-1] for path in trie.paths]).unique(return_inverse=True)
        logits = []
        for start in range(self.cache.get_seq_length(), len(trie), PREFILL_TOKENS):
            stop = start + PREFILL_TOKENS
            wanted = tips[(start <= tips) & (tips < stop)] - start
            # Branches that ended before this chunk are left out, or the cost would be quadratic in the batch.
            [live] = (ends[:stop] > start).nonzero(as_tuple=True)
            visible = visibility(ends[:stop], start)[:, live]
            logits.append(self._forward(trie.tokens[start:stop], trie.depths[start:stop], visible, wanted, live))
        self.logits = torch.cat(logits)[origins]
        self.lengths = [len(prompt) for prompt in prompts]
        self.visible = torch.zeros(len(prompts), len(trie), dtype=torch.bool, device=ends.device)
        for row, path in zip(self.visible, trie.paths, strict=True):
            row[path] = True

    def extend(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        positions = [self.lengths[parent] for parent in parents]
        self.lengths = [position + 1 for position in positions]
        itself = torch.eye(len(tokens), dtype=torch.bool, device=self.visible.device)
        self.visible = torch.cat([self.visible[list(parents)], itself], dim=1)
        self.logits = self._forward(tokens, positions, self.visible, torch.arange(len(tokens)))

    def _forward(
        self,
        tokens: Sequence[int],
        positions: Sequence[int],
        visible: torch.Tensor,
        wanted: torch.Tensor,
        keys: torch.Tensor | slice = ALL,
    ) -> torch.Tensor:
        for layer in self.cache.layers:
            layer.read = keys
        return self.weights.logits(
            self.weights.tensor([tokens]),
            wanted,
            self.cache,
            attention_mask=self.weights.additive_mask(visible[None]),
            position_ids=self.weights.tensor([positions]),
        )


class RowLayout:
    """A row for each sequence, padded on the left, for the models that a trie would get wrong."""

    def __init__(self, weights: Weights, prompts: Sequence[Tokens]) -> None:
        self.weights = weights
        self.cache = DynamicCache(config=weights.model.config)
        width = max(map(len, prompts))
        self.mask = weights.tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts])
        self._forward(weights.tensor([(0,) * (width - len(prompt)) + prompt for prompt in prompts]))

    def extend(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        if list(parents) != list(range(len(self.mask))):
            self.cache.reorder_cache(self.weights.tensor(parents))  # type: ignore[arg-type]
        self.mask = torch.nn.functional.pad(self.mask[list(parents)], (0, 1), value=1)
        self._forward(self.weights.tensor(tokens)[:, None])

    def _forward(self, tokens: torch.Tensor) -> None:
        rows, width = tokens.shape
        inputs = {"attention_mask": self.mask}
        if self.weights.takes_positions:
            inputs["position_ids"] = (self.mask.cumsum(1) - 1).clamp(min=0)[:, -width:]
        self.logits = self.weights.logits(tokens, torch.arange(1, rows + 1) * width - 1, self.cache, **inputs)
