"""How replies are drawn. The chat model, a reader's requests and the decoder all share these fields."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

DEFAULT_MAX_TOKENS = 512


@dataclass(frozen=True)
class Sampling:
    n: int = 1
    temperature: float = 0.0
    max_tokens: int | None = None
    seed: int | None = None
    until: str | None = None  # A local model ends its reply with the first match of this regular expression.
    # A local model drops its unfinished samples once a majority have ended with the same match of this one.
    settled_by: str | None = None
    # Context-aware decoding draws from (1 + contrast) * logits - contrast * the logits after `contrast_with`.
    contrast: float = 0.0
    contrast_with: Sequence[Any] = ()  # This prompt is messages for a chat model, and tokens for the decoder.

    def __post_init__(self) -> None:
        for name, least in {"n": 1, "temperature": 0, "max_tokens": 1, "contrast": 0}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise ValueError(f"{name} must be at least {least}, not {value}.")

    @property
    def token_limit(self) -> int:
        return self.max_tokens or DEFAULT_MAX_TOKENS


def sampling_fields(source: Sampling) -> dict[str, Any]:
    """The fields above, without those that a subclass adds."""
    return {field.name: getattr(source, field.name) for field in fields(Sampling)}
