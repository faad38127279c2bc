"""A compiled graph that stops when its caller does.

After Ctrl-C, LangGraph's own graph waits for the nodes that run in other threads, and nothing tells them to stop.
So the main thread hands the graph to another thread and only waits, which leaves it free to tell them.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import closing
from contextvars import copy_context
from functools import partial
from threading import Event, current_thread, main_thread
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from igfd.cancellation import stopped_by
from igfd.checkpoints import with_documents_compressed
from igfd.graph.wiring import Builder
from igfd.nodes.caller import WaitingThread, called_from
from igfd.nodes.inputs import without_numpy
from igfd.nodes.runnable import threads
from igfd.state import Input, State, Workings

Output = TypeVar("Output")
Graph = CompiledStateGraph[State, None, Input, Any]


class InterruptibleGraph(Graph):
    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        """`invoke` runs through this too."""
        gone, caller = Event(), _main_thread()
        events: Any = super().stream(self._storable(input, config), config, **options)
        with stopped_by(gone), called_from(caller):
            next_event = partial(copy_context().run, next, events, gone)
        with closing(events):
            try:
                while (event := _interruptibly(next_event, caller, gone)) is not gone:
                    yield event
            finally:
                gone.set()

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(self._storable(input, config), config, **options)

    def _storable(self, input: Any, config: RunnableConfig | None) -> Any:
        """The input is checkpointed before any node can see it."""
        is_stored = self.checkpointer or ensure_config(config)["configurable"].get(CONFIG_KEY_CHECKPOINTER)
        return with_documents_compressed(without_numpy(input)) if is_stored else without_numpy(input)

    def batch(self, inputs: list[Any], *arguments: Any, **options: Any) -> list[Any]:
        # LangChain runs a batch of one in this thread, and so through `stream`.
        with stopped_by(gone := Event()):
            work = partial(super().batch, inputs, *arguments, **options)
            return _interruptibly(work, _main_thread() if len(inputs) > 1 else None, gone)


def compiled(wiring: Builder, checkpointer: Checkpointer, name: str) -> Graph:
    fields = vars(wiring.compile(checkpointer, name=name))
    return InterruptibleGraph(**{key: value for key, value in fields.items() if not key.startswith("_")})


def with_workings(graph: Graph) -> Graph:
    """The same graph, whose result also has the keys of `Workings`."""
    return graph.copy({"output_channels": [*graph.output_channels, *Workings.__annotations__]})


def _main_thread() -> WaitingThread | None:
    return WaitingThread() if current_thread() is main_thread() else None


def _interruptibly(work: Callable[[], Output], caller: WaitingThread | None, gone: Event) -> Output:
    if caller is None:
        return work()
    future = threads.submit(work)
    try:
        return caller.wait_for(future)
    except BaseException:
        gone.set()
        wait([future])
        raise
