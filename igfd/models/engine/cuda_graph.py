"""A decoding step as a CUDA graph. A GPU runs a step's kernels several times faster than Python can launch them."""

import threading
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import torch
from transformers.cache_utils import Cache

from igfd.cancellation import stop_if_cancelled
from igfd.models.engine.kv_cache import StaticLayer
from igfd.models.engine.weights import Weights

ROW_BLOCK = 16
KEY_BLOCK = 1024  # A graph has room for one to two such blocks of new keys, and is then captured again.

_capturing = threading.Lock()  # torch allows one capture at a time in a process.


class CapturedStep:
    """Pads each step to fixed shapes. A padding row sees only the first key, and no other row sees it."""

    def __init__(self, weights: Weights, cache: Any, tokens: int) -> None:
        self._layers, device = cache.layers, weights.model.device
        rows = -(-max(tokens, weights.step_tokens) // ROW_BLOCK) * ROW_BLOCK
        capacity = ((cache.get_seq_length() + rows) // KEY_BLOCK + 2) * KEY_BLOCK
        for layer in self._layers:
            layer.resize(capacity)
        self._inputs = torch.zeros(3, rows, dtype=torch.long, device=device)  # tokens, positions and slots
        self._visible = torch.zeros(rows, capacity, dtype=torch.bool, device=device)
        static = Cache(layers=[StaticLayer(layer, self._inputs[2]) for layer in self._layers])
        wanted = torch.arange(rows, device=device)
        self._forward = partial(_forward, weights, static, self._inputs, self._visible, wanted)
        self._replay: Callable[[], torch.Tensor] | None = None

    def has_room_for(self, tokens: int) -> bool:
        rows, capacity = self._visible.shape
        return bool(tokens <= rows and self._layers[0].length + rows <= capacity)

    def __call__(self, tokens: Sequence[int], positions: Sequence[int], visible: torch.Tensor) -> torch.Tensor:
        """The logits, which hold until the next call."""
        stop_if_cancelled()
        (count, keys), start, rows = visible.shape, self._layers[0].length, len(self._visible)
        padding = [0] * (rows - count)
        self._inputs.copy_(torch.tensor([[*tokens, *padding], [*positions, *padding], range(start, start + rows)]))
        self._visible.zero_()[:count, :keys] = visible
        self._visible[count:, 0] = True
        self._replay = self._replay or captured(self._forward, visible.device)
        for layer in self._layers:
            layer.length = keys
        return self._replay()[:count]


def _forward(
    weights: Weights, cache: Cache, inputs: torch.Tensor, visible: torch.Tensor, wanted: torch.Tensor
) -> torch.Tensor:
    mask = weights.additive_mask(visible[None])
    return weights.logits(inputs[:1], wanted, cache, attention_mask=mask, position_ids=inputs[1:2])


def captured(work: Callable[[], torch.Tensor], device: torch.device) -> Callable[[], torch.Tensor]:
    graph, stream = torch.cuda.CUDAGraph(), _side_stream(device)
    with _capturing:
        stream.wait_stream(torch.cuda.current_stream(device))
        with torch.cuda.stream(stream):
            work()  # The libraries set themselves up in a first run, which they cannot do in a capture.
            graph.capture_begin(capture_error_mode="thread_local")  # Other threads may go on using the GPU.
            try:
                output = work()
            finally:
                graph.capture_end()
        torch.cuda.current_stream(device).wait_stream(stream)

    def replay() -> torch.Tensor:
        graph.replay()
        return output

    return replay


@cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    """The default stream cannot be captured, and cuBLAS keeps a workspace for each stream that it has seen."""
    return torch.cuda.Stream(device)
