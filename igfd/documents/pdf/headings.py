"""Tells which paragraphs are headings, and at which level, from the type of the whole file."""

import re
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

from igfd.documents.pdf.layout import Block, Paragraph, Table, usual_size
from igfd.documents.pdf.patterns import CAPTION, SENTENCE_END, UNIT, is_figure

LONGEST = 130  # characters
NUMBER = re.compile(r"(?:(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*|[IVX]+(?=\.))\.? (?=\D)")
DIVISIONS = [
    re.compile(rf"(?i)(?:{names}) (?:\d|[IVX]+\b|[A-Z]\b)")
    for names in ("part|teil", "item|article|chapter|kapitel|appendix", "note|section")
]
FRAGMENT = re.compile(r"(?i)\(.*\)$|[^(]{4,}\)$|.*[,;]$|.*\(continued\)|/s/")
# Such a label heads one box, and would wrongly stand over the text after it.
ADMONITION = re.compile(
    r"(?i)(?:note|tipp?|warning|caution|important|anmerkung|warnung|achtung|wichtig|注意|ヒント|警告):?$"
)
FIELD = re.compile(r"[^:]+: .*\d|[^:]+: [^:]+: ")


class Style(NamedTuple):
    """Styles sort from the least prominent to the most."""

    size: int
    division: int
    bold: bool
    capitals: bool
    upright: bool


def mark_headings(pages: list[list[Block]]) -> None:
    paragraphs = [block for page in pages for block in page if isinstance(block, Paragraph) and block.kind != "code"]
    lines = [line for paragraph in paragraphs for line in paragraph.lines]
    size = usual_size([line for line in lines if not line.font.bold] or lines)
    has_bold_body = sum(len(line.text) * (1 if line.font.bold else -0.3) for line in lines) > 200
    found: list[tuple[Block, Style | None, int]] = []
    for number, page in enumerate(pages):
        # A file may bind together parts in different sizes of type.
        prose = [
            line
            for block in page
            if isinstance(block, Paragraph) and len(block.lines) > 1 and not block.font.bold
            for line in block.lines
        ]
        local = usual_size(prose) if len(prose) > 7 else size
        found += [(block, _style(block, min(size, local), max(size, local), has_bold_body), number) for block in page]
    runs = [list(run) for _, run in groupby(found, key=lambda entry: entry[1] is not None)]
    headings: list[tuple[Paragraph, Style, int]] = []
    for run, after in zip(runs, [*runs[1:], []], strict=False):
        styled = [(block, style, number) for block, style, number in run if style and isinstance(block, Paragraph)]
        if not styled or not after or (styled[-1][1].division > 6 and _is_contents(after[0][0])):
            continue
        # Of the many display lines on a cover or in a diagram, only a large one is a heading.
        if len(styled) > 4:
            styled = [max(styled[:-2], key=lambda entry: entry[1].size), *styled[-2:]]
        if (
            styled[-1][1].size > size * 1.12
            or _is_body(after[0][0], size)
            or (len(after) > 1 and _is_body(after[1][0], size))
        ):
            headings += _without_siblings(styled)
    levels = _levels(headings)
    for paragraph, style, _ in headings:
        paragraph.kind, paragraph.level = "heading", levels[style]


def _style(block: Block, smallest: float, size: float, has_bold_body: bool) -> Style | None:
    if isinstance(block, Table) or block.kind != "text" or len(block.text) > LONGEST or len(block.lines) > 3:
        return None
    text, font = block.text, block.font
    if sum(map(str.isalpha, text)) < max(2, 0.4 * len(text)) or font.size < 0.88 * smallest:
        return None
    division = _division(text)
    is_large = font.size > 1.14 * size
    if (
        any(pattern.match(text) for pattern in (FRAGMENT, ADMONITION, CAPTION))
        or UNIT.search(text)
        or (text[0].islower() and not is_large)
    ):
        return None
    if not division and ((FIELD.match(text) and not is_large) or len(block.lines[0].spans) > 1 + is_large):
        return None
    if (
        SENTENCE_END.search(text)
        and not text.endswith(("?", "？"))
        and len(text.split()) > (22 if division else 4 * font.bold)
    ):
        return None
    is_bold = all(line.font.bold for line in block.lines) and not has_bold_body
    is_phrase = len(block.lines) == 1 and len(text) < 70 and not SENTENCE_END.search(text)
    if is_large or is_bold or (is_phrase and (font.italic or (division and text.isupper()))):
        return Style(
            round(font.size), division, is_bold or division > 0, text.isupper() and not division, not font.italic
        )
    return None


def _division(text: str) -> int:
    """The rank that a heading's number gives it: "Part II" is above "Item 7", and "2" is above "2.1"."""
    if number := NUMBER.match(text):
        return max(1, 6 - number[0].strip(". ").count("."))
    return next((9 - rank for rank, pattern in enumerate(DIVISIONS) if pattern.match(text)), 0)


def _is_contents(block: Block) -> bool:
    if not isinstance(block, Table) or len(block.columns) > 3:
        return False
    pages = [int(row[-1]) for row in block.rows if re.fullmatch(r"\d{1,4}", row[-1])]
    return 2 * len(pages) > len(block.rows) and pages == sorted(pages) and not any(map(is_figure, block.rows[0][1:-1]))


def _is_body(block: Block, size: float) -> bool:
    if isinstance(block, Table) or block.kind != "text":
        return True
    return block.font.size > 0.8 * size and (
        len(block.text) > 40 or ":" in block.text or bool(SENTENCE_END.search(block.text))
    )


def _without_siblings(run: list[tuple[Paragraph, Style, int]]) -> list[tuple[Paragraph, Style, int]]:
    """Lines in one style with nothing between them, such as a company's name and a statement's, are one heading."""
    kept = run[:1]
    for paragraph, style, number in run[1:]:
        is_close = 0 < paragraph.lines[0].baseline - kept[-1][0].lines[-1].baseline < 3.5 * style.size
        if (style, number) == kept[-1][1:] and is_close and not style.division:
            kept[-1][0].text += f" {paragraph.text}"
            paragraph.text = ""
        else:
            kept.append((paragraph, style, number))
    return kept


def _levels(headings: list[tuple[Paragraph, Style, int]]) -> dict[Style, int]:
    """A style is one level below the deepest style that often stands over it."""
    parents: dict[Style, Counter[Style | None]] = defaultdict(Counter)
    counts = Counter(style for _, style, _ in headings)
    # In a long file, a style that is hardly used, as on the cover, must not stand over everything after it.
    rare = {style for style, count in counts.items() if count < 3 and len(counts) > 6}
    stack: list[Style] = []
    for _, style, _ in headings:
        stack = [above for above in stack if above > style and above not in rare]
        parents[style][stack[-1] if stack else None] += 1
        stack.append(style)
    levels: dict[Style, int] = {}
    for style in sorted(parents, reverse=True):
        usual = [levels[parent] for parent, count in parents[style].items() if parent and count >= counts[style] / 5]
        levels[style] = min(max(usual, default=0) + 1, 6)
    return levels
