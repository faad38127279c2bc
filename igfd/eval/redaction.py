"""Keeps keys out of what a run writes."""

import os
import re

from pydantic import SecretStr

SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
SHORT = 8  # a shorter secret is hidden only where it stands alone, or a placeholder would garble words
# An address can hold a key anywhere, and a server may move between two parts of one run.
ADDRESS = re.compile(r" ?\bhttps?://[^\s'\"]+")


def without_addresses(text: str) -> str:
    return ADDRESS.sub("", text)


def without_secrets(text: str, llm: object) -> str:
    """Servers quote a rejected key in their error."""
    secrets = [value for name, value in os.environ.items() if SECRET_NAME.search(name)]
    secrets += (value.get_secret_value() for value in getattr(llm, "__dict__", {}).values() if type(value) is SecretStr)
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        edge = r"\b" if len(secret) < SHORT and secret.isalnum() else ""
        text = re.sub(edge + re.escape(secret) + edge, "[hidden]", text)
    return without_addresses(text)
