"""Draws chains of thought and reads their answers (Eq. 16 and 17)."""

from concurrent.futures import CancelledError
from dataclasses import replace

from igfd.models.reader import Prompt, Reader, Reply, Request
from igfd.prompts.answers import COMPLETE, follow_up_prompt, parse_answer, parse_follow_up, says_not_found
from igfd.prompts.long_answers import long_prompt, parse_long_answer
from igfd.prompts.plain_text import visible_reply
from igfd.prompts.reading import Reading, reading_prompt
from igfd.records import Chain, StepUsage, total_usage

# The chains, and a ballot from each that is valid. A ballot of None is "not in the documents".
Drawn = tuple[list[Chain], list[str | None], StepUsage]

LONG_ANSWER_TOKENS = 768
FOLLOW_UP = Request(enough_tokens=32, until=COMPLETE)


def draw_chains(reading: Reading, reader: Reader, request: Request, has_votes: bool) -> Drawn:
    replies, usage = _ask(reader, [reading_prompt(reading)], replace(request, until=COMPLETE), has_votes)
    answers = [parse_answer(reply.text, reply.is_finished) for reply in replies]
    silent = [
        index
        for index, reply in enumerate(replies)
        if answers[index] is None and reply.is_finished and visible_reply(reply.text).strip()
    ]
    if silent:
        prompts = [follow_up_prompt(reading["question"], replies[index].text) for index in silent]
        follow_ups, more = _ask(reader, prompts, FOLLOW_UP, has_votes or any(answers))
        usage = total_usage(usage, more)
        for index, reply in zip(silent, follow_ups, strict=False):
            answers[index] = parse_follow_up(reply.text, reply.is_finished)
    return _drawn(replies, answers, usage)


def _ask(reader: Reader, prompts: list[Prompt], request: Request, has_votes: bool) -> tuple[list[Reply], StepUsage]:
    """Once some chain has voted, an error costs only these samples, and is counted."""
    try:
        replies, usage = reader.ask(prompts, request)
    except Exception as error:
        if not has_votes or isinstance(error, CancelledError):
            raise
        return [], StepUsage(failed=len(prompts) * request.n)
    return [reply for each in replies for reply in each], usage


def draw_long_answer(reading: Reading, reader: Reader, max_tokens: int | None) -> Drawn:
    request = Request(max_tokens=max_tokens, enough_tokens=LONG_ANSWER_TOKENS)
    [[reply]], usage = reader.ask([long_prompt(reading)], request)
    return _drawn([reply], [parse_long_answer(reply.text, reply.is_finished, len(reading["main"]))], usage)


def _drawn(replies: list[Reply], answers: list[str | None], usage: StepUsage) -> Drawn:
    found = [None if answer is None or says_not_found(answer) else answer for answer in answers]
    chains = [Chain(text=reply.text, answer=answer) for reply, answer in zip(replies, found, strict=True)]
    return (
        chains,
        [ballot for ballot, answer in zip(found, answers, strict=True) if answer is not None],
        usage,
    )
