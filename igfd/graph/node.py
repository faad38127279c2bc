"""Gives a step that is written once both a sync and an async body."""

import asyncio
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langchain_core.runnables.config import ContextThreadPoolExecutor, run_in_executor, set_config_context
from langgraph.constants import TAG_NOSTREAM

from igfd.graph.state import State
from igfd.models.cancellation import awaited, stopped_on_exit

Output = TypeVar("Output")

# The event loop's own pool has a few threads for each core, too few for calls that mostly wait on a server.
# Any bound can deadlock, since a step's retriever may run steps too. Threads are only made when none is idle.
_threads = ContextThreadPoolExecutor(max_workers=sys.maxsize, thread_name_prefix="igfd")
_callers_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("callers_loop", default=None)


class Node(Runnable[State, Output]):
    """Unlike a `RunnableLambda`, it adds no run of its own to a trace."""

    def __init__(self, step: Callable[[State], Output]) -> None:
        self._step, self.name = step, step.__name__

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> Output:
        return self._run(input, config, None)

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> Output:
        with stopped_on_exit():
            return await run_in_executor(_threads, self._run, input, config, asyncio.get_running_loop())

    def _run(self, state: State, config: RunnableConfig | None, loop: asyncio.AbstractEventLoop | None) -> Output:
        with set_config_context(ensure_config(config)) as context:
            context.run(_callers_loop.set, loop)
            return context.run(self._step, state)


def batch_as_called(runnable: Runnable[str, Output], inputs: list[str]) -> list[Output]:
    """From a step, on the loop of an async caller: a retriever's client may be async only, and bound to that loop."""
    unstreamed = RunnableConfig(tags=[TAG_NOSTREAM])  # it may call a model, whose tokens are no answer
    if not (loop := _callers_loop.get()):
        return runnable.batch(inputs, unstreamed)
    future = asyncio.run_coroutine_threadsafe(runnable.abatch(inputs, unstreamed), loop)
    try:
        return awaited(future)
    finally:
        future.cancel()
