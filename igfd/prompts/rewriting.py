"""Asks for a follow-up question in words that need no conversation."""

from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from igfd.documents.words import one_line
from igfd.prompts.few_shot import few_shot, listed
from igfd.prompts.plain_text import quoted, visible_reply

RULES = (
    "Rewrite the last question so that it can be understood without the conversation. Put names in place of "
    'words such as "it" and "she", keep the language, and answer nothing. A question that already stands alone '
    "stays as it is. Reply with the question only."
)
MILL = [("human", "Who built Orm Mill?"), ("ai", "Ola Berg")]
PUMP = [("human", "How long is the warranty on the K40 pump?"), ("ai", "It is two years.")]
EXAMPLES = [
    (MILL, "Where was he born?", "Where was Ola Berg born?"),
    (PUMP, "When did Tarn Bridge open?", "When did Tarn Bridge open?"),
    (PUMP, "And the K20?", "How long is the warranty on the K20 pump?"),
]


def rewrite_prompt(question: str, history: Sequence[tuple[str, str]]) -> list[BaseMessage]:
    examples = ((_task(follow_up, conversation), rewrite) for conversation, follow_up, rewrite in EXAMPLES)
    return few_shot(RULES, examples, _task(question, history))


def parse_rewrite(reply: str) -> str:
    return one_line(visible_reply(reply).strip().partition("\n")[0])


def _task(question: str, history: Sequence[tuple[str, str]]) -> str:
    turns = listed(f"{'User' if role == 'human' else 'Assistant'}: {one_line(text)}" for role, text in history)
    return f"Conversation:\n{turns}\n\nLast question: {quoted(question)}"
