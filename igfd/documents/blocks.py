"""Finds the blocks of plain text or Markdown that no sentence may cross."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["prose", "item", "code", "heading", "header", "row"]

LINE = re.compile(r"([^\r\n\f\v\x85\u2028\u2029]*)(?:\r\n|[\r\n\f\v\x85\u2028\u2029]|\Z)")
FENCE = re.compile(r"(`{3,}|~~~)[^`~]*$")
HEADING = re.compile(r"#{1,6}\s+\S")
UNDERLINE = re.compile(r"(={3,}|-{3,}|~{4,})$")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]+$")
ITEM = re.compile(r"([-*+•◦▪–]|\d{1,3}[.)]|\d{1,3}(\.\d{1,3})+\.?(?=\s+[A-Z])|\(\w{1,4}\)|[a-z]\))\s+(?=\S)")
LATER_NUMBER = re.compile(r"([2-9]|\d{2,3})\.\s")
FIELD = re.compile(r"[A-Z][\w ./#-]{0,30}:\s")
HARD_BREAK = re.compile(r"  [\r\n]+[A-Z\d]")  # Markdown's, before what may begin a sentence
SEPARATED = re.compile(r"[^\W\d][,;]\w|\S\t+\S.*\t")  # as in a CSV or TSV file
NARROWEST_PAGE = 36  # bytes, so that a Chinese character counts for more than a letter
OPEN_ENDED = re.compile(r"(,|\b[a-z]{1,4}|\b[A-Z][a-z]{0,3}\.)$")


@dataclass
class Block:
    kind: Kind
    start: int
    end: int
    opens_passage: bool
    level: int  # of a heading


def find_blocks(text: str) -> list[Block]:
    """In order, and together they hold every line that has text, but for rules and code fences."""
    blocks: list[Block] = []
    fence = ""
    for paragraph in _paragraphs(text):
        lines = [text[start:end] for start, end in paragraph]
        width = max(len(line.encode(errors="replace")) for line in lines)
        previous: Block | None = None
        for index, (line, (start, end)) in enumerate(zip(lines, paragraph, strict=True)):
            above = lines[index - 1] if index else ""
            below = lines[index + 1] if index + 1 < len(lines) else ""
            kind: Kind
            is_fence = line.startswith(fence) and not line.strip("`~") if fence else _opens_fence(text, line, end)
            if is_fence:
                fence = "" if fence else line[:3]
                if not line.strip("`~"):
                    continue
                kind = "code"
            elif fence:
                kind = "code"
            elif UNDERLINE.match(line) or TABLE_RULE.match(line):
                continue
            else:
                is_indented = text.endswith(("    ", "\t"), 0, start)
                kind = "item" if is_indented and HEADING.match(line) else _kind(line, below, previous)
            runs_on = kind == "prose" and _wraps(above, line, width)
            if previous and previous.kind in ("prose", "item") and runs_on and not HARD_BREAK.match(text, previous.end):
                previous.end = end
            else:
                opens = previous is None or "heading" in (kind, previous.kind)
                level = len(line) - len(line.lstrip("#")) or (1 if below.startswith("=") else 2)
                blocks.append(previous := Block(kind, start, end, opens, level))
    return blocks


def _paragraphs(text: str) -> Iterator[list[tuple[int, int]]]:
    """Runs of lines with text, each line as its span less the space around it."""
    run: list[tuple[int, int]] = []
    for match in LINE.finditer(text):
        if line := match[1].strip():
            start = match.start() + match[1].index(line[0])
            run.append((start, start + len(line)))
        elif run:
            yield run
            run = []


def _opens_fence(text: str, line: str, end: int) -> bool:
    """Only one that closes: a chunk may begin in mid-code, and would be code to its end."""
    return bool(FENCE.match(line)) and text.find(line[:3], end) >= 0


def _kind(line: str, below: str, previous: Block | None) -> Kind:
    if "|" in line and TABLE_RULE.match(below):
        return "header"
    if "|" in line and previous and previous.kind in ("header", "row"):
        return "row"
    if HEADING.match(line) or (previous is None and UNDERLINE.match(below)):
        return "heading"
    if previous and previous.kind == "prose" and LATER_NUMBER.match(line):
        return "prose"  # as in Markdown, only a 1 begins a list in mid-paragraph
    return "item" if ITEM.match(line) or (line[0] == line[-1] == "|") else "prose"


def _wraps(above: str, line: str, width: int) -> bool:
    """Whether the break between two lines is only where the page ended."""
    if UNDERLINE.match(above) or (FIELD.match(line) and FIELD.match(above)):
        return False
    if above[:2].isdigit() and line[:2].isdigit():  # a log or a list of dates
        return False
    if _is_record(above) and _is_record(line):
        return False
    is_full = width >= NARROWEST_PAGE and len(above.encode(errors="replace")) > width / 2
    return line[0].islower() or is_full or bool(OPEN_ENDED.search(above[-6:]))


def _is_record(line: str) -> bool:
    """A row of a table that has lost its rules: separated values, or nothing but names and numbers."""
    has_only_names = all(word[0].isupper() or not word[0].isalpha() for word in line.split()) and not line.isupper()
    return not line.endswith((",", ".")) and (has_only_names or (bool(SEPARATED.search(line)) and line[0].isascii()))
