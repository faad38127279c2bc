"""Lets a cancelled async call stop the model work that runs for it in a thread."""

from concurrent.futures import CancelledError
from contextvars import ContextVar
from threading import Event

cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)


def stop_if_cancelled() -> None:
    event = cancelled.get()
    if event is not None and event.is_set():
        raise CancelledError
