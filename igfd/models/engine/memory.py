"""What fits in memory, and what did not."""

import psutil
import torch

HEADROOM = 1.3  # for the activations, the KV cache and everything else


def has_memory_for(size: int) -> bool:
    return bool(size * HEADROOM < psutil.virtual_memory().available)


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has an exception class for it.
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(
        words in str(error) for words in ("out of memory", "can't allocate memory", "not enough memory")
    )
