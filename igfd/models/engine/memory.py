"""What fits in memory, and what did not."""

import math
from pathlib import Path

import psutil
import torch

HEADROOM = 1.3  # for the activations, the KV cache and everything else
CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def has_memory_for(size: int) -> bool:
    return size * HEADROOM < available_memory()


def available_memory() -> float:
    """psutil reports the host's memory, and a container may have far less."""
    return float(min(psutil.virtual_memory().available, container_limit() - psutil.Process().memory_info().rss))


def container_limit() -> float:
    """The lowest limit on this process's control group and those above it, in cgroup v2 or v1."""
    lines = MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else []
    own = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    groups = {group for path in own for group in (path, *path.parents)}
    files = [
        file for g in groups for file in (CGROUPS / g / "memory.max", CGROUPS / "memory" / g / "memory.limit_in_bytes")
    ]
    limits = (file.read_text().strip() for file in files if file.exists())
    return min((int(limit) for limit in limits if limit.isdigit()), default=math.inf)


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has an exception class for it.
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(
        words in str(error) for words in ("out of memory", "can't allocate memory", "not enough memory")
    )
