"""Alters a context by putting other entities in the place of its own, for `decot` and `cfdp`."""

import re
from collections.abc import Iterable, Mapping, Sequence

from langchain_core.messages import BaseMessage

from igfd.documents.words import UNSPACED, one_line
from igfd.models.reader import Reader, Request
from igfd.prompts.decomposition import LIST_ITEM
from igfd.prompts.few_shot import few_shot, listed
from igfd.prompts.plain_text import quoted, visible_reply
from igfd.prompts.reading import Reading
from igfd.records import Entity, StepUsage, total_usage

TOKENS_FOR_A_NAME = 16
LETTER = rf"[^\W{UNSPACED}]"  # of a script in which a word ends at a space
BOUNDARY = rf"(?:(?<!{LETTER})|(?!{LETTER}))"


def entities_of(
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


# The prompts ask for a context's entities, and for others to put in their place (DeCoT's Eq. 8 and 9).
INLINE_SEPARATOR = re.compile(r" - |; | \d\. |, (?!\d{4})")  # Flan-T5 cannot write a line break
GLOSS = re.compile(r"(?: [-–] .*|: .*| \([^()]*\))$")

MOST_FREQUENT = "List the entities that occur most often in the material, the most frequent first."
MOST_RELEVANT = "List the entities of the material that matter most to the question, the most important first."
AS_WRITTEN = (
    "An entity is a name, a place, a date or a term. Write each as the material does. Reply with the list only."
)
EXAMPLES = [
    (
        ["Edith Marrow designed the Selwick Arcade in Dunmore.", "Edith Marrow left Dunmore in 1890."],
        "Where did the architect of the Selwick Arcade live?",
        ["Edith Marrow", "Dunmore", "Selwick Arcade"],
    ),
    (
        ["Norrel Dyes is a firm in Graz.", "In 1990 Norrel Dyes bought Brandt Mills, and Brandt Mills closed."],
        "Who bought Brandt Mills?",
        ["Norrel Dyes", "Brandt Mills"],
    ),
]
REPLACEMENTS = [
    ("Edith Marrow", ["Tomas Lindqvist", "Grace Adeyemi", "Hugo Ferrand"]),
    ("1890", ["1923"]),
    ("Graz", ["Porto", "Tartu"]),
]


def entities_prompt(material: Sequence[str], count: int, question: str | None) -> list[BaseMessage]:
    """With no question, it asks for the most frequent."""

    def task(lines: Sequence[str], asked: str | None, wanted: int) -> str:
        about = f"Question: {quoted(asked)}\n\n" if question and asked else ""
        return f"Material:\n{listed(lines)}\n\n{about}List {wanted} entities."

    examples = ((task(lines, asked, len(names)), listed(names)) for lines, asked, names in EXAMPLES)
    rules = f"{MOST_RELEVANT if question else MOST_FREQUENT} {AS_WRITTEN}"
    return few_shot(rules, examples, task(material, question, count))


def replacements_prompt(entity: str, count: int) -> list[BaseMessage]:
    def task(name: str, wanted: int) -> str:
        return f"Entity: {quoted(name)}\n\nList {wanted} of its type."

    rules = "List other entities of the same type as the given one. Reply with the list only."
    return few_shot(rules, ((task(name, len(new)), listed(new)) for name, new in REPLACEMENTS), task(entity, count))


def parse_names(reply: str, is_finished: bool) -> list[str]:
    text = visible_reply(reply).strip()
    lines = LIST_ITEM.findall(text) or [line for line in text.splitlines() if not line.rstrip().endswith(":")]
    items = lines if "\n" in text else INLINE_SEPARATOR.split("".join(lines))
    names = [one_line(GLOSS.sub("", item)).strip('*"') for item in items]
    return list(dict.fromkeys(filter(None, names if is_finished else names[:-1])))
