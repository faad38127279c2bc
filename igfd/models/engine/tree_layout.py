"""A trie in a KV cache, so that the keys of a shared prefix are computed, stored and read once."""

import copy
from collections.abc import Sequence
from typing import Any

import torch

from igfd.models.engine.kv_cache import new_cache
from igfd.models.engine.prompt_lookup import guess
from igfd.models.engine.trie import Tokens, Trie, visibility
from igfd.models.engine.weights import Weights

ALL = slice(None)
# A forward pass's worth, which bounds the mask and the activations. On a CPU, more would fall out of its cache.
CPU_PREFILL_TOKENS = {torch.bfloat16: 384, torch.float16: 384}  # Wider floats take half as many.
ACCELERATOR_PREFILL_TOKENS = 2048


class TreeLayout:
    """Decodes speculatively: each step also computes a few tokens from prompt lookup, and a right one saves a step."""

    def __init__(
        self, weights: Weights, prompts: Sequence[Tokens], prefilled: Any = None, guesses: bool = True
    ) -> None:
        self.weights, self.sequences = weights, list(prompts)
        self.cache: Any = new_cache(weights.model.config) if prefilled is None else copy.deepcopy(prefilled)
        self._step_tokens = weights.step_tokens if guesses else 0
        self.guessed: dict[tuple[int, int], int] = {}
        trie = Trie()
        for prompt in prompts:
            trie.add(prompt)
        tips, origins = weights.tensor([path[-1] for path in trie.paths]).unique(return_inverse=True)
        chunk_tokens = CPU_PREFILL_TOKENS.get(weights.model.dtype, 192) if tips.is_cpu else ACCELERATOR_PREFILL_TOKENS
        self.logits = read_trie(weights, self.cache, trie, tips, chunk_tokens)[origins]
        self.visible = torch.zeros(len(prompts), len(trie), dtype=torch.bool, device=tips.device)
        for row, path in zip(self.visible, trie.paths, strict=True):
            row[path] = True

    def extend(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        self.sequences = [(*self.sequences[parent], token) for parent, token in zip(parents, tokens, strict=True)]
        self.guessed, origins = {}, list(parents)
        for row, parent in enumerate(parents):
            origins += [parent] * self._add_guesses(row, self._step_tokens // len(parents) - 1)
        among = torch.eye(len(origins), dtype=torch.bool)
        for (row, _), child in self.guessed.items():
            among[child] |= among[row]
        self.visible = torch.cat([self.visible[origins], among.to(self.visible.device)], dim=1)
        tips, positions = [each[-1] for each in self.sequences], [len(each) - 1 for each in self.sequences]
        self.logits = _forward(self.weights, self.cache, tips, positions, self.visible, torch.arange(len(tips)))

    def _add_guesses(self, row: int, count: int) -> int:
        length = len(self.sequences[row])
        longest = min(length + count, self.weights.packable_length, self.weights.max_length or length + count)
        tokens = guess(self.sequences[row], int(longest) - length)
        for token in tokens:
            self.sequences.append((*self.sequences[row], token))
            self.guessed[row, token] = len(self.sequences) - 1
            row = len(self.sequences) - 1
        return len(tokens)


def read_trie(weights: Weights, cache: Any, trie: Trie, wanted: torch.Tensor, chunk_tokens: int) -> torch.Tensor:
    """Adds to the cache what it lacks of the trie, and gives the logits at the `wanted` places, which ascend."""
    ends, logits = weights.tensor(trie.subtree_ends()), []
    wanted = wanted.to(ends.device)
    for start in range(cache.get_seq_length(), len(trie), chunk_tokens):
        stop = start + chunk_tokens
        here = wanted[(start <= wanted) & (wanted < stop)] - start
        # Branches that ended before this chunk are left out, or the cost would be quadratic in the batch.
        [live] = (ends[:stop] > start).nonzero(as_tuple=True)
        visible = visibility(ends[:stop], start)[:, live]
        logits.append(_forward(weights, cache, trie.tokens[start:stop], trie.depths[start:stop], visible, here, live))
    return torch.cat(logits)


def _forward(
    weights: Weights,
    cache: Any,
    tokens: Sequence[int],
    positions: Sequence[int],
    visible: torch.Tensor,
    wanted: torch.Tensor,
    keys: torch.Tensor | slice = ALL,
) -> torch.Tensor:
    for layer in cache.layers:
        layer.read = keys
    mask, position_ids = weights.additive_mask(visible[None]), weights.tensor([positions])
    return weights.logits(weights.tensor([tokens]), wanted, cache, attention_mask=mask, position_ids=position_ids)
