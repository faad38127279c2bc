"""Splits questions and sentences into atoms (Eq. 13 and 14)."""

from collections.abc import Sequence

from igfd.models.cache import Cache
from igfd.models.reader import Reader, Request
from igfd.nodes.asking import cached_replies
from igfd.nodes.words import words
from igfd.prompts.decomposition import Decomposition, parse_parts
from igfd.records import StepUsage, total_usage

MAX_PARTS = 12
MIN_SHARED_WORDS = 0.5
TEXTS_PER_CALL = 256  # what an error can cost before it is cached


def decompose(
    texts: Sequence[str], kind: Decomposition, reader: Reader, cache: Cache, seed: int | None
) -> tuple[list[list[str]], StepUsage]:
    atoms: list[list[str]] = []
    usage = StepUsage(calls=0)
    for start in range(0, len(texts), TEXTS_PER_CALL):
        chunk = texts[start : start + TEXTS_PER_CALL]
        request = Request(seed=seed, enough_tokens=64 + 4 * max(reader.count_tokens(chunk)))
        replies, more = cached_replies(list(map(kind.prompt, chunk)), request, reader, cache)
        atoms += map(faithful_parts, chunk, replies)
        usage = total_usage(usage, more)
    return atoms, usage


def faithful_parts(text: str, reply: str) -> list[str]:
    """The reply's parts, or the text itself if they are missing, made up or far from complete."""
    parts = parse_parts(reply)
    given, written = set(words(text)), set(words(" ".join(parts)))
    is_faithful = (
        0 < len(parts) <= MAX_PARTS
        and len(given & written) >= MIN_SHARED_WORDS * max(len(given), len(written))
        and not any(word.isdigit() for word in written - given if len(word) > 1)
    )
    return parts if is_faithful else [text]
