"""Tokenises pairs the same way for every scorer."""

from collections.abc import Sequence
from typing import Any

from igfd.scorers.base import Pair

Encoded = tuple[tuple[int, ...], tuple[int, ...]]  # (context, continuation)


def encode(pairs: Sequence[Pair], tokenizer: Any) -> list[Encoded]:
    for pair in pairs:
        if not (isinstance(pair, tuple | list) and [isinstance(text, str) for text in pair] == [True] * 2):
            raise TypeError(f"A pair must be two strings, (context, continuation), not {pair!r:.80}.")
    contexts = _tokens([context for context, _ in pairs], tokenizer, add_special_tokens=True)
    continuations = _tokens([continuation for _, continuation in pairs], tokenizer, add_special_tokens=False)
    # With no context at all, the first token is predicted from the mark between two texts.
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    return [(context or (start,), continuation) for context, continuation in zip(contexts, continuations, strict=True)]


def _tokens(texts: list[str], tokenizer: Any, add_special_tokens: bool) -> list[tuple[int, ...]]:
    distinct = list(dict.fromkeys(texts))
    if not distinct:
        return []
    ids = tokenizer(distinct, add_special_tokens=add_special_tokens, split_special_tokens=True, verbose=False).input_ids
    tokens = dict(zip(distinct, map(tuple, ids), strict=True))
    return [tokens[text] for text in texts]
