"""Asks for the atomic parts of a question or a sentence (Eq. 13 and 14)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import BaseMessage

from igfd.documents.words import one_line
from igfd.prompts.few_shot import few_shot, listed
from igfd.prompts.plain_text import quoted, visible_reply

LIST_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+(\S.*)", re.MULTILINE)


@dataclass(frozen=True)
class Decomposition:
    label: str
    instructions: str
    examples: Sequence[tuple[str, Sequence[str]]]

    def prompt(self, text: str) -> list[BaseMessage]:
        examples = ((f"{self.label}: {whole}", listed(parts)) for whole, parts in self.examples)
        return few_shot(self.instructions, examples, f"{self.label}: {quoted(text)}")


OF_QUESTION = Decomposition(
    "Question",
    "Split the question into the simple questions that must be answered to answer it. Each asks for one fact "
    "and can be read alone. Keep the question's words and language, and answer nothing. A question that is "
    "already simple stays as it is. Reply with the list only.",
    [
        (
            "In which town was the architect of the Selwick Arcade born?",
            [
                "Who was the architect of the Selwick Arcade?",
                "In which town was the architect of the Selwick Arcade born?",
            ],
        ),
        (
            "Which opened first, Tarn Bridge or the Ostley Tunnel?",
            ["When did Tarn Bridge open?", "When did the Ostley Tunnel open?"],
        ),
        ("How long is the warranty on the K40 pump?", ["How long is the warranty on the K40 pump?"]),
    ],
)

OF_SENTENCE = Decomposition(
    "Sentence",
    "Split the sentence into simple sentences that each state one of its facts. Keep its words and language, "
    "and add nothing. A sentence that is already simple stays as it is. Reply with the list only.",
    [
        (
            "Ilse Varga, a Hungarian chemist, founded Norrel Dyes in 1962 and sold it ten years later.",
            [
                "Ilse Varga was a Hungarian chemist.",
                "Ilse Varga founded Norrel Dyes in 1962.",
                "Ilse Varga sold Norrel Dyes ten years later.",
            ],
        ),
        ("The valve must stay closed.", ["The valve must stay closed."]),
        (
            "It has 40 rooms and overlooks Lake Orm.",
            ["It has 40 rooms.", "It overlooks Lake Orm."],
        ),
    ],
)


def parse_parts(reply: str) -> list[str]:
    visible = visible_reply(reply)
    questions = [line for line in visible.splitlines() if line.rstrip().endswith(("?", "？"))]
    return list(dict.fromkeys(map(one_line, LIST_ITEM.findall(visible) or questions)))
