"""Ways to hold a batch of growing sequences in a KV cache. Each reads a prompt once for all its samples."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import torch
from transformers import DynamicCache, EncoderDecoderCache

from igfd.models.engine.trie import Tokens
from igfd.models.engine.weights import Weights

Guessed = Mapping[tuple[int, int], int]


class Layout(Protocol):
    logits: torch.Tensor  # for each sequence's next token

    @property
    def guessed(self) -> Guessed:
        """For a sequence and a next token that has been computed already, the sequence that they make."""
        return {}

    def extend(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        """The first sequences become `parents`, each with one token more. A parent may repeat, or be dropped."""


class RowLayout(Layout):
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


class EncoderLayout(Layout):
    """The prompts go through an encoder, and the replies through a decoder."""

    def __init__(self, weights: Weights, prompts: Sequence[Tokens]) -> None:
        self.weights = weights
        self.cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        self.states, self.mask = weights.encoded(prompts)
        self._forward([weights.decoder_start] * len(prompts))

    def extend(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        if (rows := list(parents)) != list(range(len(self.mask))):
            self.cache.reorder_cache(self.weights.tensor(rows))  # type: ignore[arg-type]
            self.states, self.mask = self.states[rows], self.mask[rows]
        self._forward(tokens)

    def _forward(self, tokens: Sequence[int]) -> None:
        column, wanted = self.weights.tensor(tokens)[:, None], torch.arange(len(tokens))
        inputs = {"encoder_outputs": (self.states,), "attention_mask": self.mask}
        self.logits = self.weights.logits(column, wanted, self.cache, **inputs)


class ContrastLayout(Layout):
    """In `pairs` each sequence is followed by a twin with another prompt, whose logits count against its own."""

    def __init__(self, pairs: Layout, contrast: float) -> None:
        self._pairs, self._contrast = pairs, contrast
        self._combine()

    def extend(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        both = [(2 * parent + side, token) for parent, token in zip(parents, tokens, strict=True) for side in (0, 1)]
        self._pairs.extend([row for row, _ in both], [token for _, token in both])
        self._combine()

    def _combine(self) -> None:
        logits = self._pairs.logits.float()
        self.logits = (1 + self._contrast) * logits[::2] - self._contrast * logits[1::2]
