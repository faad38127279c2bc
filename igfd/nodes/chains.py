"""Draws chains of thought and reads their answers (Eq. 16 and 17)."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from igfd.models.failures import log_loss
from igfd.models.reader import Prompt, Reader, Reply, Request
from igfd.prompts.answers import COMPLETE, end_of_chain, follow_up_prompt, parse_answer, parse_follow_up, says_not_found
from igfd.prompts.calculation import recalculated
from igfd.prompts.plain_text import visible_reply
from igfd.prompts.reading import Reading
from igfd.records import Chain, StepUsage, total_usage

FOLLOW_UP = Request(enough_tokens=32, until=COMPLETE)


class Draws(NamedTuple):
    chains: list[Chain]
    valid: list[Chain]  # those that name an answer, or say that the documents give none

    @property
    def ballots(self) -> list[str | None]:
        return [chain["answer"] for chain in self.valid]


def draw_chains(
    prompts: Sequence[Prompt], question: str, reader: Reader, request: Request, has_votes: bool = False
) -> tuple[list[Draws], StepUsage]:
    groups, usage = ask(reader, prompts, replace(request, until=end_of_chain(prompts)), has_votes)
    replies = [reply for group in groups for reply in group]
    answers = [parse_answer(reply.text, reply.is_finished) for reply in replies]
    silent = [
        index
        for index, reply in enumerate(replies)
        if answers[index] is None and reply.is_finished and visible_reply(reply.text).strip()
    ]
    asked = [follow_up_prompt(question, replies[index].text) for index in silent]
    follow_ups, more = ask(reader, asked, replace(FOLLOW_UP, seed=request.seed), has_votes or any(answers))
    for index, group in zip(silent, follow_ups, strict=True):
        answers[index] = parse_follow_up(group[0].text, group[0].is_finished) if group else None
    rest = iter(answers)
    return [_draws(group, list(islice(rest, len(group)))) for group in groups], total_usage(usage, more)


def answer_from(
    reasoning: str, reading: Reading, reader: Reader, seed: int | None
) -> tuple[list[str | None], StepUsage]:
    """The ballot that the material and this reasoning lead to, or none if the reply is unreadable."""
    prompt = follow_up_prompt(reading["question"], reasoning, reading["main"], reading["instructions"])
    [[reply]], usage = reader.ask([prompt], replace(FOLLOW_UP, seed=seed))
    return _draws([reply], [parse_follow_up(reply.text, reply.is_finished)]).ballots, usage


def ask(
    reader: Reader, prompts: Sequence[Prompt], request: Request, has_votes: bool
) -> tuple[list[list[Reply]], StepUsage]:
    """Once some chain has voted, an error costs only these samples, and is counted and logged."""
    try:
        return reader.ask(prompts, request) if prompts else ([], StepUsage())
    except Exception as error:
        if not has_votes or isinstance(error, CancelledError):
            raise
        log_loss("A request to the reader failed, and the run goes on without it", error, reader.llm)
        return [[] for _ in prompts], StepUsage(failed=len(prompts) * request.n)


def calculated(draws: Draws) -> Draws:
    """The same chains, with each answer that a calculation gave worked out by code."""

    def corrected(chain: Chain) -> Chain:
        result = chain["answer"] and recalculated(chain["answer"], visible_reply(chain["text"]))
        return Chain(text=chain["text"], answer=result, is_calculated=True) if result else chain

    return Draws(list(map(corrected, draws.chains)), list(map(corrected, draws.valid)))


def _draws(replies: list[Reply], answers: list[str | None]) -> Draws:
    found = [None if answer is None or says_not_found(answer) else answer for answer in answers]
    chains = [Chain(text=reply.text, answer=answer) for reply, answer in zip(replies, found, strict=True)]
    return Draws(chains, [chain for chain, answer in zip(chains, answers, strict=True) if answer is not None])
