"""Attention over a trie's cached keys, as two plain matrix products.

On a CPU, torch's fused kernel copies and lays out every key again for each query head and each step, which after a
long prompt takes longer than the rest of the model.
"""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from igfd.models.engine.architectures import CPU_ATTENTION, packable_length

MAX_SCORES = 2**21  # at once, so that they stay in the processor's cache


def attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    scaling: float | None = None,
    **kwargs: Any,
) -> tuple[torch.Tensor, None]:
    (rows, heads, queries, width), (_, key_heads, keys, _) = query.shape, key.shape
    if attention_mask is None or not attention_mask.is_floating_point() or rows > 1 or keys == queries:
        return sdpa_attention_forward(module, query, key, value, attention_mask, scaling=scaling, **kwargs)
    # The query heads that share a key head are the rows of one product.
    groups = (query[0] * (scaling or width**-0.5)).unflatten(0, (key_heads, -1))
    step = max(MAX_SCORES * key_heads // (heads * keys), 1)
    output = query.new_empty(1, queries, heads, value.shape[-1])
    for head, group in enumerate(groups):
        its_keys, its_values = key[0, head].T, value[0, head]
        for start in range(0, queries, step):
            part = slice(start, start + step)
            weights = (group[:, part].contiguous() @ its_keys).add_(attention_mask[0, 0, part]).softmax(-1)
            output[0, part].unflatten(1, (key_heads, -1))[:, head] = (weights @ its_values).transpose(0, 1)
    return output, None


def speed_up_attention(model: Any) -> None:
    is_suited = all(weight.is_cpu for weight in model.parameters()) and model.dtype != torch.float16
    if is_suited and model.config._attn_implementation == "sdpa" and packable_length(model.config):
        AttentionInterface.register(CPU_ATTENTION, attend)
        AttentionMaskInterface.register(CPU_ATTENTION, sdpa_mask)
        model.set_attn_implementation(CPU_ATTENTION)
