"""Puts a request in terms of a chat model's fields. A model is given only those that it has."""

from typing import Any

from langchain_core.language_models import BaseChatModel

from igfd.models.reader import Request, comes_from, has_field

LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "num_predict")
THINKING_TOKENS = 2048  # Some models cannot be told not to think, and their thoughts count towards the limit.
# `transformers serve` ignores n, and the temperature too unless it is told to sample.
DO_SAMPLE = {"generation_config": '{"do_sample": true}'}


def takes_temperature(llm: BaseChatModel) -> bool:
    # Gemini 3 may loop below its default temperature, so its integration sets none.
    if comes_from(llm, "langchain_google_genai") and getattr(llm, "temperature", None) is None:
        return False
    return (llm.profile or {}).get("temperature", True)


def token_limit(llm: BaseChatModel, request: Request) -> int | None:
    """The user's limit, or one for an inner call if the model's own is higher."""
    if request.max_tokens or not request.is_inner:
        return request.max_tokens
    own = (getattr(llm, name, None) for name in LIMIT_FIELDS)
    return min([request.local_limit + THINKING_TOKENS, *(limit for limit in own if limit and limit > 0)])


def least_thinking(llm: BaseChatModel, is_ollama: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"thinking": None} if comes_from(llm, "langchain_anthropic") else {}
    if is_ollama:
        return {"reasoning_effort": "none"} if has_field(llm, "reasoning_effort") else {"reasoning": False}
    if not (levels := (llm.profile or {}).get("reasoning_effort_levels")):
        return fields
    if isinstance(reasoning := getattr(llm, "reasoning", None), dict):  # as OpenAI's Responses API takes it
        return {"reasoning": reasoning | {"effort": levels[0]}}
    return fields | {"reasoning_effort": levels[0], "thinking_budget": None}


def extra_body(
    llm: BaseChatModel, request: Request, limit: int | None, do_sample: bool, is_ollama: bool
) -> dict[str, Any] | None:
    """The model's own extra body with what self-hosted servers need beyond OpenAI's API, if they need anything."""
    own = getattr(llm, "extra_body", None) or {}
    extra: dict[str, Any] = dict(DO_SAMPLE) if do_sample else {}
    is_served = request.is_inner and not llm.profile  # The hosted providers' models have a profile.
    if limit and (is_served or is_ollama):
        extra["max_tokens"] = limit  # Ollama ignores max_completion_tokens.
    extra |= own
    if is_served:
        extra["chat_template_kwargs"] = own.get("chat_template_kwargs", {}) | {"enable_thinking": False}
    return extra if extra != own and has_field(llm, "extra_body") else None
