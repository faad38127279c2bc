"""Keeps users' text from acting as part of a prompt."""

import re

from igfd.documents.words import one_line
from igfd.models.control_tokens import SEPARATOR, defuse

# A server applies its own chat template, so the common families' control tokens are known here by shape.
CONTROL_TOKENS = re.compile(r"<[|｜]|</?(s|think|bos|eos|\w+_of_turn)>|<</?SYS>>|\[/?(INST|SYSTEM_PROMPT)\]")
THINKING = "(?:seed:)?(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad)"
THINKING_OPENS = rf"(?i:<{THINKING}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
THINKING_CLOSES = rf"(?i:</{THINKING}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>)"


def quoted(text: str) -> str:
    """A prompt's sections begin at the start of a line, so text with no line break cannot begin one."""
    return defuse(one_line(text), CONTROL_TOKENS)


def visible_reply(reply: str) -> str:
    """What a reply says outside its thinking, whose opening tag may have been in the prompt."""
    return re.split(THINKING_OPENS, re.split(THINKING_CLOSES, reply)[-1])[0].replace(SEPARATOR, "")


def uses_on_its_own(wording: re.Pattern[str], reply: str, material: str) -> bool:
    """Whether a reply has such a wording that it did not copy from the material."""
    return any(match[0].casefold() not in material.casefold() for match in wording.finditer(reply))
