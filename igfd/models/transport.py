"""Gives a provider's HTTP requests a time-out, and stops its retries once the caller has gone.

No two clients take these options alike, but nearly all of them send through httpx, so one request hook serves them all.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, cast

from igfd.cancellation import stop_if_cancelled

TIMEOUT_SECONDS = 120
# These lead from a chat model, through its provider's client, to the httpx client.
CLIENT_ATTRIBUTES = ("root_client", "_client", "client", "_api_client", "_httpx_client")

_timeout: ContextVar[float | None] = ContextVar("timeout", default=None)


@contextmanager
def guarded(owner: object, default_timeout: float = TIMEOUT_SECONDS) -> Iterator[None]:
    """Guards the requests that a chat model or a client sends in this block. Its other requests are left alone."""
    if _before_request not in (hooks := _request_hooks(owner)):
        hooks.append(_before_request)
    token = _timeout.set(float(os.environ.get("IGFD_TIMEOUT") or default_timeout))
    try:
        yield
    except Exception:
        stop_if_cancelled()  # Some clients report the hook's error as a failed connection.
        raise
    finally:
        _timeout.reset(token)


def _before_request(request: Any) -> None:
    if seconds := _timeout.get():
        stop_if_cancelled()
        limits = request.extensions.get("timeout", {})
        request.extensions["timeout"] = {phase: seconds if own is None else own for phase, own in limits.items()}


def _request_hooks(owner: object) -> list[object]:
    for _ in CLIENT_ATTRIBUTES:
        owner = next(filter(None, (getattr(owner, name, None) for name in CLIENT_ATTRIBUTES)), None)
        if isinstance(hooks := getattr(owner, "event_hooks", None), dict):
            return cast(list[object], hooks["request"])
    return []
