"""Dynamic batching: the calls that wait for a busy model go through it as one batch."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from igfd.cancellation import stop_if_cancelled

Item = TypeVar("Item")
Output = TypeVar("Output")
Work = Callable[[Sequence[Item]], Sequence[Output]]


@dataclass(eq=False)
class Call(Generic[Item, Output]):
    kind: Hashable
    items: Sequence[Item]
    outputs: Sequence[Output] | None = None


class Batcher(Generic[Item, Output]):
    """Whichever caller gets the next turn does the work of all that wait, so there is no thread to manage."""

    def __init__(self) -> None:
        self._waiting: list[Call[Item, Output]] = []
        self._is_busy = False
        self._changed = threading.Condition()

    def run(self, kind: Hashable, items: Sequence[Item], work: Work[Item, Output]) -> Sequence[Output]:
        """`work(items)`. Calls of one `kind` must have the same `work`."""
        call = Call[Item, Output](kind, items)
        if calls := self._wait_for_turn(call):
            try:
                _do_together(calls, work)
            finally:
                with self._changed:
                    self._is_busy = False
                    self._changed.notify_all()
        return call.outputs or []

    def _wait_for_turn(self, call: Call[Item, Output]) -> list[Call[Item, Output]]:
        """The calls to do, this one first, or none if another caller has done it."""
        with self._changed:
            self._waiting.append(call)
            try:
                while not self._changed.wait_for(lambda: call.outputs is not None or not self._is_busy, timeout=0.1):
                    stop_if_cancelled()
            finally:
                self._waiting.remove(call)
            if call.outputs is not None:
                return []
            self._is_busy = True
            return [call, *(other for other in self._waiting if other.kind == call.kind and other.outputs is None)]


def _do_together(calls: list[Call[Item, Output]], work: Work[Item, Output]) -> None:
    try:
        outputs = iter(work([item for call in calls for item in call.items]))
    except Exception as error:
        if len(calls) == 1 or isinstance(error, CancelledError):
            raise
        return _do_together(calls[:1], work)  # the fault may be another's, who will meet it in their own turn
    for call in calls:
        call.outputs = list(islice(outputs, len(call.items)))
