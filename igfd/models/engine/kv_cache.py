"""The KV cache of a trie."""

from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicLayer

SPARE_TOKENS = 256


class KVCacheLayer(DynamicLayer):
    """One layer's keys and values, all kept: a sliding layer would drop those that another branch still needs."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.read: slice | torch.Tensor = slice(None)  # those that attention is given
        self._buffers: list[torch.Tensor] = []

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.get_seq_length()
        stop = start + key_states.shape[-2]
        new = (key_states, value_states)
        # With room to spare, since the stock layer copies every key for each new token.
        if not self._buffers or stop > self._buffers[0].shape[-2]:
            old = [buffer[..., :start, :] for buffer in self._buffers] or [states[..., :0, :] for states in new]
            self._buffers = [torch.nn.functional.pad(kept, (0, 0, 0, stop - start + SPARE_TOKENS)) for kept in old]
        for buffer, states in zip(self._buffers, new, strict=True):
            buffer[..., start:stop, :] = states
        keys, values = (buffer[..., :stop, :] for buffer in self._buffers)
        self.keys, self.values, self.is_initialized = keys, values, True
        read = self.read if isinstance(self.read, slice) else self.read.to(keys.device)  # layers may span GPUs
        return keys[..., read, :], values[..., read, :]


def new_cache(config: Any) -> Cache:
    return Cache(layers=[KVCacheLayer() for _ in range(config.num_hidden_layers)])
