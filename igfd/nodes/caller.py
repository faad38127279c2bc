"""Runs the user's retriever where the graph was called, since its client may be bound to that thread or event loop."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.constants import TAG_NOSTREAM

from igfd.cancellation import awaited

Output = TypeVar("Output")


class WaitingThread:
    """The caller's thread, which takes calls from a graph while it waits for that graph."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def wait_for(self, future: Future[Output]) -> Output:
        future.add_done_callback(lambda _: self._calls.put(lambda: None))
        while not future.done():
            with suppress(Empty):  # On Windows, Ctrl-C does not interrupt a wait that has no time-out.
                self._calls.get(timeout=0.1)()
        return future.result()

    def submit(self, work: Callable[[], Output]) -> Future[Output]:
        future: Future[Output] = Future()

        def call() -> None:
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

        self._calls.put(partial(copy_context().run, call))
        return future


Caller = asyncio.AbstractEventLoop | WaitingThread | None
_caller: ContextVar[Caller] = ContextVar("caller", default=None)


@contextmanager
def called_from(caller: Caller) -> Iterator[None]:
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


def batch_as_called(runnable: Runnable[str, Output], inputs: list[str]) -> list[Output]:
    unstreamed = RunnableConfig(tags=[TAG_NOSTREAM])  # It may call a model, whose tokens are no answer.
    if (caller := _caller.get()) is None:
        return runnable.batch(inputs, unstreamed)
    with called_from(None):  # The retriever may run a graph of its own, which has another caller.
        if isinstance(caller, WaitingThread):
            future = caller.submit(partial(runnable.batch, inputs, unstreamed))
        else:
            future = asyncio.run_coroutine_threadsafe(runnable.abatch(inputs, unstreamed), caller)
    try:
        return awaited(future)
    finally:
        future.cancel()
