"""Keeps keys out of errors, traces and run folders. Servers quote a key that they reject."""

import os
import re
from collections.abc import Iterable

from pydantic import SecretStr

SHORT = 8  # A shorter key may be a placeholder, such as "none", which is also part of ordinary words.
SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# An address can hold a key anywhere, and a server may move between two parts of one run.
ADDRESS = re.compile(r" ?\bhttps?://[^\s'\"]+")


def keys_of(llm: object) -> list[str]:
    return [value.get_secret_value() for value in getattr(llm, "__dict__", {}).values() if type(value) is SecretStr]


def hide_keys(error: BaseException | None, keys: Iterable[str]) -> None:
    """Changes the error and its causes in place, so that it keeps its type and its traceback."""
    secrets = [key for key in keys if len(key.strip()) >= SHORT]

    def cleaned(value: object) -> object:
        text = _redacted(str(value), secrets)
        return value if text == str(value) else text

    while error:
        error.args = tuple(map(cleaned, error.args))
        for name in {"message", "body"} & vars(error).keys():
            setattr(error, name, cleaned(getattr(error, name)))
        error = error.__cause__ or error.__context__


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
