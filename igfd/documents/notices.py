"""Tells the user what a reader left out of a file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("notices", default=None)


def notify(message: str) -> None:
    """A warning, unless the caller collects them."""
    if (notices := _collected.get()) is None:
        warnings.warn(message, stacklevel=3)
    else:
        notices.append(message)


@contextmanager
def collected_notices() -> Iterator[list[str]]:
    """Unlike `warnings.catch_warnings`, this is safe while other threads run."""
    token = _collected.set(notices := list[str]())
    try:
        yield notices
    finally:
        _collected.reset(token)
