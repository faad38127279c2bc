"""Linear layers that compute in int8 on an x86 CPU, with one copy of the weights at a byte each.

Weights have a scale for each output channel, and activations one for each token, so a token's result does not
depend on the rest of its batch. A few channels of a language model's activations are far larger than the others, and
would leave those no precision. Both sides are therefore rotated by a Hadamard matrix first, which spreads the large
values out and does not change the product.
"""

import math
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import torch

from igfd.models.engine.mapped_weights import cast_all_but_embeddings, discard, page_out, trim_heap

Kernel = Callable[[torch.Tensor], torch.Tensor]  # It multiplies rows of values within ±127 by the weights.

ROTATED_CHANNELS = 64
MAX_ACTIVATION, ZERO_POINT = 127, 128
MAX_WEIGHT = 63  # AVX2 adds pairs of products in 16 bits, which larger weights would overflow.
ROWS_AT_ONCE = 512  # while weights are converted, so that they stay in the processor's cache
MAX_THREADS = 8  # that convert layers, each of which holds one in memory


def onednn_kernel(weights: torch.Tensor, scales: torch.Tensor) -> Kernel:
    packed, zeros = torch.ops.onednn.qlinear_prepack(weights, None), torch.zeros(len(scales), dtype=torch.long)

    def multiply(rows: torch.Tensor) -> torch.Tensor:
        unsigned = rows.add_(ZERO_POINT + 0.5).to(torch.uint8)
        output: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, ZERO_POINT, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return output

    return multiply


def fbgemm_kernel(weights: torch.Tensor, scales: torch.Tensor) -> Kernel:
    zeros = torch.zeros(len(scales), dtype=torch.long)
    quantized = torch._make_per_channel_quantized_tensor(weights, scales.double(), zeros, 0)
    packed = torch.ops.quantized.linear_prepack(quantized, None)
    return lambda rows: torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(rows, 1.0, ZERO_POINT, packed)


class Int8Linear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear, kernel: Callable[..., Kernel]) -> None:
        super().__init__()
        self.in_features, self.out_features, self.bias = layer.in_features, layer.out_features, layer.bias
        weights, scales = torch.empty(layer.weight.shape, dtype=torch.int8), torch.empty(layer.out_features)
        for start in range(0, layer.out_features, ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            rows, its_scales = _scaled(layer.weight.detach()[part].float(), MAX_WEIGHT)
            weights[part], scales[part] = rows.round_(), its_scales[:, 0]
        self._multiply = kernel(weights, scales)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not input.numel():
            return input.new_empty(*input.shape[:-1], self.out_features)
        rows, scales = _scaled(input.reshape(-1, self.in_features), MAX_ACTIVATION)
        output: torch.Tensor = self._multiply(rows).mul_(scales).to(input.dtype).unflatten(0, input.shape[:-1])
        return output if self.bias is None else output.add_(self.bias)


def _scaled(rows: torch.Tensor, limit: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The rows, rotated and stretched to ±limit, and what to multiply each by to undo the stretch."""
    size = math.gcd(rows.shape[1], ROTATED_CHANNELS)
    rotated = (rows.reshape(-1, size) @ _hadamard(size, rows.dtype)).view(rows.shape).float()
    largest = torch.maximum(rotated.amax(1, keepdim=True), -rotated.amin(1, keepdim=True))  # abs would copy them all
    scales = largest.clamp_(min=1e-20) / limit
    return rotated.div_(scales), scales


@cache
def _hadamard(size: int, dtype: torch.dtype) -> torch.Tensor:
    signs = [[(-1) ** (row & column).bit_count() for column in range(size)] for row in range(size)]
    with torch.inference_mode(False):
        return (torch.tensor(signs) / math.sqrt(size)).to(dtype)


def has_vnni() -> bool:
    """Whether the processor has instructions for int8 products. Without them oneDNN is slower than FBGEMM."""
    return any(map(torch.cpu.get_capabilities().get, ("avx512_vnni", "avx_vnni", "amx_int8")))


@cache
def best_kernel() -> Callable[..., Kernel] | None:
    """The operators are private, so each is tried first. One that is missing or wrong then costs only speed."""
    if not torch.cpu.get_capabilities().get("avx2"):
        return None
    layer: Any = torch.nn.utils.skip_init(torch.nn.Linear, 128, 32, bias=False)
    layer.weight.data = torch.arange(32 * 128).sin().view(32, 128)
    for kernel in (onednn_kernel, fbgemm_kernel) if has_vnni() else (fbgemm_kernel, onednn_kernel):
        try:
            with _quietly(), torch.inference_mode():
                exact, rounded = layer(layer.weight), Int8Linear(layer, kernel)(layer.weight)
        except (AttributeError, RuntimeError, TypeError):
            continue
        if (exact - rounded).norm() < 0.05 * exact.norm():
            return kernel
    return None


def to_int8(model: Any, dtype: torch.dtype) -> None:
    """Converts a model in place, a layer at a time. All but its linear layers then compute in `dtype`."""
    kernel, table = best_kernel(), model.get_input_embeddings().weight
    assert kernel

    def convert(name: str) -> None:
        layer = model.get_submodule(name)
        model.set_submodule(name, Int8Linear(layer, kernel))
        (page_out if layer.weight.data_ptr() == table.data_ptr() else discard)(layer.weight)

    # A kernel packs a layer on one core. The last layer is the largest, so it goes first.
    names = [name for name, layer in model.named_modules() if type(layer) is torch.nn.Linear][::-1]
    with _quietly(), ThreadPoolExecutor(min(torch.get_num_threads(), MAX_THREADS)) as threads:
        list(threads.map(convert, names))
    cast_all_but_embeddings(model, model.get_input_embeddings(), dtype)
    trim_heap()


def _quietly() -> Any:
    """torch warns that the quantized tensors which FBGEMM takes are deprecated, and no user can act on that."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)
