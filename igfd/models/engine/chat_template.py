"""Turns a conversation into a local model's tokens."""

import re
from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError

from igfd.models.control_tokens import defuse
from igfd.models.engine.trie import Tokens
from igfd.models.engine.weights import Weights

Turn = tuple[str, str]  # (role, text)


class ChatTemplate:
    def __init__(self, weights: Weights) -> None:
        if not (weights.tokenizer.chat_template or weights.has_encoder):
            raise ValueError(
                f"{weights.name} has no chat template, so it cannot be the reader. "
                "Use an instruction-tuned model, such as HuggingFaceTB/SmolLM2-360M-Instruct."
            )
        self._weights = weights
        special = [token.content for token in weights.tokenizer.added_tokens_decoder.values() if token.special]
        self._control_tokens = re.compile("|".join(map(re.escape, special)) or "(?!)")

    def encode(self, turns: Sequence[Turn]) -> Tokens:
        messages = [{"role": role, "content": defuse(text, self._control_tokens)} for role, text in turns]
        try:
            return self._apply(messages)
        except TemplateError:
            if len(messages) < 2 or messages[0]["role"] != "system":
                raise
            # Some templates, such as Gemma 2's, have no system role.
            system, first, *rest = messages
            return self._apply([first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest])

    def _apply(self, messages: list[dict[str, Any]]) -> Tokens:
        tokenizer = self._weights.tokenizer
        with self._weights.tokenizer_lock:
            if not tokenizer.chat_template:  # Flan-T5 and its like were tuned on examples in plain text
                return tuple(tokenizer("\n\n".join(each["content"] for each in messages), verbose=False).input_ids)
            return tuple(
                tokenizer.apply_chat_template(
                    messages, add_generation_prompt=True, enable_thinking=False, return_dict=False
                )
            )
