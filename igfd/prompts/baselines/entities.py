"""Asks for a context's entities, and for others to put in their place (DeCoT's Eq. 8 and 9)."""

import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from igfd.prompts.decomposition import LIST_ITEM
from igfd.prompts.few_shot import few_shot, listed
from igfd.prompts.plain_text import one_line, quoted, visible_reply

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
