"""Decides what form of answer a message needs. Patterns know common English wordings, and the reader the rest."""

import re
from typing import Literal

from langchain_core.messages import BaseMessage

from igfd.prompts.few_shot import few_shot
from igfd.prompts.plain_text import quoted, visible_reply

Form = Literal["phrase", "prose", "overview", "small_talk"]

OPENING = r"(?:^|[.?!,] )(?:(?:and|so|please|briefly|(?:can|could) you) )*"
DOCUMENT = r"(?:this|these|the|my) (?:whole )?(?:doc|document|file|paper|report|meeting|contract|article|book)s?"
WHOLE = rf"(?:it|this|these|{DOCUMENT})"
GREETING = r"(?:thanks|thank you|cheers|hello|hi|ok|okay|great|good|bye|goodbye|a lot|very much|how are you)"
PATTERNS: dict[Form, str] = {
    "small_talk": rf"^(?:{GREETING}\W*)+$",
    "overview": rf"^(?:please )?(?:summari[sz]e(?: {WHOLE})?|what(?:'s| is| are) {WHOLE} about"
    rf"|(?:explain|describe|tell me about) {DOCUMENT})\W*$",
    "prose": OPENING + r"(?:explain|describe|compare|discuss|tell me about|why"
    r"|(?:list|outline|contrast) (?:the|all|each|every|any|some|its|their|our|my)"
    r"|how (?:to|(?:do|can|should) (?:i|we|you|one))|how (?:does|do) .{1,80} (?:work|differ|compare)"
    r"|what(?:'s| is| are) (?:all|the (?:(?:main|key|major) )?"
    r"(?:differences?(?!.*\d)|steps|ways|pros|advantages|risks|reasons)))\b",
    "phrase": r"^(?:(?:in|on|at|by|to|for|from) )?(?:who|whom|whose|when|where|which"
    r"|how (?:many|much|long|old|often|far)"
    r"|what (?:year|date|time|percent\w*))\b"
    r"|^(?:is|are|were|do(?! an? )|does|did|has|have|may|must|shall|should)\s"
    # "Was" also opens a German question.
    r"|^(?:(?:can|could|will|would) (?!you\b|.*(?:summar|overview|explain))|was (?:there|the|it|he|she)\b)",
}
MAX_SMALL_TALK_CHARACTERS = 40

RULES = (
    'Say what kind of reply a message about some documents needs, in one word. "fact": a name, a number, a date, a '
    'short phrase, or yes or no. "explanation": reasons, steps, a comparison or a list. "summary": an overview of a '
    'whole document. "chat": a greeting or thanks, which asks nothing.'
)
EXAMPLES = [
    ("What is the notice period?", "fact"),
    ("What happens if the pump overheats?", "explanation"),
    ("Worum geht es in diesem Bericht?", "summary"),
    ("Merci beaucoup !", "chat"),
    ("¿Cuántos hoteles tiene la empresa?", "fact"),
    ("Как настроить принтер?", "explanation"),
    ("What was the change in sales from 2019 to 2020?", "fact"),
    ("Summarize the clause on liability.", "explanation"),
    ("Give me the main points.", "summary"),
]
VERDICTS: dict[str, Form] = {"explanation": "prose", "summary": "overview", "chat": "small_talk"}


def evident_form(question: str) -> Form | None:
    return next((form for form, pattern in PATTERNS.items() if re.search(pattern, question, re.IGNORECASE)), None)


def form_prompt(question: str) -> list[BaseMessage]:
    return few_shot(RULES, ((_task(example), verdict) for example, verdict in EXAMPLES), _task(question))


def parse_form(reply: str, question: str) -> Form:
    word = re.match(r"\W*(\w*)", visible_reply(reply).lower())
    form = VERDICTS.get(word[1] if word else "", "phrase")
    # A real question that was taken for small talk would get no answer at all.
    is_long = len(re.sub(rf"(?i)^{GREETING}\W+", "", question)) > MAX_SMALL_TALK_CHARACTERS
    may_ask = is_long or re.search("[?？؟]", question)
    return "phrase" if form == "small_talk" and may_ask else form


def _task(question: str) -> str:
    return f"Message: {quoted(question)}\nKind of reply:"
