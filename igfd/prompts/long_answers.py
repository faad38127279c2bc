"""Asks for an answer in prose that cites its evidence by number, and checks the citations."""

import re
from functools import partial

from langchain_core.messages import BaseMessage

from igfd.prompts.answers import says_not_found
from igfd.prompts.few_shot import few_shot, listed
from igfd.prompts.plain_text import quoted, visible_reply
from igfd.prompts.reading import FROM_MATERIAL, Reading

ASKS_FOR_PROSE = re.compile(
    r"(?:^|[.?!,] )(?:(?:please|briefly|(?:can|could) you) )*"
    r"(?:explain|describe|summari[sz]e|compare|discuss|tell me about|why"
    r"|(?:list|outline|contrast) (?:the|all|each|every|any|some|its|their|our|my)"
    r"|(?:give|write)(?: me)? an? (?:\w+ )?(?:summary|overview)"
    r"|how (?:to|(?:do|can|should) (?:i|we|you|one))|how (?:does|do) .{1,80} (?:work|differ|compare)"
    r"|what(?:'s| is| are) the (?:(?:main|key|major) )?(?:differences?|steps|pros|advantages|risks|reasons))\b",
    re.IGNORECASE,
)
# Code is matched first, to be left alone, and so are argv[1], x = [1, 2], [80, 443] and [2019].
CODE = re.compile(r"```[\s\S]*?```|`[^`\n]*`")
CITATION = re.compile(
    rf"({CODE.pattern}|(?:(?<=[a-zA-Z_])|= ?)\[[\d, ]{{1,80}}\])"
    r"|( ?)\[([1-9]\d\d|[1-9]\d?(?: ?[,;–-] ?\d\d?)*)\]"
)
UNFINISHED_END = re.compile(r"(?:\[[^]]{0,80}|<[^>\s]{0,8}|[a-zA-Z]{1,40})\Z")
REFUSAL_CHARACTERS = 80  # by which an opening shows whether it says "not found"

RULES = (
    f"{FROM_MATERIAL} Write one short paragraph, or a short list, in the language of the question. After each "
    "claim, cite the numbered evidence that supports it, as in [2]. Background has no numbers and is not cited. "
    'If the material does not give the answer, reply only "Not found", in English.'
)
EXAMPLE_EVIDENCE = [
    "The K40 pump was withdrawn in May.",
    "The K20 pump weighs 9 kg.",
    "Seals on the K40 cracked in frost, and no other maker could supply them.",
]
EXAMPLE_ANSWER = "Its seals cracked in frost, and nobody else could supply them [3]. So it was withdrawn in May [1]."


def asks_for_prose(question: str) -> bool:
    return bool(ASKS_FOR_PROSE.search(question))


def long_prompt(reading: Reading) -> list[BaseMessage]:
    return few_shot(
        f"{RULES} {reading['instructions']}".strip(),
        [(_task("Explain why the K40 pump was withdrawn.", EXAMPLE_EVIDENCE, []), EXAMPLE_ANSWER)],
        _task(reading["question"], reading["main"], reading["supplementary"]),
    )


def parse_long_answer(reply: str, is_finished: bool, evidence_count: int) -> str | None:
    """The reply, less any citation of evidence that does not exist."""
    text = visible_reply(reply) if is_finished else ""
    return CITATION.sub(partial(_valid_citations, evidence_count), text).strip() or None


def settled_answer(reply: str, evidence_count: int) -> str:
    """As much of an unfinished reply's answer as no later token can change."""
    text = UNFINISHED_END.sub("", visible_reply(reply))
    open_code = CODE.sub(lambda code: " " * len(code[0]), text).find("`")
    answer = parse_long_answer(text[:open_code] if open_code >= 0 else text, True, evidence_count) or ""
    is_cited = re.search(r"\[\d+\]", answer)
    return answer if is_cited or (len(answer) > REFUSAL_CHARACTERS and not says_not_found(answer)) else ""


def _valid_citations(evidence_count: int, match: re.Match[str]) -> str:
    code, space, numbers = match.groups()
    if code:
        return code
    ranges = re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", numbers)
    cited = [n for first, last in ranges for n in range(int(first), min(int(last or first), evidence_count) + 1)]
    return space + "".join(f"[{number}]" for number in cited if number) if any(cited) else ""


def _task(question: str, evidence: list[str], background: list[str]) -> str:
    def shown(line: str) -> str:
        # A document's own footnote marks would be copied as citations.
        return CITATION.sub(lambda match: match[1] or f"{match[2]}({match[3]})", quoted(line))

    parts = (
        ["Background:\n" + listed("\n".join(map(shown, item.split("\n"))) for item in background)] if background else []
    )
    parts.append("Evidence:" + "".join(f"\n[{number}] {shown(line)}" for number, line in enumerate(evidence, 1)))
    return "\n\n".join([*parts, f"Question: {quoted(question)}"])
