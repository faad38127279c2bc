"""Asks what misled a reader in a group of similar cases, for CAL."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from langchain_core.messages import BaseMessage

from igfd.prompts.few_shot import few_shot, listed
from igfd.prompts.plain_text import one_line, visible_reply

PATTERN = re.compile(r"[^\n.:]{3,160}\b(?:is|are) not related to\b[^\n.]{3,160}")

RULES = (
    "A reader answered these similar questions, some wrongly, because it took a shortcut. Name the shortcut in one "
    'general sentence of the form "X is not related to Y", with no names in it.'
)


class Case(NamedTuple):
    question: str
    given: str
    right: str


EXAMPLES = [
    (
        [
            Case("Which is longer, Tarn Bridge or Orm Bridge?", "Tarn Bridge", "Tarn Bridge"),
            Case("Who is older, Ilse Varga or Jens Brandt?", "Ilse Varga", "Jens Brandt"),
        ],
        "The order in which the question names two things is not related to the answer.",
    ),
    (
        [
            Case("In which city was Edith Marrow born?", "London", "London"),
            Case("In which city was Norrel Dyes founded?", "Vienna", "Graz"),
        ],
        "How well known a place is is not related to whether it is the answer.",
    ),
]


def shortcut_prompt(cases: Iterable[Case]) -> list[BaseMessage]:
    return few_shot(RULES, ((_task(shown), reply) for shown, reply in EXAMPLES), _task(cases))


def parse_shortcut(reply: str) -> str | None:
    """A copy of the prompt's own words is no finding."""
    match = PATTERN.search(visible_reply(reply))
    pattern = match and one_line(match[0]).strip('-*" ') + "."
    is_ours = any(
        str(pattern).casefold() in text.casefold() for text in ("X is not related to Y.", *(own for _, own in EXAMPLES))
    )
    return None if is_ours else pattern


def _task(cases: Iterable[Case]) -> str:
    return "Cases:\n" + listed(
        f"{case.question} Its answer: {case.given}. Right answer: {case.right}." for case in cases
    )
