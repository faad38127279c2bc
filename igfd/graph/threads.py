"""Gives a node that is written once both a sync and an async body."""

from collections.abc import Callable
from threading import Event
from typing import Any

from langchain_core.runnables import RunnableLambda
from langchain_core.runnables.config import ContextThreadPoolExecutor, run_in_executor

from igfd.graph.state import State
from igfd.models.cancellation import cancelled

# The event loop's own pool has a few threads for each core, too few for calls that mostly wait on a server.
_threads = ContextThreadPoolExecutor(max_workers=128, thread_name_prefix="igfd")


def node(step: Callable[[State], dict[str, Any]]) -> RunnableLambda[State, dict[str, Any]]:
    async def in_a_thread(state: State) -> dict[str, Any]:
        token = cancelled.set(event := Event())
        try:
            return await run_in_executor(_threads, step, state)
        finally:
            event.set()  # a thread cannot be killed, so the step checks this between model calls
            cancelled.reset(token)

    return RunnableLambda(step, in_a_thread)
