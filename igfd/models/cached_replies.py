"""Greedy replies, each asked for once."""

from collections.abc import Sequence

from igfd.cache import Cache
from igfd.models.reader import Prompt, Reader, Request
from igfd.records import StepUsage, total_usage


def cached_replies(
    prompts: Sequence[Prompt], request: Request, reader: Reader, cache: Cache
) -> tuple[list[str], StepUsage]:
    """A reply that was cut off is empty, and no empty one is kept."""
    keys = [tuple(str(message.text) for message in prompt) for prompt in prompts]
    by_key, spent = dict(zip(keys, prompts, strict=True)), [StepUsage(calls=0)]

    def ask(missing: list[tuple[str, ...]]) -> list[str | None]:
        replies, usage = reader.ask([by_key[key] for key in missing], request)
        spent.append(usage)
        return [reply.text if reply.is_finished and reply.text.strip() else None for [reply] in replies]

    texts, hits = cache.fetch(reader.identity, keys, ask)
    return [text or "" for text in texts], total_usage(*spent, StepUsage(cached=hits))
