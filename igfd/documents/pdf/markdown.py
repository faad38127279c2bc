"""Writes a page's blocks as Markdown."""

import re

from igfd.documents.pdf.layout import Block, Paragraph, Table
from igfd.documents.pdf.patterns import WORD_JOINER

# A block that starts so would be read as a heading, a quotation, a fence, a rule, HTML or a link's definition.
MARKUP = re.compile(r"#{1,6}(?: |$)|>|```|~~~|<[A-Za-z/!?]|([-*_]) *(?:\1 *){2,}$|\[(?!\^)[^\]]*\]:")
RAISED_NUMBER = re.compile(r"(?<![^\s(])([^\s^]*[^\s^\[])\^(\d+(?:,\d+)*)\b")
POWER_BASE = re.compile(r"(?:.*[^\w.,])?(?:10|\d*(?:[a-zA-Zα-ω]|[kcdm]m|ft|in))|.*\)")


def markdown_of(blocks: list[Block], sideways: list[str]) -> str:
    parts: list[str] = []
    indents: list[float] = []  # where the items start that the next one may be nested in
    for block in [*blocks, *(Paragraph(text, []) for text in sideways)]:
        if isinstance(block, Paragraph) and block.kind == "item":
            left = block.lines[0].left
            indents = [*(indent for indent in indents if left - 60 < indent < left - 4), left]
        else:
            indents = []
        parts.append("  " * len(indents[1:]) + _block(block))
    text = "\n\n".join(filter(str.strip, parts))
    text = text.replace(WORD_JOINER, "")
    return _with_note_marks(text) if "^" in text else text


def _block(block: Block) -> str:
    if isinstance(block, Table):
        width = len(block.columns)
        rows = [block.header or [""] * width, ["---"] * width, *block.rows]
        return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)
    return _paragraph(block) if block.text else ""


def _paragraph(paragraph: Paragraph) -> str:
    text = paragraph.text
    if paragraph.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"{fence}\n{text}\n{fence}"
    if paragraph.kind == "heading":
        return f"{'#' * paragraph.level} {text}"
    return ("- " if paragraph.kind == "item" else "") + (f"\\{text}" if MARKUP.match(text) else text)


def _with_note_marks(text: str) -> str:
    """A raised number marks a note if it follows punctuation, or if the page has a note with that number."""
    notes = set(re.findall(r"(?m)^(?:\[\^|\(|\^)?(\d+)[\]).]? ", text))

    def marked(match: re.Match[str]) -> str:
        base, numbers = match[1], match[2].split(",")
        is_note = base.endswith(tuple(".,;:?!”")) or (numbers[0] in notes and not POWER_BASE.fullmatch(base))
        return base + "".join(f"[^{number}]" for number in numbers) if is_note else match[0]

    parts = re.split(r"(?ms)(^```.*?^```+$)", text)
    return "".join(part if index % 2 else RAISED_NUMBER.sub(marked, part) for index, part in enumerate(parts))
