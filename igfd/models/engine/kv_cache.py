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
        self.length = 0
        self.buffers: list[torch.Tensor] = []

    def get_seq_length(self) -> int:
        return self.length

    def resize(self, capacity: int) -> None:
        kept = (buffer[..., : self.length, :] for buffer in self.buffers)
        self.buffers = [torch.nn.functional.pad(each, (0, 0, 0, capacity - self.length)) for each in kept]

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start, stop = self.length, self.length + key_states.shape[-2]
        new = (key_states, value_states)
        self.buffers = self.buffers or [states[..., :0, :] for states in new]
        # With room to spare, since the stock layer copies every key for each new token.
        if stop > self.buffers[0].shape[-2]:
            self.resize(stop + SPARE_TOKENS)
        for buffer, states in zip(self.buffers, new, strict=True):
            buffer[..., start:stop, :] = states
        self.length = stop
        keys, values = (buffer[..., :stop, :] for buffer in self.buffers)
        read = self.read if isinstance(self.read, slice) else self.read.to(keys.device)  # layers may span GPUs
        return keys[..., read, :], values[..., read, :]


class StaticLayer(DynamicLayer):
    """A view of a layer whose shapes never change. It writes to the places in `slots`, and reads every place."""

    def __init__(self, layer: KVCacheLayer, slots: torch.Tensor) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        (self._keys, self._values), self._slots = layer.buffers, slots

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        keys = self._keys.index_copy_(-2, self._slots, key_states)
        return keys, self._values.index_copy_(-2, self._slots, value_states)


def new_cache(config: Any) -> Cache:
    return Cache(layers=[KVCacheLayer() for _ in range(config.num_hidden_layers)])
