"""What a provider's error means, and the log of the errors that a run survives."""

import logging
import re
from collections.abc import Collection

from langchain_core.exceptions import ContextOverflowError, ModelInvalidRequestError

from igfd.models.secrets import without_secrets

# These are the words of vLLM, SGLang, llama.cpp, Ollama and TGI.
OVERFLOW = re.compile(r"context (length|size|window)|maximum model length|`inputs` (tokens \+|must have less)")
# OpenAI answers this to a request above the account's tokens a minute, so waiting would not help.
ABOVE_RATE_LIMIT = "Request too large"
# llama-server answers this when the requests that run together have filled the KV cache that they share.
CACHE_IS_FULL = "Context size has been exceeded"
NAMED_FIELDS = {"temperature": "temperature", "seed": "seed", "reasoning_effort": "effort|thinking"}
# No two servers name these alike, so they are the suspects when an error names no field.
SUSPECTS = ("n", "extra_body", "stream_usage", "reasoning_effort")

logger = logging.getLogger("igfd")


def log_loss(what: str, cause: BaseException | str, llm: object) -> None:
    described = cause if isinstance(cause, str) else f"{type(cause).__name__}: {cause}"
    # The quotes escape any control characters that a server sent.
    logger.warning("%s: %r", what, without_secrets(described, llm))


def is_overflow(error: Exception) -> bool:
    status = _status(error)
    return (
        isinstance(error, ContextOverflowError)
        or is_cache_full(error)
        or status == 413
        or (status == 429 and ABOVE_RATE_LIMIT in str(error))
        or (status in (400, 422) and bool(OVERFLOW.search(_complaint(error))))
    )


def is_cache_full(error: Exception) -> bool:
    return CACHE_IS_FULL in _complaint(error)


def rejected_field(error: Exception, sent: Collection[str]) -> str | None:
    complaint = getattr(error, "param", None) or _complaint(error)
    culprits = [name for name, words in NAMED_FIELDS.items() if re.search(words, complaint)]
    # OpenAI's Responses client raises a TypeError for an argument that it lacks.
    if isinstance(error, ModelInvalidRequestError | TypeError) or _status(error) in (400, 422):
        culprits += SUSPECTS
    elif not isinstance(error, ValueError):  # `ChatAnthropic` raises one before it sends anything.
        return None
    return next((name for name in culprits if name in sent), None)


def _status(error: Exception) -> int | None:
    return getattr(error, "status_code", None) or getattr(getattr(error, "response", None), "status_code", None)


def _complaint(error: Exception) -> str:
    """The message without its echo of the request, which could hold any words."""
    return re.split(r"""['"]input['"]:""", str(error))[0]
