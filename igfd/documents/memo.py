"""Memoizes work on recent documents, so that the next question on them does not repeat it."""

import threading
from collections.abc import Callable, Sized
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import ParamSpec, TypeVar

from cachetools import LRUCache, cached

Arguments = ParamSpec("Arguments")
Sentences = TypeVar("Sentences", bound=Sized)

KEPT_SENTENCES = 200_000  # one input with more is kept alone
KEPT_INPUTS = 32


def memoized(function: Callable[Arguments, Sentences]) -> Callable[Arguments, Sentences]:
    def size(value: Sized) -> float:
        return min(max(len(value), KEPT_SENTENCES / KEPT_INPUTS), KEPT_SENTENCES)

    return cached(LRUCache(KEPT_SENTENCES, size), condition=threading.Condition())(function)


@cache
def code_version() -> str:
    """What converted text and sentences in a cache depend on beside their input: this package's code, and OCR."""
    code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return f"{sha256(code).hexdigest()} {'with' if find_spec('rapidocr') else 'without'} OCR"
