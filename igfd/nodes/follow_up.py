"""Makes a follow-up question stand alone."""

from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from igfd.models.reader import Reader, Request
from igfd.nodes.words import stems
from igfd.prompts.rewriting import parse_rewrite, rewrite_prompt
from igfd.records import StepUsage

RECENT_MESSAGES = 8
MIN_KNOWN_WORDS = 0.6


def standalone_question(
    question: str, history: Sequence[BaseMessage], reader: Reader, seed: int | None
) -> tuple[str, StepUsage]:
    """The reader's rewrite, or the question itself if that is cut off or mostly made up."""
    recent = history[-RECENT_MESSAGES:]
    request = Request(seed=seed, enough_tokens=64 + 2 * reader.count_tokens([question])[0])
    [[reply]], usage = reader.ask([rewrite_prompt(question, recent)], request)
    rewrite = parse_rewrite(reply.text) if reply.is_finished else ""
    written, known = stems(rewrite), stems(" ".join([question, *(message.text for message in recent)]))
    return rewrite if written and len(written & known) >= MIN_KNOWN_WORDS * len(written) else question, usage
