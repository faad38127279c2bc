"""Saves memory on weights. Loaded in its own precision, a file is mapped, and only the pages that are read count."""

import ctypes
import mmap
import platform
import sys

import torch

MADV_PAGEOUT = 21  # Linux's, which the mmap module lacks


def cast_all_but_embeddings(model: torch.nn.Module, embeddings: torch.nn.Embedding, dtype: torch.dtype) -> None:
    """A text looks up few rows of the table, so the table stays in its file and only those rows are cast."""
    table = embeddings.weight.detach()
    del embeddings.weight
    for parameter in model.parameters():
        parameter.data = parameter.data.to(dtype)
    embeddings.register_buffer("weight", table)
    embeddings.register_forward_hook(lambda _module, _inputs, output: output.to(dtype))


def discard(weight: torch.Tensor) -> None:
    """Gives back the pages of a tensor that is no longer used. A mapped file would keep them while any part lives."""
    if hasattr(mmap, "MADV_DONTNEED"):
        _advise(weight, mmap.MADV_DONTNEED)


def page_out(weight: torch.Tensor) -> None:
    """Gives back the pages of a tensor that is still used, each until it is next read."""
    if sys.platform == "linux":
        _advise(weight, MADV_PAGEOUT)


def trim_heap() -> None:
    """glibc keeps what loading has freed, which is hundreds of megabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _advise(weight: torch.Tensor, advice: int) -> None:
    start = -(-weight.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
    length = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if length > 0:
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), advice)
