"""Makes a follow-up question stand alone."""

from igfd.documents.words import one_line, stems
from igfd.models.reader import Request
from igfd.prompts.rewriting import parse_rewrite, refers_back, rewrite_prompt
from igfd.roles import Models
from igfd.state import State, Update, settings_of, spent

MIN_KNOWN_WORDS = 0.6
MAX_EARLIER_CHARACTERS = 300


def rewrite(state: State, models: Models) -> Update:
    """A rewrite that is cut off or mostly made up is not used. A reference that is left gets the question before it."""
    question, history, reader = state["asked"], state["history"], models.reader
    request = Request(seed=settings_of(state).seed, enough_tokens=64 + 2 * reader.count_tokens([question])[0])
    [[reply]], usage = reader.ask([rewrite_prompt(question, history)], request)
    rewritten = parse_rewrite(reply.text) if reply.is_finished else ""
    written, known = stems(rewritten), stems(" ".join([question, *(text for _, text in history)]))
    if written and len(written & known) >= MIN_KNOWN_WORDS * len(written):
        question = rewritten
    earlier = [text for role, text in history if role == "human"]
    if earlier and refers_back(question) and stems(question) <= stems(state["asked"]):
        question = f"{question} (This follows the question: {one_line(earlier[-1])[:MAX_EARLIER_CHARACTERS]})"
    return {"asked": question, "sub_questions": [question], "history": []} | spent("rewrite", usage)
