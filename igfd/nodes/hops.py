"""Answers the sub-questions that later ones refer to, and fills their answers in."""

from collections.abc import Mapping, Sequence

from igfd.models.cache import Cache
from igfd.models.reader import Reader, Request
from igfd.nodes.asking import cached_replies
from igfd.prompts.answers import parse_follow_up, says_not_found
from igfd.prompts.hops import REFERENCE, hop_prompt
from igfd.records import StepUsage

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


def answer_hops(
    evidence: Mapping[str, Sequence[str]], reader: Reader, cache: Cache, seed: int | None
) -> tuple[Answers, StepUsage]:
    """Each sub-question's answer, from its own evidence."""
    prompts = [hop_prompt(question, material) for question, material in evidence.items()]
    request = Request(seed=seed, enough_tokens=ANSWER_TOKENS, until=r"\A[^<\n]+\n")
    replies, usage = cached_replies(prompts, request, reader, cache)
    answers = (parse_follow_up(reply, is_finished=True) or "" for reply in replies)
    return dict(zip(evidence, ("" if says_not_found(answer) else answer for answer in answers), strict=True)), usage
