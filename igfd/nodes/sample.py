"""Draws chains of thought and reads their answers (Eq. 16 and 17)."""

from dataclasses import replace

from igfd.models.reader import Reader, Request
from igfd.prompts.answers import COMPLETE, follow_up_prompt, parse_answer, parse_follow_up, says_not_found
from igfd.prompts.plain_text import visible_reply
from igfd.prompts.reading import Reading, reading_prompt
from igfd.records import Chain, StepUsage, total_usage

FOLLOW_UP = Request(enough_tokens=32, until=COMPLETE)


def draw_chains(reading: Reading, reader: Reader, request: Request) -> tuple[list[Chain], list[str | None], StepUsage]:
    """The chains, and a ballot from each that is valid. A ballot of None is "not in the documents"."""
    [replies], usage = reader.ask([reading_prompt(reading)], replace(request, until=COMPLETE))
    answers = [parse_answer(reply.text, reply.is_finished) for reply in replies]
    silent = [
        index
        for index, reply in enumerate(replies)
        if answers[index] is None and reply.is_finished and visible_reply(reply.text).strip()
    ]
    if silent:
        prompts = [follow_up_prompt(reading["question"], replies[index].text) for index in silent]
        follow_ups, more = reader.ask(prompts, FOLLOW_UP)
        usage = total_usage(usage, more)
        for index, [reply] in zip(silent, follow_ups, strict=True):
            answers[index] = parse_follow_up(reply.text, reply.is_finished)
    found = [None if answer is None or says_not_found(answer) else answer for answer in answers]
    chains = [Chain(text=reply.text, answer=answer) for reply, answer in zip(replies, found, strict=True)]
    return (
        chains,
        [ballot for ballot, answer in zip(found, answers, strict=True) if answer is not None],
        usage,
    )
