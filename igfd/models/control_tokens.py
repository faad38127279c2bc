"""Turns control tokens back into text."""

import re

SEPARATOR = "\u200b"  # a space with no width


def defuse(text: str, control_tokens: re.Pattern[str]) -> str:
    """Breaks up each match, so that no tokenizer reads it as one token."""
    return control_tokens.sub(lambda match: match[0][0] + SEPARATOR + match[0][1:], text)
