"""Joins what the end of a line, a column or a page has cut: words, sentences and tables."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from igfd.documents.pdf.layout import Block, Paragraph, Table, overlap
from igfd.documents.pdf.lines import joined
from igfd.documents.pdf.paragraphs import starts_item
from igfd.documents.pdf.patterns import CAPTION, NOTE_MARK, SENTENCE_END, is_figure

BROKEN_WORD = re.compile(r"(?<!\w)(\w+)[-‐]\xad(\w*)")
FIRST_SENTENCE = re.compile(
    rf".*?(?:(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\bInc)(?<!\bMrs)[.!?؟][\"'”’)]*{NOTE_MARK}?(?= [^a-z\d]|$)|[。！？]|$)"
)
COMPOUND_STARTS = {
    "all",
    "cross",
    "full",
    "half",
    "high",
    "ill",
    "long",
    "low",
    "non",
    "self",
    "short",
    "third",
    "well",
}


def join_sentences(regions: list[tuple[int, list[Block]]]) -> None:
    """Moves the end of a sentence back to its start. Between columns of one page, the whole paragraph moves."""
    for (page, before), (next_page, after) in pairwise(regions):
        if next_page - page > 1 or not (rest := _resumption(after)):
            continue
        # Footnotes, in smaller type, may stand between the two halves.
        kept = [block for block in before if isinstance(block, Table) or block.font.size > 0.93 * rest.font.size]
        if kept and isinstance(start := kept[-1], Paragraph) and _is_cut(start, rest):
            end = FIRST_SENTENCE.match(rest.text)
            length = end.end() if end and page != next_page else len(rest.text)
            start.text, rest.text = joined([start.text, rest.text[:length]]), rest.text[length:].lstrip()


def _resumption(blocks: list[Block]) -> Paragraph | None:
    """Where a sentence would go on: in the first paragraph, or under a figure and its caption."""
    for above, block in pairwise(blocks):
        if isinstance(above, Paragraph) and CAPTION.match(above.text):
            if isinstance(block, Paragraph) and block.kind == "text" and block.text[:1].islower():
                return block
            break
    return blocks[0] if blocks and isinstance(blocks[0], Paragraph) and blocks[0].kind == "text" else None


def _is_cut(start: Paragraph, rest: Paragraph) -> bool:
    if start.kind not in ("text", "item") or not start.text or SENTENCE_END.search(start.text):
        return False
    if not rest.text or start.font.size > 1.1 * rest.font.size or starts_item(rest.text) or CAPTION.match(rest.text):
        return False
    last = start.lines[-1]
    is_full = last.width > max(12 * last.font.size, 0.7 * max(line.width for line in start.lines + rest.lines))
    is_dangling = re.search(r"(?:,|\w-|\b(?:of|to|the|an?|and|or|by|for|in|at|is|with))$", start.text)
    is_prose = len(rest.lines) > 1 or SENTENCE_END.search(rest.text)
    return bool(rest.text[0].islower() or is_dangling or (is_full and is_prose and start.font.bold == rest.font.bold))


def continue_tables(pages: list[list[Block]]) -> None:
    """Gives its header to a table that carries on after a page break or after a line of text."""
    last: Table | None = None
    between = 0
    for page in pages:
        for index, block in enumerate(page):
            if isinstance(block, Paragraph):
                between += len(block.lines)
                continue
            if (
                last
                and last.header
                and between <= (4 if len(block.columns) > 2 else 1)
                and _has_same_columns(last, block)
            ):
                is_row = index == 0 and not block.has_marked_header and block.header != last.header and not between
                if block.header and is_row:
                    block.rows.insert(0, block.header)
                if not block.header or is_row:
                    block.header = last.header
            last, between = block, 0


def _has_same_columns(table: Table, other: Table) -> bool:
    if len(table.columns) != len(other.columns):
        return False
    # Facing pages may have different margins.
    shift = table.columns[-1][1] - other.columns[-1][1]
    pairs = zip(table.columns, other.columns, strict=True)
    has_figures = [any(is_figure(row[-1]) for row in each.rows) for each in (table, other)]
    is_aligned = all(overlap(one, (left + shift, right + shift)) > -10 for one, (left, right) in pairs)
    return is_aligned and (has_figures[0] == has_figures[1] or not other.header)


def hyphen_mender(texts: list[str]) -> Callable[[str], str]:
    """Decides by the file's own words whether a hyphen at a line's end belongs to its word."""
    whole = "\n".join(texts).lower()
    broken = BROKEN_WORD.findall(whole) if "\xad" in whole else []
    known = set(re.findall(r"\w+(?:-\w+)*", BROKEN_WORD.sub(" ", whole))) if broken else set()
    votes = Counter((start + end in known) - (f"{start}-{end}" in known) for start, end in broken)
    hyphenates = votes[-1] <= 2 * votes[1] + 2  # A browser or a word processor seldom breaks a word.

    def mended(match: re.Match[str]) -> str:
        start, end = match[1].lower(), match[2].lower()
        is_compound = (
            not hyphenates
            or not (match[1][-1].isalpha() and (match[2].islower() or match[0].isupper()) and match[2].isalpha())
            or f"{start}-{end}" in known
            or start in COMPOUND_STARTS
            or (len(start) < 4 and match.string[match.start() - 1] == "-")
            or (start in known and end in known and min(len(start), len(end)) > 3)
        )
        return match.expand(r"\1-\2" if is_compound and start + end not in known else r"\1\2")

    return lambda text: BROKEN_WORD.sub(mended, text).replace("\xad", "") if "\xad" in text else text
