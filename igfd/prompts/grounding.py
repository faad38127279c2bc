"""Asks the reader whether the material supports an answer or a claim that is not written in it."""

import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from igfd.prompts.few_shot import few_shot, listed
from igfd.prompts.plain_text import quoted, visible_reply
from igfd.prompts.reading import task

RULES = (
    'Someone gave an answer that is not written in the material. Say where they got it. Reply "material" if they '
    'worked it out from the material by adding, counting, translating or rewording, and "memory" if they used a fact '
    "that the material does not state."
)
# A small reader is lenient without this and strict with it.
WARNING = 'The material does not contain "{}". Is it worked out from the material, or from memory?'
EXAMPLES = [
    (
        "Who painted the Mona Lisa?",
        ["The Mona Lisa hangs in Paris.", "Piers Long painted ships."],
        "Leonardo da Vinci",
        False,
        "memory",
    ),
    (
        "When does the lease end?",
        ["The lease began in May 2021.", "Its term is six years."],
        "May 2027",
        False,
        "material",
    ),
    ("In welchem Land liegt die Mühle?", ["The mill is Danish."], "Dänemark", True, "material"),
    (
        "When was the architect of the Selwick Arcade born?",
        ["The Selwick Arcade was designed by Edith Marrow.", "Piers Long was born in 1840."],
        "1851",
        False,
        "memory",
    ),
    (
        "Which opened first, the Eiffel Tower or Tower Bridge?",
        ["The ferry began in 1906.", "The tunnel was dug first."],
        "Eiffel Tower",
        True,
        "memory",
    ),
]
SOURCE_VERDICT = r"(?i)\A\W*(?:from (?:the )?)?(?:(material)|memory)"

CLAIM_RULES = (
    'Check a claim against the material. Reply "true" if the material says so, in any words or language. Reply "false" '
    "if it says otherwise, or does not say."
)
CLAIM_EXAMPLES = [
    (["Rent is due on the first day of each month."], "You have to pay the rent monthly.", "true"),
    (["The tenant may keep a cat."], "The tenant may sublet the flat.", "false"),
    (["The pump must be unplugged before cleaning."], "Vor der Reinigung muss man den Stecker ziehen.", "true"),
    (["Sales rose 4% in 2020."], "Sales rose 4% because of new shops.", "false"),
]
CLAIM_VERDICT = r"(?i)\A\W*(?:(true)|false)"


def grounding_prompt(question: str, material: Sequence[str], answer: str, is_strict: bool) -> list[BaseMessage]:
    examples = ((_case(asked, lines, given, warns), verdict) for asked, lines, given, warns, verdict in EXAMPLES)
    return few_shot(RULES, examples, _case(question, material, answer, is_strict))


def claim_prompt(material: Sequence[str], claim: str) -> list[BaseMessage]:
    examples = ((_claim(lines, example), verdict) for lines, example, verdict in CLAIM_EXAMPLES)
    return few_shot(CLAIM_RULES, examples, _claim(material, claim))


def verdict_in(reply: str, pattern: str) -> bool | None:
    """Whether the material supports it, or None if the reply does not say."""
    return bool(match[1]) if (match := re.match(pattern, visible_reply(reply))) else None


def _claim(material: Sequence[str], claim: str) -> str:
    return f"Material:\n{listed(material)}\n\nClaim: {quoted(claim)}"


def _case(question: str, material: Sequence[str], answer: str, is_strict: bool) -> str:
    parts = [task("plain", question, material, []), f"Their answer: {quoted(answer)}"]
    return "\n\n".join(parts + [WARNING.format(quoted(answer))] * is_strict)
