"""Splits questions and sentences into atoms (Eq. 13 and 14)."""

from collections.abc import Sequence

from igfd.models.cache import Cache
from igfd.models.reader import Reader, Request
from igfd.nodes.words import words
from igfd.prompts.decomposition import Decomposition, parse_parts
from igfd.records import StepUsage, total_usage

MAX_PARTS = 12
MIN_SHARED_WORDS = 0.5
TEXTS_PER_CALL = 256  # what an error can cost before it is cached


def decompose(
    texts: Sequence[str], kind: Decomposition, reader: Reader, cache: Cache, seed: int | None
) -> tuple[list[list[str]], StepUsage]:
    spent: list[StepUsage] = []

    def ask(missing: list[str]) -> list[list[str] | None]:
        enough = 64 + 4 * max(reader.count_tokens(missing))
        replies, usage = reader.ask([kind.prompt(text) for text in missing], Request(seed=seed, enough_tokens=enough))
        spent.append(usage)
        return [
            faithful_parts(text, reply.text) if reply.is_finished else None
            for text, [reply] in zip(missing, replies, strict=True)
        ]

    maker = [reader.identity, [message.text for message in kind.prompt("")]]
    atoms: list[list[str]] = []
    for start in range(0, len(texts), TEXTS_PER_CALL):
        chunk = texts[start : start + TEXTS_PER_CALL]
        outputs, hits = cache.fetch(maker, chunk, ask)
        atoms += (parts or [text] for text, parts in zip(chunk, outputs, strict=True))
        spent.append(StepUsage(cached=hits))
    return atoms, total_usage(StepUsage(calls=0), *spent)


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
