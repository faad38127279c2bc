"""Lets a caller that gives up stop the work that runs for it in other threads, since a thread cannot be killed."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from threading import Event, current_thread, main_thread
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

_callers_gone: ContextVar[tuple[Event, ...]] = ContextVar("callers_gone", default=())


@contextmanager
def stopped_by(gone: Event) -> Iterator[None]:
    """Work that is begun in this block, with a copy of its context, stops once the event is set."""
    token = _callers_gone.set((*_callers_gone.get(), gone))
    try:
        yield
    finally:
        _callers_gone.reset(token)


@contextmanager
def stopped_on_exit() -> Iterator[None]:
    with stopped_by(gone := Event()):
        try:
            yield
        finally:
            gone.set()


@contextmanager
def stopped_by_ctrl_c(gone: Event) -> Iterator[None]:
    """For a block that waits for its threads before it lets an error out. As in asyncio, others' handlers stay."""

    def interrupt(*_: object) -> None:
        gone.set()
        raise KeyboardInterrupt

    with stopped_by(gone), ExitStack() as undo:
        if current_thread() is main_thread() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        yield


def stop_if_cancelled() -> None:
    if any(gone.is_set() for gone in _callers_gone.get()):
        raise CancelledError


def timeout_seconds() -> float:
    """After which a request to a server is given up."""
    return float(os.environ.get("IGFD_TIMEOUT") or 120)


def awaited(future: Future[Output]) -> Output:
    while wait([future], timeout=0.1).not_done and not future.cancelled():
        stop_if_cancelled()
    return future.result()


def in_threads(work: Callable[[Item], Output], items: Iterable[Item], count: int) -> list[Output]:
    """After an error or a cancellation it begins no more, and does not wait for those that are running."""
    pool = ThreadPoolExecutor(count)
    try:
        return list(map(awaited, [pool.submit(copy_context().run, work, item) for item in items]))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
