"""Reads the answer at the end of a chain, and asks for it when there is none (Eq. 17)."""

import re
from collections.abc import Sequence
from itertools import takewhile

from langchain_core.messages import BaseMessage

from igfd.documents.words import one_line
from igfd.prompts.decomposition import LIST_ITEM
from igfd.prompts.few_shot import few_shot
from igfd.prompts.plain_text import THINKING_CLOSES, THINKING_OPENS, quoted, uses_on_its_own, visible_reply
from igfd.prompts.reading import task

ANSWER_LINE = r"Answer: *(?![-*•] |1[.)] )\S.*(?<!:)\n"  # A list would go on.
# A finished answer line, outside any thinking.
COMPLETE = rf"\A(?:(?!\s*(?:{THINKING_OPENS}))|[\s\S]*?(?:{THINKING_CLOSES}))(?:.*\n)*?{ANSWER_LINE}"
# What two chains must share to be sure of casting one vote: the last line's yes or no, or else all of it.
CLOSING_ANSWER = r"(?im)^Answer: *(?:(?:yes|no)(?=,|\.?$)|.*[^.\s])(?=.*\s*\Z)"
# A sentence that comes round for the third time with nothing new between, a numbered step for the third time, or a few
# words for the eighth time in a row.
LOOP = (
    r"(?:^|[.\n。] ?)(?P<sentence>[^.\n。]{30,})[.\n。](?P<between>[\s\S]{0,600}?)(?P=sentence)[.\n。]"
    r"(?:(?P=between)|[\W\d]{0,8})(?P=sentence)[.\n。]"
    r"|\d[.)] (?P<step>.{30,}\n)(?:[\s\S]{0,600}?\d[.)] (?P=step)){2}"
    r"|\b(?P<words>[^\W\d].{2,40}?)(?P=words){7}"
)
QUOTATION = re.compile(r'```[\s\S]*?```|^ *>.*|"[^"]{1,600}"|“[^“”]{1,600}”', re.MULTILINE)

MARKER = re.compile(
    r"(?:^[^\w\n]{0,9}(?:(?:the|final|short|my) ){0,2}answer|(?-i:\bAnswer)|\bfinal answer)[*_ ]{0,4}[:：][*_]*",
    re.IGNORECASE | re.MULTILINE,
)
PHRASE = re.compile(r"\bthe (?:final |correct )?answer is\b:?", re.IGNORECASE)
BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}")
CITATIONS = re.compile(r"(?<=[ .])(?: ?\[\d{1,2}(?:[,-] ?\d{1,2})*\])+$")
CODE = re.compile(r"`([^`]+)`")
WRAPPED = re.compile(
    r"\*{1,3}([^*]+)\*{1,3}|\*\*([^*]+)|([^*]+)\*\*|\[([^][]+)\]|\"([^\"]+)\"|“([^“”]+)”|\$([^$]+)\$"
    r"|\\text\{([^{}]+)\}"
)
FULL_STOP = re.compile(r"(?<!\.\w)(?<!\bInc)(?<!\bLtd)(?<!\b[JS]r)(?<!\.)[.。]$")
SOURCE = (
    r"(?:(?:main|supplementary|given|provided) )?(?:materials?|documents?|text|context|evidence|reasoning|passages?)"
)
ANY_SOURCE = rf"(?:{SOURCE}|contract|agreement|lease|report|filing|manual|policy|paper|article|table|excerpt|file)"
THERE = rf"(?:$|\W{{2}}|[ _](?:in|from)[ _](?:(?:the|this)[ _])?{ANY_SOURCE})"
DOES_NOT = r"do(?:es)?(?: not|n't)"
NOT_FOUND = re.compile(
    r"(?:(?:the answer|it|this|that) (?:is|was) )?(?:"
    rf"not[ _](?:\w+ly )?(?:found|given|stated|specified|mentioned|provided|available|known){THERE}"
    rf"|not[ _]in[ _](?:the[ _])?{SOURCE}"
    r"|(?:unknown|n/a|unanswerable|unclear|not sure|no answer|none (?:given|stated|specified|mentioned))$"
    r"|(?:sorry, )?I(?: do not| don't| cannot| can't| could not| couldn't) "
    r"(?:know|tell|say|find|answer|determine)(?:$|\W (?-i:[a-z])| (?-i:[a-z]))"
    r"|I(?: am|'m) (?:not sure|unable to)\b"
    r"|(?:nicht gefunden|no encontrad[oa]|no se encontró|non trouvée?|не найден[оа]?|未找到|見つかりません)$"
    rf"|(?:there is )?(?:insufficient|not enough|no) information(?: (?:is )?(?:provided|given|available))?{THERE}"
    r"|(?:(?:the answer|it) )?(?:cannot|can't) be (?:determined|answered|found)"
    rf"|(?:there is )?no mention of |the {ANY_SOURCE} (?:is silent|{DOES_NOT} (?:say|mention|specify|state|address))"
    rf"|the {SOURCE} {DOES_NOT}\b)",
    re.IGNORECASE,
)
SILENCE = re.compile(
    r"(?<!shall )(?<!must )(?<!may )(?<!will )"
    r"(?:\bnot?|n't) (?:explicit\w*|specifically|directly|direct|specific|mention\w*)\b(?! or indirectly)(?: \w+)?"
    rf"|\b{ANY_SOURCE} {DOES_NOT} (?:specify|address|say|state)\b"
    rf"|\b{SOURCE} {DOES_NOT} provide\b"
)
APOLOGY = re.compile(r"I(?:'m| am| can| do|’m)|Sorry\b")
MAX_BARE_WORDS = 8
MAX_ANSWER_CHARACTERS = 1000


def parse_answer(reply: str, is_finished: bool) -> str | None:
    """The answer that a chain ends in. One that was cut off has none: it may have been thinking all along."""
    text = visible_reply(reply) if is_finished else ""
    if markers := _own_markers(text):
        return _cleaned(text[markers[-1].end() :])
    if boxes := BOXED.findall(text):
        return _cleaned(boxes[-1])
    last_line = text.strip().rpartition("\n")[2]
    phrases = [*PHRASE.finditer(last_line)]
    return _cleaned(last_line[phrases[-1].end() :]) if phrases else None


def _own_markers(text: str) -> list[re.Match[str]]:
    """An "Answer:" that the chain quotes is a document's, unless the quotation is the whole reply."""
    quotations = [match.span() for match in QUOTATION.finditer(text)]
    markers = [*MARKER.finditer(text)]
    own = [marker for marker in markers if not any(start < marker.end() <= end for start, end in quotations)]
    return own or [marker for marker in markers if QUOTATION.fullmatch(text.strip())]


def end_of_chain(prompts: Sequence[Sequence[BaseMessage]]) -> str:
    """Where to stop a local reader. If the material has an "Answer:" line, the chain's first one may be a quotation."""
    return LOOP if any("Answer:" in prompt[-1].text for prompt in prompts) else f"{COMPLETE}|{LOOP}"


def says_not_found(answer: str) -> bool:
    # "The text does not give a date, but a flood closed it" goes on to what the material has.
    text = answer.strip('*"').removesuffix(".").replace("’", "'")
    return bool(NOT_FOUND.match(text)) and (text.lower().startswith("not found") or not re.search(r", but \w", text))


def admits_silence(chain: str, material: str) -> bool:
    """Whether a chain says that the material does not speak of the matter, after which its yes or no is a guess."""
    # A contract's own "rights not explicitly granted" is no such admission.
    return uses_on_its_own(SILENCE, chain, material)


def only_admits_silence(claim: str, material: str) -> bool:
    """Unlike "There is no direct train", it speaks of the material, and it goes on to nothing that is there."""
    return (
        admits_silence(claim, material) and bool(re.search(rf"(?i)\b{ANY_SOURCE}\b", claim)) and ", but " not in claim
    )


def reasoning_of(reply: str) -> str:
    """A chain up to its closing answer."""
    text = visible_reply(reply).strip()
    last_line = text.rfind("\n") + 1
    closings = _own_markers(text) or [*BOXED.finditer(text)] or [*PHRASE.finditer(text, last_line)]
    if not closings:
        return text
    before = text[: closings[-1].start()].rstrip()
    last_sentence = max(before.rfind(". "), before.rfind("\n"), 0)
    return before[: phrase.start()].rstrip() if (phrase := PHRASE.search(before, last_sentence)) else before


def follow_up_prompt(
    question: str, chain: str, material: Sequence[str] = (), instructions: str = ""
) -> list[BaseMessage]:
    rules = (
        'Give the answer that the reasoning reaches, in as few words as possible, after "Answer:". '
        f'If it reaches none, reply "Answer: not found". {instructions}'
    )
    example = "Question: Who built the mill?\n\nReasoning: The deed shows that Ola Berg built it in 1840."
    asked = f"{task('plain', question, material, [])}\n\nReasoning: {quoted(visible_reply(chain))}"
    return few_shot(rules.strip(), [(example, "Answer: Ola Berg")], asked)


def parse_follow_up(reply: str, is_finished: bool) -> str | None:
    text = visible_reply(reply).strip()
    is_bare = is_finished and "\n" not in text and len(text.split()) <= MAX_BARE_WORDS
    if is_bare and not MARKER.search(text) and not APOLOGY.match(text):
        return parse_answer(reply, is_finished) or _cleaned(text)
    return parse_answer(reply, is_finished)


def _cleaned(text: str) -> str | None:
    """The first line, or the list that begins there or below it, less the markup, citations and full stop."""
    lines = text.strip().splitlines() or [""]
    has_lead_in = lines[0].rstrip().endswith(":")
    items = [item[1] for item in takewhile(bool, map(LIST_ITEM.match, lines[has_lead_in:])) if item]
    is_list = len(items) > 1 or (items and (has_lead_in or not text.partition("\n")[0].strip()))
    answer, before = one_line(f"{lines[0] * has_lead_in} {', '.join(items)}" if is_list else lines[0]), None
    if len(answer) > MAX_ANSWER_CHARACTERS:
        return None
    while answer != before:
        before = answer
        if code := CODE.fullmatch(answer):
            return code[1].strip() or None
        if inner := BOXED.search(answer) or WRAPPED.fullmatch(answer):
            answer = next(filter(None, inner.groups()), "")
        answer = FULL_STOP.sub("", CITATIONS.sub("", answer)).strip()
    return answer if answer.strip("*_.…") else None
