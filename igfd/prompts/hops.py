"""Asks for a question's hops, in which #1 stands for the first one's answer, and for the answer to one hop."""

import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from igfd.prompts.decomposition import Decomposition
from igfd.prompts.few_shot import few_shot
from igfd.prompts.reading import FROM_MATERIAL, task

REFERENCE = re.compile(r"#([1-9])(?!\d)")

OF_HOPS = Decomposition(
    "Question",
    "Split the question into the steps that lead to its answer, innermost first. Each step is a simple question "
    "about one fact. Write #1 for the answer to step 1, #2 for the answer to step 2, and so on. Keep the "
    "question's words and language, and answer nothing. Reply with the list only.",
    [
        (
            "In which town was the architect of the Selwick Arcade born?",
            ["Who was the architect of the Selwick Arcade?", "In which town was #1 born?"],
        ),
        ("How long is the warranty on the K40 pump?", ["How long is the warranty on the K40 pump?"]),
        (
            "When was the river that runs through the birthplace of Tarn Song's composer first dammed?",
            [
                "Who composed Tarn Song?",
                "Where was #1 born?",
                "Which river runs through #2?",
                "When was #3 first dammed?",
            ],
        ),
        (
            "Which opened first, Tarn Bridge or the Ostley Tunnel?",
            ["When did Tarn Bridge open?", "When did the Ostley Tunnel open?"],
        ),
        (
            "Who led the talks between the owner of Brandt Mills and the country where Lake Orm lies?",
            ["Who owns Brandt Mills?", "In which country is Lake Orm?", "Who led the talks between #1 and #2?"],
        ),
    ],
)

EXAMPLES = [
    (
        "Who owns Brandt Mills?",
        ["Brandt Mills: It was founded by Jens Brandt.", "Norrel Dyes: The firm bought Brandt Mills in 1990."],
        "Norrel Dyes",
    ),
    ("Where was Ilse Varga born?", ["Ilse Varga was a chemist.", "Piers Long was born in Ashby."], "not found"),
]


def hop_prompt(question: str, evidence: Sequence[str]) -> list[BaseMessage]:
    rules = f'{FROM_MATERIAL} Reply with the answer alone, in as few words as possible, or with "not found".'
    examples = ((task("plain", example, material, []), answer) for example, material, answer in EXAMPLES)
    return few_shot(rules, examples, task("plain", question, evidence, []))
