"""Asks for an answer in prose, and takes it apart into statements that can be checked and cited."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sentencex
from langchain_core.messages import BaseMessage

from igfd.documents.words import SURROGATES
from igfd.prompts.few_shot import few_shot
from igfd.prompts.plain_text import uses_on_its_own
from igfd.prompts.reading import FROM_MATERIAL, Reading, task

LINE = re.compile(r"(\s*)(```[\s\S]*?(?:```|\Z)|\S.*)")  # A block of code counts as one.
LIST_MARKER = re.compile(r"(?:[-*•]|\d{1,2}[.)]) +")
# A reader's own marks, or footnote marks that it copied, would pass for citations. Code, argv[1] and [443] stay.
MARK = re.compile(
    r"(```[\s\S]*?```|`[^`\n]*`|(?:(?<=[a-zA-Z_])|= ?)\[[\d, ]{1,80}\])| ?\[[1-9]\d?(?: ?[,;–-] ?\d\d?)*\]"
)
WITHIN_A_NAME = re.compile(r"[.?!]\w", re.ASCII)
CLOSING = re.compile(r"[.!?。！？;；,]?\s*\Z")
SPECULATION = re.compile(r"(?i)\b(?:(?:may|might|could) have \w+ed|possibly|probably|presumably|perhaps)\b")

RULES = (
    f"{FROM_MATERIAL} Write one short paragraph or a list, in the language of the question. Keep the material's own "
    "names, figures and commands, and add nothing to it. Asked for a list, give every item. Asked for a summary, cover "
    'the material from start to end. If the material does not give the answer, reply only "Not found", in English.'
)
EXAMPLES = [
    (
        "¿Cómo puede terminar el alquiler?",
        ["8. Ending: The tenant may leave on two months' notice. The landlord may end it if rent is 30 days late."],
        "El inquilino puede irse con dos meses de aviso. El dueño puede terminarlo si la renta se atrasa 30 días.",
    ),
    ("Why was the K20 withdrawn?", ["The K20 pump weighs 9 kg.", "The K40 was withdrawn in May."], "Not found"),
    (
        "How do I drain the K40 pump?",
        ["Care > Draining:\n1. Unplug the pump.\n2. Turn the red valve until water runs.", "Data: It weighs 12 kg."],
        "1. Unplug the pump.\n2. Turn the red valve until water runs.",
    ),
    (
        "What happens if the filter is blocked?",
        ["Faults: A blocked filter makes the motor overheat. The pump then stops, and the lamp turns red."],
        "A blocked filter makes the motor overheat. The pump then stops, and the lamp turns red.",
    ),
]


class Statement(NamedTuple):
    """A sentence, a list item or a block of code."""

    lead: str  # the white space and the list marker before it
    claim: str

    @property
    def introduces(self) -> bool:
        """Whether it only leads to what follows, as a heading, a lead-in or a bare "Yes." does."""
        is_heading = re.fullmatch(r"#+ .*|\*\*[^*]+\*\*|[^\d]*[:：]\**", self.claim) and self.lead.strip() == ""
        return self.is_verdict or bool(is_heading)

    @property
    def is_verdict(self) -> bool:
        return bool(re.fullmatch(r"(?i)\W*(?:yes|no)?\W*", self.claim))

    def citing(self, indexes: Sequence[int]) -> str:
        marks = "".join(f"[{index + 1}]" for index in indexes)
        if not marks:
            return self.lead + self.claim
        if self.claim.startswith("```"):
            return f"{self.lead}{self.claim}\n{marks}"
        return self.lead + CLOSING.sub(lambda closing: f" {marks}{closing[0]}", self.claim, count=1)


def long_prompt(reading: Reading) -> list[BaseMessage]:
    return few_shot(
        f"{RULES} {reading['instructions']}".strip(),
        ((task("plain", question, material, []), answer) for question, material, answer in EXAMPLES),
        task("plain", reading["question"], reading["supplementary"] + reading["main"], []),
    )


def speculates(claim: str, material: str) -> bool:
    """Whether it adds a guess of its own, as in "…, which may have cut profits". A small reader confirms those."""
    return uses_on_its_own(SPECULATION, claim, material)


def statements(text: str) -> Iterator[Statement]:
    text = MARK.sub(lambda match: match[1] or "", SURROGATES.sub("\ufffd", text))
    for space, line in LINE.findall(text):
        marker = match[0] if (match := LIST_MARKER.match(line)) else ""
        lead, rest, start = space + marker, line[len(marker) :].rstrip(), 0
        boundaries = [] if line.startswith(("```", "|")) else sentencex.get_sentence_boundaries("en", rest)[:-1]
        # The splitter also cuts names such as org.R-project.
        ends = (
            end for each in boundaries if not WITHIN_A_NAME.fullmatch(rest, (end := each["end_index"]) - 1, end + 1)
        )
        for end in [*ends, len(rest)]:
            if claim := rest[start:end].strip():
                yield Statement(lead, claim)
                lead = " " if " " in rest[end - 1 : end + 1] else ""
            start = end
