"""Tells which paragraphs are headings, and at which level, from the type of the whole file."""

import re
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from typing import NamedTuple

from igfd.documents.pdf.layout import Block, Paragraph, Table, usual_size
from igfd.documents.pdf.patterns import CAPTION, SENTENCE_END, UNIT, is_figure

LONGEST = 130  # characters
NUMBERED = 6  # the rank of a heading such as "2 Fees"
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


class Candidate(NamedTuple):
    paragraph: Paragraph
    style: Style
    page: int


def mark_headings(pages: list[list[Block]]) -> None:
    lines = [line for page in pages for paragraph in _prose(page) for line in paragraph.lines]
    size = usual_size([line for line in lines if not line.font.bold] or lines)
    has_bold_body = sum(len(line.text) * (1 if line.font.bold else -0.3) for line in lines) > 200
    found: list[Candidate | Block] = []
    for number, page in enumerate(pages):
        # A file may bind together parts in different sizes of type.
        wrapped = [line for p in _prose(page) if len(p.lines) > 1 and not p.font.bold for line in p.lines]
        sizes = sorted([size, usual_size(wrapped) if len(wrapped) > 7 else size])
        for block in page:
            if isinstance(block, Paragraph) and (style := _style(block, sizes[0], sizes[1], has_bold_body)):
                found.append(Candidate(block, style, number))
            else:
                found.append(block)
    headings: list[Candidate] = []
    runs = [list(run) for _, run in groupby(found, key=lambda entry: isinstance(entry, Candidate))]
    for run, after in pairwise(runs):
        if candidates := [entry for entry in run if isinstance(entry, Candidate)]:
            headings += _confirmed(candidates, [entry for entry in after[:2] if not isinstance(entry, Candidate)], size)
    levels = _levels([heading.style for heading in headings])
    for paragraph, style, _ in headings:
        paragraph.kind, paragraph.level = "heading", levels[style]


def _prose(page: list[Block]) -> list[Paragraph]:
    return [block for block in page if isinstance(block, Paragraph) and block.kind != "code"]


def _style(paragraph: Paragraph, smallest: float, largest: float, has_bold_body: bool) -> Style | None:
    """None unless the paragraph could be a heading. The sizes are those of the body's type."""
    text, lines, font = paragraph.text, paragraph.lines, paragraph.font
    if paragraph.kind != "text" or len(text) > LONGEST or len(lines) > 3 or font.size < 0.88 * smallest:
        return None
    division, is_large = _division(text), font.size > 1.14 * largest
    is_bold = all(line.font.bold for line in lines) and not has_bold_body
    is_phrase = len(lines) == 1 and len(text) < 70 and not SENTENCE_END.search(text)
    stands_out = is_large or is_bold or (is_phrase and (font.italic or (division and text.isupper())))
    if not stands_out or not _reads_as_heading(paragraph, division > 0, is_large):
        return None
    return Style(round(font.size), division, is_bold or division > 0, text.isupper() and not division, not font.italic)


def _reads_as_heading(paragraph: Paragraph, is_numbered: bool, is_large: bool) -> bool:
    text = paragraph.text
    if sum(map(str.isalpha, text)) < max(2, 0.4 * len(text)) or (text[0].islower() and not is_large):
        return False
    if UNIT.search(text) or any(pattern.match(text) for pattern in (FRAGMENT, ADMONITION, CAPTION)):
        return False
    if not is_numbered and ((FIELD.match(text) and not is_large) or len(paragraph.lines[0].spans) > 1 + is_large):
        return False
    longest_sentence = 22 if is_numbered else 4 if paragraph.font.bold else 0  # in words
    return not SENTENCE_END.search(text) or text.endswith(("?", "？")) or len(text.split()) <= longest_sentence


def _confirmed(run: list[Candidate], after: list[Block], size: float) -> list[Candidate]:
    """A heading has text to head, unlike a diagram's label or a line in a table of contents."""
    last = run[-1].style
    if last.division > NUMBERED and any(map(_is_contents, after)):
        return []
    if last.size <= 1.12 * size and not any(_is_body(block, size) for block in after):
        return []
    if len(run) > 4:  # Of the many display lines on a cover, only the largest and the last are headings.
        run = [max(run[:-2], key=lambda candidate: candidate.style.size), *run[-2:]]
    return _merged(run)


def _division(text: str) -> int:
    """The rank that a heading's number gives it: "Part II" is above "Item 7", and "2" is above "2.1"."""
    if number := NUMBER.match(text):
        return max(1, NUMBERED - number[0].strip(". ").count("."))
    return next((NUMBERED + len(DIVISIONS) - rank for rank, pattern in enumerate(DIVISIONS) if pattern.match(text)), 0)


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


def _merged(run: list[Candidate]) -> list[Candidate]:
    """Lines in one style with nothing between them, such as a company's name and a statement's, are one heading."""
    kept = run[:1]
    for paragraph, style, number in run[1:]:
        is_close = 0 < paragraph.lines[0].baseline - kept[-1].paragraph.lines[-1].baseline < 3.5 * style.size
        if (style, number) == kept[-1][1:] and is_close and not style.division:
            kept[-1].paragraph.text += f" {paragraph.text}"
            paragraph.text = ""
        else:
            kept.append(Candidate(paragraph, style, number))
    return kept


def _levels(styles: list[Style]) -> dict[Style, int]:
    """A style is one level below the deepest style that often stands over it."""
    parents: dict[Style, Counter[Style | None]] = defaultdict(Counter)
    counts = Counter(styles)
    # In a long file, a style that is hardly used, as on the cover, must not stand over everything after it.
    rare = {style for style, count in counts.items() if count < 3 and len(counts) > 6}
    stack: list[Style] = []
    for style in styles:
        stack = [above for above in stack if above > style and above not in rare]
        parents[style][stack[-1] if stack else None] += 1
        stack.append(style)
    levels: dict[Style, int] = {}
    for style in sorted(parents, reverse=True):
        usual = [levels[parent] for parent, count in parents[style].items() if parent and count >= counts[style] / 5]
        levels[style] = min(max(usual, default=0) + 1, 6)
    return levels
