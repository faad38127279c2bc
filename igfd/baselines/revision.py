"""Asks for a better chain than a draft, for `post-edit` and `causal-prompting`."""

from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from igfd.prompts.few_shot import few_shot
from igfd.prompts.plain_text import quoted, visible_reply
from igfd.prompts.reading import FORM, FROM_MATERIAL, IF_ABSENT, Reading, task
from igfd.records import Demonstration

RULES = (
    "A draft of the reasoning comes with it, and may be wrong. Keep what the material supports, and correct the rest."
)


DEMONSTRATIONS = (
    Demonstration(
        question="In which town was the architect of the Selwick Arcade born?",
        material=(
            "The Selwick Arcade was built to a design by Edith Marrow.",
            "Piers Long, the architect of Selwick Hall, was born in Ashby.",
            "Edith Marrow was born in Culver.",
        ),
        wrong="The architect was Piers Long, who was born in Ashby.\nAnswer: Ashby",
        corrected="The architect of the Selwick Arcade was Edith Marrow. She was born in Culver.\nAnswer: Culver",
    ),
    Demonstration(
        question="Which opened first, the Ostley Tunnel or Tarn Bridge?",
        material=("Work on the Ostley Tunnel began in 1899, and it opened in 1911.", "Tarn Bridge opened in 1906."),
        wrong="The tunnel dates from 1899 and the bridge from 1906.\nAnswer: the Ostley Tunnel",
        corrected="The Ostley Tunnel opened in 1911. Tarn Bridge opened in 1906, so earlier.\nAnswer: Tarn Bridge",
    ),
    Demonstration(
        question="Where is the owner of Brandt Mills based?",
        material=("Brandt Mills is a flour maker in Odense.", "Norrel Dyes, a firm in Graz, owns Brandt Mills."),
        wrong="Brandt Mills is in Odense.\nAnswer: Odense",
        corrected="Brandt Mills is owned by Norrel Dyes. Norrel Dyes is based in Graz.\nAnswer: Graz",
    ),
    Demonstration(
        question="Are Ilse Varga and Jens Brandt of the same nationality?",
        material=("Ilse Varga is a Hungarian chemist who works in Denmark.", "Jens Brandt is a Danish miller."),
        wrong="Both of them live in Denmark.\nAnswer: yes",
        corrected="Ilse Varga is Hungarian. Jens Brandt is Danish. The nationalities differ.\nAnswer: no",
    ),
)


def revision_prompt(reading: Reading, draft: str, demonstrations: Sequence[Demonstration]) -> list[BaseMessage]:
    rules = " ".join([FROM_MATERIAL, RULES, FORM, IF_ABSENT, reading["instructions"]]).strip()
    examples = (
        (_task(shown.question, shown.material, shown.wrong), "\n".join(map(quoted, shown.corrected.splitlines())))
        for shown in demonstrations
    )
    return few_shot(rules, examples, _task(reading["question"], reading["main"], draft))


def answer_hint(answer: str) -> str:
    return f'The answer to the last question is "{quoted(answer)}". State the facts that lead to it.'


def _task(question: str, material: Sequence[str], draft: str) -> str:
    return f"{task('plain', question, material, [])}\n\nDraft: {quoted(visible_reply(draft))}"
