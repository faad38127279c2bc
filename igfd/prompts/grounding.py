"""Asks where an answer that is not written in the material came from."""

import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from igfd.prompts.few_shot import few_shot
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
FROM_MEMORY = re.compile(r"\W*(?:from )?memory\b", re.IGNORECASE)


def grounding_prompt(question: str, material: Sequence[str], answer: str, is_strict: bool) -> list[BaseMessage]:
    examples = ((_case(asked, lines, given, warns), verdict) for asked, lines, given, warns, verdict in EXAMPLES)
    return few_shot(RULES, examples, _case(question, material, answer, is_strict))


def says_from_memory(reply: str) -> bool:
    return bool(FROM_MEMORY.match(visible_reply(reply)))


def _case(question: str, material: Sequence[str], answer: str, is_strict: bool) -> str:
    parts = [task("plain", question, material, []), f"Their answer: {quoted(answer)}"]
    return "\n\n".join(parts + [WARNING.format(quoted(answer))] * is_strict)
