"""Answers the sub-questions that later ones refer to, and fills their answers in."""

from collections.abc import Mapping, Sequence

from igfd.models.cached_replies import cached_replies
from igfd.models.reader import Request
from igfd.nodes.retrieve import with_sub_questions
from igfd.nodes.select import ranking_of
from igfd.prompts.answers import parse_follow_up, says_not_found
from igfd.prompts.hops import REFERENCE, hop_prompt
from igfd.prompts.material import presented
from igfd.roles import Models
from igfd.state import State, Update, settings_of

EVIDENCE_FOR_A_HOP = 4
ANSWER_TOKENS = 24

Answers = Mapping[str, str]  # by sub-question; empty where the documents gave none


class Plan:
    """A question's steps, as far as the answers so far resolve them."""

    def __init__(self, question: str, steps: Sequence[str], answers: Answers) -> None:
        self._answers = answers
        self._resolved: dict[str, str] = {}  # by step number
        self._needed: set[str] = set()
        own_numbers = REFERENCE.findall(question)  # "invoice #2" refers to no step
        for number, step in enumerate(steps, start=1):
            references = {mark for mark in REFERENCE.findall(step) if mark not in own_numbers}
            self._needed |= references
            known = {mark: answers.get(self._resolved.get(mark, "")) for mark in references}
            if all(known.values()):
                self._resolved[str(number)] = _filled(step, known)

    @property
    def resolved(self) -> list[str]:
        return list(self._resolved.values())

    @property
    def awaited(self) -> list[str]:
        """The resolved steps whose answer a later one needs."""
        needed = (step for mark, step in self._resolved.items() if mark in self._needed)
        return [step for step in dict.fromkeys(needed) if step not in self._answers]


def _filled(step: str, answers: Mapping[str, str | None]) -> str:
    return REFERENCE.sub(lambda match: answers.get(match[1]) or match[0], step)


def next_hop(state: State, models: Models) -> Update:
    """Answers each awaited step from its own evidence."""
    awaited = _plan_of(state).awaited
    prompts = [hop_prompt(question, _evidence_for(state, question)) for question in awaited]
    request = Request(seed=settings_of(state).seed, enough_tokens=ANSWER_TOKENS, until=r"\A[^<\n]+\n")
    replies, usage = cached_replies(prompts, request, models.reader, models.cache)
    answers = state["hop_answers"] | dict(zip(awaited, map(_answer_in, replies), strict=True))
    questions = [*state["sub_questions"], *Plan(state["asked"], state["plan"], answers).resolved]
    asking = with_sub_questions(state, models, questions, {"steps": {"next_hop": usage}})
    return asking | {"hop_answers": answers, "hop": state["hop"] + 1}


def awaits_a_hop(state: State) -> bool:
    return state["hop"] < settings_of(state).max_hops and bool(_plan_of(state).awaited)


def _plan_of(state: State) -> Plan:
    return Plan(state["asked"], state["plan"], state["hop_answers"])


def _evidence_for(state: State, question: str) -> list[str]:
    best = ranking_of(state, question)[:EVIDENCE_FOR_A_HOP]
    return [presented(state["sentences"][scored["sentence"]], settings_of(state).titles) for scored in best]


def _answer_in(reply: str) -> str:
    answer = parse_follow_up(reply, is_finished=True) or ""
    return "" if says_not_found(answer) else answer
