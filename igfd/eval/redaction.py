"""Keeps keys out of what a run writes."""

import os
import re

from igfd.models.keys import HIDDEN, SHORT, keys_of

SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
# An address can hold a key anywhere, and a server may move between two parts of one run.
ADDRESS = re.compile(r" ?\bhttps?://[^\s'\"]+")


def without_addresses(text: str) -> str:
    return ADDRESS.sub("", text)


def without_secrets(text: str, llm: object) -> str:
    """Servers quote a rejected key in their error."""
    secrets = [value for name, value in os.environ.items() if SECRET_NAME.search(name)]
    secrets += keys_of(llm)
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        edge = r"\b" if len(secret) < SHORT and secret.isalnum() else ""  # or a placeholder would garble words
        text = re.sub(edge + re.escape(secret) + edge, HIDDEN, text)
    return without_addresses(text)
