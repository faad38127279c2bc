"""Finds the blocks of plain text or Markdown that no sentence may cross.

A Markdown parser marks the lines of headings, code, tables and definitions. The other lines may be plain text, where
a line break can end a record or only wrap a sentence, so they are judged by their shape.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

Kind = Literal["prose", "item", "code", "heading", "header", "row"]

PARSER = MarkdownIt("commonmark").enable("table").use(deflist_plugin).use(front_matter_plugin).disable("inline")
PARSER.disable(["reference", "html_block"])
TERM_LEVEL = 7  # A defined term is a heading below all others.

LINE = re.compile(r"([^\r\n\f\v\x85\u2028\u2029]*)(?:\r\n|[\r\n\f\v\x85\u2028\u2029]|\Z)")
RULE = re.compile(r"[-=~_*]{3,}$|(?=.*\|)(?=.*-)[-|: \t]+$")
COMMENT = re.compile(r"^ {0,3}<!--(?:(?!<!--)[\s\S])*?-->[ \t]*$", re.MULTILINE)
ITEM = re.compile(
    r"([-*+•◦▪●■–\uf0b7\uf0a7]|\d{1,3}[.)]|\d{1,3}(\.\d{1,3})+\.?(?=\s+[A-Z])"
    r"|\(\w{1,4}\)|[a-z]\)|[a-z]\.(?=\s+[A-Z])|[IVX]{2,4}\.|[ivx]{1,4}[.)])\s+(?=\S)"
)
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
    opens_paragraph: bool
    level: int  # of a heading
    definitions: int  # how many definitions it stands within


class Mark(NamedTuple):
    """What the parser makes of a line. One that is "markup", such as a fence, has no text of its own."""

    kind: Kind | Literal["markup"] = "prose"
    level: int = 0


def find_blocks(text: str) -> list[Block]:
    """In order, and together they hold every line that has text, but for rules, code fences and comments."""
    matches = list(LINE.finditer(text))
    marks, depths = _parsed([match[1] for match in matches])
    blocks: list[Block] = []
    for paragraph in _paragraphs(matches):
        width = max(len(text[start:end].encode(errors="replace")) for _, start, end in paragraph)
        previous: Block | None = None
        above = ""
        for number, start, end in paragraph:
            line, (kind, level) = text[start:end], marks[number]
            if kind == "prose":
                kind = _plain_kind(line, previous)
            runs_on = kind == "prose" and bool(above) and _wraps(above, line, width)
            if previous and previous.kind in ("prose", "item") and runs_on and not HARD_BREAK.match(text, previous.end):
                previous.end = end
            elif kind != "markup":
                opens = previous is None or "heading" in (kind, previous.kind)
                start += 2 * bool(depths[number] and line.startswith(": "))
                blocks.append(previous := Block(kind, start, end, opens, level, depths[number]))
            above = "" if kind == "markup" else line
    return blocks


def _parsed(lines: list[str]) -> tuple[list[Mark], list[int]]:
    """Each line's mark, and how many definitions it stands within."""
    marks, depths, source = [Mark()] * len(lines), [0] * len(lines), "\n".join(lines)
    for token in PARSER.parse(source):
        first, stop = token.map or (0, 0)
        if token.type == "dd_open":
            first += marks[first].level == TERM_LEVEL  # The parser counts a later term into its own definition.
            depths[first:stop] = [depth + 1 for depth in depths[first:stop]]
        for number, mark in _marks(token, lines, first, stop):
            marks[number] = mark
    number = end = 0
    for comment in COMMENT.finditer(source):
        number, end = number + source.count("\n", end, comment.start()), comment.start()
        if marks[number].kind != "code":
            count = comment[0].count("\n") + 1
            marks[number : number + count] = [Mark("markup")] * count
    return marks, depths


def _marks(token: Token, lines: list[str], first: int, stop: int) -> Iterator[tuple[int, Mark]]:
    match token.type:
        case "heading_open" if stop - first <= 2:  # A rule under a whole paragraph makes no heading in plain text.
            yield first, Mark("heading", int(token.tag[1]))
        case "dt_open":
            yield first, Mark("heading", TERM_LEVEL)
        # A fence counts only if it closes, since a chunk may begin in mid-code and would be code to its end.
        case "fence" if stop - first > 1 and lines[stop - 1].lstrip("> \t").startswith(token.markup):
            yield from ((number, Mark("code")) for number in range(first, stop - 1))
            yield from ((number, Mark("markup")) for number in (first, stop - 1) if not lines[number].strip("`~ \t"))
        case "table_open":
            yield first, Mark("header")
            yield from ((number, Mark("row")) for number in range(first + 2, stop) if "|" in lines[number])


def _paragraphs(lines: list[re.Match[str]]) -> Iterator[list[tuple[int, int, int]]]:
    """Runs of lines with text, each line as its number and its span less the space around it."""
    run: list[tuple[int, int, int]] = []
    for number, match in enumerate(lines):
        if line := match[1].strip():
            start = match.start() + match[1].index(line[0])
            run.append((number, start, start + len(line)))
        elif run:
            yield run
            run = []


def _plain_kind(line: str, previous: Block | None) -> Kind | Literal["markup"]:
    if RULE.match(line):
        return "markup"
    if previous and previous.kind == "prose" and LATER_NUMBER.match(line):
        return "prose"  # As in Markdown, only a 1 begins a list in mid-paragraph.
    return "item" if ITEM.match(line) or line.startswith("# ") or line[0] == line[-1] == "|" else "prose"


def _wraps(above: str, line: str, width: int) -> bool:
    """Whether the break between two lines is only where the page ended."""
    if FIELD.match(line) and (FIELD.match(above) or above.endswith(".")):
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
