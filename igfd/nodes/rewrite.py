"""Makes a follow-up question stand alone."""

from igfd.documents.words import stems
from igfd.models.reader import Request
from igfd.prompts.rewriting import parse_rewrite, rewrite_prompt
from igfd.roles import Models
from igfd.state import State, Update, settings_of, spent

MIN_KNOWN_WORDS = 0.6


def rewrite(state: State, models: Models) -> Update:
    """The question stays as it is if the reader's rewrite is cut off or mostly made up."""
    question, history, reader = state["asked"], state["history"], models.reader
    request = Request(seed=settings_of(state).seed, enough_tokens=64 + 2 * reader.count_tokens([question])[0])
    [[reply]], usage = reader.ask([rewrite_prompt(question, history)], request)
    rewritten = parse_rewrite(reply.text) if reply.is_finished else ""
    written, known = stems(rewritten), stems(" ".join([question, *(text for _, text in history)]))
    if written and len(written & known) >= MIN_KNOWN_WORDS * len(written):
        question = rewritten
    return {"asked": question, "sub_questions": [question], "history": []} | spent("rewrite", usage)
