"""Takes headings and their levels from the file's bookmarks, where it has them."""

import re

from igfd.documents.pdf.layout import Block, Paragraph

Bookmark = tuple[int, str]

NUMBERING = re.compile(r"(?i)^(?:(?:chapter|appendix|section|part) )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:]? ")


def follow_outline(pages: list[tuple[list[Bookmark], list[Block]]]) -> None:
    """An outline that names few of the pages' lines, such as one of file names or page numbers, is ignored."""
    levels = {id(block): level for bookmarks, blocks in pages for block, level in _matches(bookmarks, blocks)}
    if 2 * len(levels) <= sum(len(bookmarks) for bookmarks, _ in pages):
        return
    current = 0
    for block in (block for _, blocks in pages for block in blocks if isinstance(block, Paragraph)):
        if id(block) in levels:
            current = min(levels[id(block)], 6)
            block.kind, block.level = "heading", current
        elif block.kind == "heading":
            block.level = min(max(block.level, current + 1), 6)


def _matches(bookmarks: list[Bookmark], blocks: list[Block]) -> list[tuple[Paragraph, int]]:
    if not bookmarks:
        return []
    paragraphs = [block for block in blocks if isinstance(block, Paragraph) and block.kind in ("text", "heading")]
    named: dict[str, list[Paragraph]] = {}
    for paragraph in sorted(paragraphs, key=lambda paragraph: paragraph.kind != "heading"):
        named.setdefault(_key(paragraph.text), []).append(paragraph)
    return [(named[key].pop(0), level) for level, title in bookmarks if (key := _key(title)) and named.get(key)]


def _key(title: str) -> str:
    return re.sub(r"\W", "", NUMBERING.sub("", title)).lower()
