"""Which models give exact results on a trie."""

import math
from typing import Any

CPU_ATTENTION = "sdpa_igfd_cpu"

# A layer that mixes tokens other than through masked attention (convolution, recurrence, ALiBi) is wrong on a
# trie and raises nothing. So an architecture is packed only once it is listed, and the tests check each one.
PACKABLE = frozenset(
    {
        "cohere",
        "gemma",
        "gemma2",
        "gemma3_text",
        "gpt2",
        "gpt_neox",
        "granite",
        "granitemoe",
        "llama",
        "mistral",
        "mixtral",
        "olmo2",
        "olmo3",
        "phi",
        "phi3",
        "qwen2",
        "qwen2_moe",
        "qwen3",
        "qwen3_moe",
        "smollm3",
    }
)


def packable_length(config: Any) -> float:
    """The longest sequence that this model computes exactly on a trie."""
    if config.model_type not in PACKABLE or config._attn_implementation not in ("sdpa", "eager", CPU_ATTENTION):
        return 0
    layer_types = getattr(config, "layer_types", None)
    is_sliding = layer_types is None or "sliding_attention" in layer_types
    window = getattr(config, "sliding_window", None) if is_sliding else None
    # Past its original length, LongRoPE rescales every position in the batch.
    rope = getattr(config, "rope_parameters", None) or {}
    unscaled = rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else None
    return min(window or math.inf, unscaled or math.inf)
