"""Lets a caller that gives up stop the work that runs for it in other threads, since a thread cannot be killed."""

import signal
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, current_thread, main_thread
from typing import TypeVar

Output = TypeVar("Output")

_callers_gone: ContextVar[tuple[Event, ...]] = ContextVar("callers_gone", default=())


@contextmanager
def stopped_on_exit() -> Iterator[Event]:
    """Work that is begun in this block, with a copy of its context, stops once the block is left."""
    token = _callers_gone.set((*_callers_gone.get(), gone := Event()))
    try:
        yield gone
    finally:
        gone.set()
        _callers_gone.reset(token)


@contextmanager
def stopped_by_ctrl_c() -> Iterator[None]:
    """For a block that waits for its threads before it lets an error out. As in asyncio, others' handlers stay."""
    if current_thread() is not main_thread() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    with stopped_on_exit() as gone:

        def interrupt(*_: object) -> None:
            gone.set()
            raise KeyboardInterrupt

        signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def stop_if_cancelled() -> None:
    if any(gone.is_set() for gone in _callers_gone.get()):
        raise CancelledError


def awaited(future: Future[Output]) -> Output:
    while wait([future], timeout=0.1).not_done and not future.cancelled():
        stop_if_cancelled()
    return future.result()
