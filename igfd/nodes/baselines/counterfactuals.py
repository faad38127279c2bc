"""Alters a context by putting other entities in the place of its own."""

import re
from collections.abc import Iterable, Mapping

from igfd.models.reader import Reader, Request
from igfd.nodes.words import UNSPACED
from igfd.prompts.baselines.entities import entities_prompt, parse_names, replacements_prompt
from igfd.prompts.reading import Reading
from igfd.records import Entity, StepUsage, total_usage

TOKENS_FOR_A_NAME = 16
LETTER = rf"[^\W{UNSPACED}]"  # of a script in which a word ends at a space
BOUNDARY = rf"(?:(?<!{LETTER})|(?!{LETTER}))"


def find_entities(
    reading: Reading, count: int, replacements: int, reader: Reader, seed: int | None, *, by_relevance: bool = False
) -> tuple[list[Entity], StepUsage]:
    """In the reader's order, less those that are not in the text or that got no replacement."""
    if not (count and replacements):
        return [], StepUsage(calls=0)
    prompt = entities_prompt(reading["main"], count, reading["question"] if by_relevance else None)
    [[reply]], usage = reader.ask([prompt], Request(seed=seed, enough_tokens=TOKENS_FOR_A_NAME * count))
    text = "\n".join(reading["main"])
    found = (
        _mentions([name]).search(text) or _mentions([name], re.IGNORECASE).search(text)
        for name in parse_names(reply.text, reply.is_finished)
    )
    names = list(dict.fromkeys(mention[0] for mention in found if mention))[:count]
    if not names:
        return [], usage
    prompts = [replacements_prompt(name, replacements) for name in names]
    replies, more = reader.ask(prompts, Request(seed=seed, enough_tokens=TOKENS_FOR_A_NAME * replacements))
    entities = []
    for name, [reply] in zip(names, replies, strict=True):
        others = [other for other in parse_names(reply.text, reply.is_finished) if other.casefold() != name.casefold()]
        entities += [Entity(entity=name, replacements=others[:replacements])] if others else []
    return entities, total_usage(usage, more)


def altered(reading: Reading, replacements: Mapping[str, str]) -> Reading:
    """All at once, so that one replacement is never replaced by another. The question stays as it is."""
    mentions, changed = _mentions(replacements), reading.copy()
    changed["main"] = [mentions.sub(lambda match: replacements[match[0]], line) for line in reading["main"]]
    return changed


def _mentions(names: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(f"{BOUNDARY}(?:{choices}){BOUNDARY}", flags)
