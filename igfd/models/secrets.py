"""Keeps keys out of errors, traces and run folders. Servers quote a key that they reject."""

import os
import re
from collections.abc import Iterable

from pydantic import SecretStr

SHORT = 8  # A shorter key may be a placeholder, such as "none", which is also part of ordinary words.
SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
KEY_HEADER = re.compile(r"authorization$|api-?key$", re.IGNORECASE)
MESSAGE_ATTRIBUTES = {"message", "body", "server_message", "error", "details"}
# An address can hold a key anywhere, and a server may move between two parts of one run.
ADDRESS = re.compile(r" ?\bhttps?://[^\s'\"]+")


def keys_of(llm: object) -> list[str]:
    fields = getattr(llm, "__dict__", {})
    keys = [value.get_secret_value() for value in fields.values() if type(value) is SecretStr]
    # `ChatHuggingFace` keeps its key in the endpoint that it wraps, as a plain string.
    token = getattr(fields.get("llm"), "huggingfacehub_api_token", None)
    return [*keys, token] if token else keys


def hide_keys(error: BaseException | None, keys: Iterable[str]) -> None:
    """Changes the error and its causes in place, so that it keeps its type and its traceback."""
    errors = []
    while error and error not in errors:
        errors.append(error)
        error = error.__cause__ or error.__context__
    sent = (key for each in errors for key in _keys_in_request(each))
    secrets = [key for key in (*keys, *sent) if len(key.strip()) >= SHORT]

    def cleaned(value: object) -> object:
        text = _redacted(str(value), secrets)
        return value if text == str(value) else text

    for each in errors:
        each.args = tuple(map(cleaned, each.args))
        for name in MESSAGE_ATTRIBUTES & vars(each).keys():
            setattr(each, name, cleaned(getattr(each, name)))


def _keys_in_request(error: BaseException) -> list[str]:
    """A client may take its key from a file, the environment or a header, where the chat model never holds it."""
    request = vars(error).get("request") or vars(error).get("_request")
    headers = getattr(request, "headers", {})
    return [value.rpartition(" ")[2] for name, value in headers.items() if KEY_HEADER.search(name)]


def without_addresses(text: str) -> str:
    return ADDRESS.sub("", text)


def without_secrets(text: str, llm: object) -> str:
    """The text as it may be written to a file: with no address, and no key of the model or the environment."""
    secrets = [value for name, value in os.environ.items() if SECRET_NAME.search(name)]
    return without_addresses(_redacted(text, secrets + keys_of(llm)))


def _redacted(text: str, secrets: Iterable[str]) -> str:
    # A key that was read with its line ending is quoted with that ending escaped.
    for secret in sorted(filter(None, map(str.strip, secrets)), key=len, reverse=True):
        edge = r"\b" if len(secret) < SHORT and secret.isalnum() else ""
        text = re.sub(edge + re.escape(secret) + edge, "[hidden]", text)
    return text
