"""Finds out when Ollama cuts a prompt to fit its window, which it does without an error."""

from copy import copy
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatGeneration

from igfd.models.failures import log_loss
from igfd.models.reader import Prompt, comes_from, usage_of

# It loads the model, queues requests and may read a prompt on a CPU, all before it sends a byte.
OLLAMA_TIMEOUT_SECONDS = 600
FINGERPRINT = "fp_ollama"  # Its OpenAI-compatible API marks each reply with this.
NO_TRUNCATION = {"truncate": False, "shift": False}


def is_chat_ollama(llm: BaseChatModel) -> bool:
    return comes_from(llm, "langchain_ollama")


def is_from_ollama(choice: ChatGeneration) -> bool:
    return choice.message.response_metadata.get("system_fingerprint") == FINGERPRINT


def without_truncation(llm: Any) -> Any:
    """A copy of a `ChatOllama` that asks for an error in place of a cut. Its client has no argument for that."""
    send, llm = llm._client._request, llm.model_copy()

    def request(*arguments: Any, **options: Any) -> Any:
        return send(*arguments, **options | ({"json": options["json"] | NO_TRUNCATION} if "json" in options else {}))

    llm._client = copy(llm._client)
    llm._client._request = request
    return llm


def loaded_window(llm: Any) -> int | None:
    """The window that the model runs with. It depends on the server's memory, so only a loaded model has one."""
    try:
        if is_chat_ollama(llm):
            name, loaded = llm.model, llm._client.ps()
        else:
            client = llm.root_client.with_options(max_retries=0)
            name, loaded = llm.model_name, client.get(str(client.base_url.join("../api/ps")), cast_to=object)
        windows = {model["name"].lower(): model.get("context_length") for model in loaded["models"]}
    except Exception as error:
        log_loss("Ollama did not tell its window, so a small cut in a prompt may go unnoticed", error, llm)
        return None
    window: int | None = windows.get(name.lower()) or windows.get(f"{name.lower()}:latest")
    return window


def raise_if_truncated(prompt: Prompt, choice: ChatGeneration, window: int | None) -> None:
    """The OpenAI-compatible API and older servers cannot be told not to cut, but their counts give a cut away."""
    usage = usage_of([[choice]])
    read, written = usage["input_tokens"], usage["output_tokens"]
    words = sum(len(message.text.split()) for message in prompt)  # A word is at least one token.
    if 0 < read < words or (window and (read >= window or read + written > window + 1)):
        raise ContextOverflowError(
            f"Ollama kept only part of it, and read {read:,} tokens. Raise num_ctx or OLLAMA_CONTEXT_LENGTH."
        )
