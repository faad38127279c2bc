"""Finds what introduces each block, without which its sentences would lose their meaning."""

import re
from collections.abc import Sequence

from igfd.documents.blocks import FIELD, ITEM, Block

MAX_LEAD_CHARACTERS = 200
SHORT_LINE = 100
# Plain text has no marked headings, but a contract has lines such as "7. Termination" or "GOVERNING LAW".
CLAUSE_NUMBER = re.compile(r"(?:(?:section|article|clause) +)?(\d{1,2}|(?-i:[IVX]{1,5}))\b[\d.:)]*\s", re.IGNORECASE)
MAX_NAME_WORDS = 8


class Leads:
    """It is given the blocks of one document in order, each with the text of its sentences."""

    def __init__(self) -> None:
        self._above: list[str] = []  # the last sentence of the prose above, and a short line before that
        self._opening = ""  # the first sentence of this paragraph
        self._labels: set[str] = set()  # of the fields of this paragraph
        self._clause = self._number = self._lead_in = self._marker = self._caption = ""
        self.continues_list = False

    def of(self, block: Block, texts: Sequence[str]) -> list[str]:
        line = " ".join(texts)
        if block.kind == "heading":
            self._above, self._clause, self._lead_in, self.continues_list = [], "", "", False
            return [""] * len(texts)
        if block.opens_paragraph:
            self._opening, self._labels = "", set()
        self._follow_clause(block, line)
        self._follow_list(block, line)
        if block.kind == "header":
            self._caption = " ".join(self._above)
        label = field[0].rstrip(": \t") if block.kind == "prose" and (field := FIELD.match(line)) else ""
        if label in self._labels:  # A label that recurs is a speaker, and the first turn introduces no other.
            self._opening = ""
        first = self._caption if block.kind in ("header", "row") else self._lead_in or (label and self._opening)
        first = _shortened(first or self._clause)
        self._remember(block, texts, label)
        return [first, *[label or first] * (len(texts) - 1)]

    def _follow_clause(self, block: Block, line: str) -> None:
        number = match[1] if (match := CLAUSE_NUMBER.match(line)) else ""
        is_short = len(line) < SHORT_LINE and len(line.split()) <= MAX_NAME_WORDS and block.kind in ("prose", "item")
        is_name = line.isupper() or (number and (line.istitle() or not line.endswith((".", ",", ";", ":"))))
        if is_short and is_name and block.opens_paragraph and sum(map(str.isalpha, line)) > len(line) / 2:
            self._clause, self._number = line, number
        elif number and number != self._number and block.opens_paragraph:
            self._clause = ""

    def _follow_list(self, block: Block, line: str) -> None:
        """A sentence that ends in a colon introduces the next block, and then the others of its kind."""
        marker = (
            re.sub(r"\w+", lambda mark: "1" if mark[0].isdigit() else "a", item[1])
            if (item := ITEM.match(line))
            else ""
        )
        marker = "code" if block.kind == "code" else marker
        if self._above and self._above[-1].endswith((":", "：")):
            self._lead_in, self._marker = self._above[-1], marker
        elif not marker or marker != self._marker:
            self._lead_in = ""
        self.continues_list = bool(self._lead_in)

    def _remember(self, block: Block, texts: Sequence[str], label: str) -> None:
        self._labels |= {label} - {""}
        if block.opens_paragraph:
            self._opening = texts[0]
        is_short = len(texts) == 1 and len(texts[0]) < SHORT_LINE
        before = [line for line in self._above[-1:] if is_short and len(line) < SHORT_LINE]
        self._above = [*before, texts[-1]] if block.kind in ("prose", "item") else []


def _shortened(lead: str) -> str:
    """The end of a long lead is what joins it to the text that follows."""
    return lead if len(lead) <= MAX_LEAD_CHARACTERS else "… " + lead[-MAX_LEAD_CHARACTERS:].split(" ", 1)[-1]
