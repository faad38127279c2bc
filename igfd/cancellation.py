"""Lets a caller that gives up stop the work that runs for it in other threads, since a thread cannot be killed."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from threading import Event
from typing import Any, TypeVar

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


def stop_if_cancelled() -> None:
    if any(gone.is_set() for gone in _callers_gone.get()):
        raise CancelledError


def awaited(future: Future[Output]) -> Output:
    while wait([future], timeout=0.1).not_done and not future.cancelled():
        stop_if_cancelled()
    return future.result()


class ContextThreadPool(ThreadPoolExecutor):
    """Runs work with the submitter's context, which holds its trace and the events that stop it."""

    def submit(self, fn: Callable[..., Output], /, *args: Any, **kwargs: Any) -> Future[Output]:
        return super().submit(copy_context().run, fn, *args, **kwargs)


@contextmanager
def stoppable_threads(count: int, joined: bool = False) -> Iterator[ContextThreadPool]:
    """On leaving the block, work that has not begun is dropped, and the rest stops at its next check.

    With `joined`, the block waits for that.
    """
    pool = ContextThreadPool(count)
    try:
        with stopped_on_exit():
            yield pool
    finally:
        pool.shutdown(wait=joined, cancel_futures=True)


def in_threads(work: Callable[[Item], Output], items: Iterable[Item], count: int) -> list[Output]:
    with stoppable_threads(count) as pool:
        return list(map(awaited, [pool.submit(work, item) for item in items]))
