"""Chooses the precision that a model computes in."""

from typing import Any

import torch

from igfd.models.engine.architectures import PACKABLE
from igfd.models.engine.int8 import best_kernel
from igfd.models.engine.memory import has_memory_for

FLOATS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
DTYPES = (*FLOATS, "int8", "float")  # "float" is whichever of the floats suits the hardware.
NATIVE_BFLOAT16 = ("avx512_bf16", "amx_bf16", "bf16")  # The last is ARM's.
MIN_INT8_PARAMETERS = 1e9  # A smaller model gains little time, and loses more accuracy.


def best_float(device: str) -> str:
    """bfloat16 where the hardware computes it natively. Emulated, it is slower than float32."""
    if device.startswith("cpu"):
        # Apple's processors have the instructions, but torch's build for macOS has no oneDNN to use them.
        is_native = any(map(torch.cpu.get_capabilities().get, NATIVE_BFLOAT16)) and torch.backends.mkldnn.is_available()
        return "bfloat16" if is_native else "float32"
    if device.startswith("mps") or torch.cuda.is_bf16_supported(including_emulation=False):
        return "bfloat16"
    return "float16"


def default_scorer_dtype(device: str) -> str | None:
    """It is small, but it ranks much the same in int8, which saves time and memory where the float would be float32."""
    return "int8" if best_float(device) == "float32" and best_kernel() else None


def chosen_dtype(asked: str | None, shape: Any, device: str, is_quantized: bool) -> str:
    """`shape` is the model with no weights."""
    obstacle = _obstacle_to_int8(shape, device, is_quantized) if asked in (None, "int8") else None
    if asked == "int8" and obstacle:
        raise ValueError(f"dtype='int8' {obstacle}. Leave dtype out to get the best one here.")
    if asked not in (None, "float"):
        return str(asked)
    if asked is None and not obstacle and shape.num_parameters() >= MIN_INT8_PARAMETERS:
        return "int8"
    # Slow is better than killed.
    is_too_large = best_float(device) == "float32" and not has_memory_for(4 * shape.num_parameters())
    return "bfloat16" if is_too_large else best_float(device)


def _obstacle_to_int8(shape: Any, device: str, is_quantized: bool) -> str | None:
    if is_quantized or hasattr(shape.config, "quantization_config"):
        return "cannot be combined with another quantization"
    if not (device.startswith("cpu") and best_kernel()):
        return "needs an x86 CPU with AVX2"
    # Others keep their weights outside linear layers, or read a layer's weights directly.
    plain = sum(each.weight.numel() for each in shape.modules() if type(each) is torch.nn.Linear)
    if shape.config.model_type not in PACKABLE or 2 * plain < shape.num_parameters(exclude_embeddings=True):
        return f"does not suit the architecture {shape.config.model_type}"
    return None
