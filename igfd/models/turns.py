"""Lets requests run together until a server shows that it has room for only one."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition

from igfd.cancellation import stop_if_cancelled


class Turns:
    def __init__(self) -> None:
        self.one_at_a_time = False
        self._running, self._changed = 0, Condition()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._changed:
            while self.one_at_a_time and self._running:
                self._changed.wait(0.1)
                stop_if_cancelled()
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify()
