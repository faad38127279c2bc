"""A compiled graph that stops when its caller does. LangGraph's own would wait for the steps in other threads."""

from collections.abc import Iterator
from contextlib import closing
from threading import Event
from typing import Any

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from igfd.graph.state import Input, State
from igfd.graph.wiring import Builder
from igfd.models.cancellation import stopped_by_ctrl_c

Graph = CompiledStateGraph[State, None, Input, Any]


class InterruptibleGraph(Graph):
    def stream(self, *arguments: Any, **options: Any) -> Iterator[Any]:
        """`invoke` runs through this too."""
        gone = Event()
        events: Any = super().stream(*arguments, **options)
        with closing(events):
            try:
                while True:
                    with stopped_by_ctrl_c(gone):  # not across the yield, where the context is the caller's
                        event = next(events, gone)
                    if event is gone:
                        return
                    yield event
            finally:
                gone.set()

    def batch(self, *arguments: Any, **options: Any) -> list[Any]:
        with stopped_by_ctrl_c(Event()):
            return super().batch(*arguments, **options)


def compiled(wiring: Builder, checkpointer: Checkpointer, name: str) -> Graph:
    graph = wiring.compile(checkpointer, name=name)
    graph.__class__ = InterruptibleGraph
    return graph
