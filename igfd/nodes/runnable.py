"""Gives a node that is written once both a sync and an async body."""

import asyncio
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langchain_core.runnables.config import run_in_executor, set_config_context
from langgraph.constants import CONFIG_KEY_CHECKPOINTER

from igfd.cancellation import ContextThreadPool, stopped_on_exit
from igfd.documents.packing import packed
from igfd.nodes.caller import called_from
from igfd.state import State, restored

Output = TypeVar("Output")

MAX_UNPACKED_SENTENCES = 100

# The event loop's own pool has a few threads for each core, too few for calls that mostly wait on a server.
# Any bound can deadlock, since a node's retriever may run nodes too. Threads are only made when none is idle.
threads = ContextThreadPool(max_workers=sys.maxsize, thread_name_prefix="igfd")


class Node(Runnable[State, Output]):
    """Calls `function(state, **arguments)`. Unlike a `RunnableLambda`, it adds no run of its own to a trace."""

    def __init__(self, function: Callable[..., Output], **arguments: Any) -> None:
        self._function, self.name = partial(function, **arguments), function.__name__

    def invoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> Output:
        with set_config_context(config := ensure_config(config)) as context:
            output: Any = context.run(self._function, restored(input))
        is_stored = config["configurable"].get(CONFIG_KEY_CHECKPOINTER)
        if is_stored and isinstance(output, dict) and len(output.get("sentences", ())) > MAX_UNPACKED_SENTENCES:
            output["sentences"] = packed(output["sentences"])
        return cast(Output, output)

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **kwargs: Any) -> Output:
        with stopped_on_exit(), called_from(asyncio.get_running_loop()):
            return await run_in_executor(threads, self.invoke, input, config)
