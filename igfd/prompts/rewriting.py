"""Asks for a follow-up question in words that need no conversation."""

import re
from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from igfd.documents.words import one_line
from igfd.prompts.few_shot import few_shot, listed
from igfd.prompts.plain_text import quoted, visible_reply

RULES = (
    "Rewrite the last question so that it can be understood without the conversation. Put names in place of "
    'words such as "it", "that" and "she", keep the language, and answer nothing. A question that already stands alone '
    "stays as it is. Reply with the question only."
)
REFERENCE = re.compile(
    r"(?i)^(?:and|what about|how about)\b|\b(?:(?-i:[Ii]t)|its|he|she|they|them|(?:that|this|those)(?=\W*$))\b"
)
DUMMY_SUBJECT = re.compile(r"(?i)\bit (?:take|cost|possible|true|safe|legal|necessary|ok|okay) (?:to|that|for)\b")
MILL = [("human", "Who built Orm Mill?"), ("ai", "Ola Berg")]
PUMP = [("human", "How long is the warranty on the K40 pump?"), ("ai", "It is two years.")]
SETTING = [("human", "How long until the router sleeps?"), ("ai", "The auto_sleep timer is 10 minutes.")]
STEPS = [("human", "How do I lock a cell in a worksheet?"), ("ai", "Select it, and choose Protect Sheet.")]
EXAMPLES = [
    (MILL, "Where was he born?", "Where was Ola Berg born?"),
    (PUMP, "When did Tarn Bridge open?", "When did Tarn Bridge open?"),
    (SETTING, "Can I turn it off?", "Can I turn off the auto_sleep timer of the router?"),
    (STEPS, "And how do I undo that?", "How do I undo locking a cell in a worksheet with Protect Sheet?"),
    (PUMP, "And the K20?", "How long is the warranty on the K20 pump?"),
]


def refers_back(question: str) -> bool:
    return bool(REFERENCE.search(DUMMY_SUBJECT.sub("", question)))


def rewrite_prompt(question: str, history: Sequence[tuple[str, str]]) -> list[BaseMessage]:
    examples = ((_task(follow_up, conversation), rewrite) for conversation, follow_up, rewrite in EXAMPLES)
    return few_shot(RULES, examples, _task(question, history))


def parse_rewrite(reply: str) -> str:
    return one_line(visible_reply(reply).strip().partition("\n")[0])


def _task(question: str, history: Sequence[tuple[str, str]]) -> str:
    turns = listed(f"{'User' if role == 'human' else 'Assistant'}: {one_line(text)}" for role, text in history)
    return f"Conversation:\n{turns}\n\nLast question: {quoted(question)}"
