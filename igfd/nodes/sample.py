"""Draws chains of thought and reads their answers (Eq. 16 and 17)."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import replace

from igfd.models.reader import Prompt, Reader, Reply, Request
from igfd.prompts.answers import COMPLETE, follow_up_prompt, parse_answer, parse_follow_up, says_not_found
from igfd.prompts.long_answers import long_prompt, parse_long_answer, settled_answer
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
        follow_ups, more = _ask(reader, prompts, replace(FOLLOW_UP, seed=request.seed), has_votes or any(answers))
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


def draw_long_answer(reading: Reading, reader: Reader, request: Request, write: Callable[[str], object]) -> Drawn:
    """`write` is given the answer in pieces, each once its citations are checked."""
    count, written = len(reading["main"]), ""

    def write_up_to(text: str) -> None:
        nonlocal written
        if not written.startswith(text):
            # It starts again only when a late closing tag shows that the reply began with thinking.
            write(text.removeprefix(written) if text.startswith(written) else f"\n\n{text}")
            written = text

    request = replace(
        request, enough_tokens=LONG_ANSWER_TOKENS, on_text=lambda text: write_up_to(settled_answer(text, count))
    )
    [[reply]], usage = reader.ask([long_prompt(reading)], request)
    answer = parse_long_answer(reply.text, reply.is_finished, count)
    [chain], ballots, _ = _drawn([reply], [answer], usage)
    write_up_to(chain["answer"] or "")
    # The chain is shown to users too, so it holds no false citation either.
    chain["text"] = parse_long_answer(reply.text, True, count) or ""
    return [chain], ballots, usage


def _drawn(replies: list[Reply], answers: list[str | None], usage: StepUsage) -> Drawn:
    found = [None if answer is None or says_not_found(answer) else answer for answer in answers]
    chains = [Chain(text=reply.text, answer=answer) for reply, answer in zip(replies, found, strict=True)]
    return (
        chains,
        [ballot for ballot, answer in zip(found, answers, strict=True) if answer is not None],
        usage,
    )
