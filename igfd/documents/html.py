"""Turns HTML into Markdown that keeps its headings, lists and tables, and reads as a browser shows it."""

import copy
import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from igfd.documents.text import decoded

UNSEEN = (
    "title, script, style, template, svg, [hidden], [style*='display:none'], [style*='display: none'], "
    "a[href^='#footnote-ref'], a[href^='#endnote-ref']"  # the arrow back from a Word file's note
)
BLOCKS = "address, aside, blockquote, details, footer, form, header, legend, main, nav, option, summary"
INLINE = ["a", "b", "strong", "i", "em", "img"]  # whose Markdown would only clutter a sentence
OPTIONS: dict[str, Any] = {
    "heading_style": "atx",
    "strip": INLINE,
    "escape_asterisks": False,
    "escape_underscores": False,
    "table_infer_header": True,
    "wrap": True,  # with no width, this joins the lines of the source
    "wrap_width": None,
}


def html_text(data: bytes, name: str) -> str:
    is_declared = EncodingDetector.find_declared_encoding(data, is_html=True) is not None
    return markdown_of(decoded(data, name, is_declared), name)


def markdown_of(page: str, name: str) -> str:
    soup = BeautifulSoup(page, "lxml")
    if (title := soup.select_one("head > title")) and not soup.h1:
        title.name = "h1"
    for element in soup.select(UNSEEN):
        element.extract()
    for element in soup.select(BLOCKS):
        element.name = "div"
    for raised in soup.select("sup"):
        _mark_as_raised(raised)
    for table in soup.select("table:has(table, h1, h2, h3)"):  # it lays the page out, and holds no rows of data
        for part in [table, *(cell for cell in table.select("tr, td, th") if cell.find_parent("table") is table)][::-1]:
            part.name = "div"
    for row in soup.select("table:has([rowspan]) tr"):
        _copy_spanning_cells_down(row)
    try:
        return str(MarkdownConverter(**OPTIONS).convert_soup(soup))
    except RecursionError:
        raise ValueError(f"{name} nests its elements too deeply to be read. Save it as text.") from None


def _mark_as_raised(element: Tag) -> None:
    """Keeps superscripts marked, so that 10^6 does not become 106. One after punctuation refers to a note."""
    text, before = element.get_text().strip(), element.find_previous(string=True) or ""
    if re.match(r"[-−+]?\d", text):
        element.string = f"[^{text}]" if str(before).endswith(tuple(".,;:?!")) else f"^{text}"


def _copy_spanning_cells_down(row: Tag) -> None:
    """Repeats a cell in each row that it spans, so that its neighbours stay under their own columns."""
    below, column = row.find_next_sibling("tr"), 0
    for cell in row.find_all(["td", "th"], recursive=False):
        if below and _span(cell, "rowspan") > 1:
            twin = copy.copy(cell)
            twin["rowspan"] = str(_span(cell, "rowspan") - 1)
            others, skipped = below.find_all(["td", "th"], recursive=False), 0
            while others and skipped < column:
                skipped += _span(others.pop(0), "colspan")
            below.insert(below.index(others[0]) if others else len(below), twin)
        column += _span(cell, "colspan")


def _span(cell: Tag, attribute: str) -> int:
    value = str(cell.get(attribute, "")).strip()
    return int(value) if value.isdecimal() else 1
