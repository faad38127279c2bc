"""Finds the parts of a web page that only lead to other pages."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

DECLARED = "nav, [role=navigation], [role=search], .navheader, .navfooter, .mw-editsection, a.headerlink"
NAMES = ("nav", "menu", "breadcrumb", "sidebar", "toc", "pagination", "pager", "skip", "jump")
NAMED = ", ".join(f"[{attribute}*={name} i]" for name in NAMES for attribute in ("class", "id"))
NAME = re.compile(rf"(?<![a-z])(top|main|side|site|sub)?({'|'.join(NAMES)})(igation|bar|box|link)?s?(?![a-z])")
STEP = re.compile(
    r"\W*(prev(ious)?|next|up|home|top|back|back to top|index|contents|(skip|jump) to .{,25})( page)?\W*", re.IGNORECASE
)


def navigation_of(page: LexborHTMLParser) -> Iterator[LexborNode]:
    for node in page.css(DECLARED):
        if not node.css_first("main, article, h1"):  # A tag that was never closed holds the rest of the page.
            yield node
    # The name alone is not enough, since a restaurant's menu is also called "menu".
    for node in page.css(f":is({NAMED}):not(html, body)"):
        is_named = NAME.search(f"{node.attrs.sget('class')} {node.id}".lower())
        if is_named and _link_share(node) > 0.7 and not node.css_first("main, article, h1"):
            yield node
    for link in page.css("a[href]"):
        if STEP.fullmatch(link.text()[:40]) and (bar := _bar_of(link)):
            yield bar


def _link_share(node: LexborNode) -> float:
    linked = sum(_letters(link) for link in node.css("a[href]"))
    return linked / max(_letters(node), 1)


def _letters(node: LexborNode) -> int:
    return sum(map(len, re.findall(r"\w+", node.text())))


def _bar_of(link: LexborNode) -> LexborNode | None:
    """The link's parent, if that holds nothing but a few links such as "Prev | Up | Next"."""
    parent = link.parent
    if parent is None or any(index > 30 for index, _ in enumerate(parent.traverse(include_text=True))):
        return None
    is_bar = _link_share(parent) == 1 and all(STEP.fullmatch(each.text()) for each in parent.css("a[href]"))
    return parent if is_bar and (len(parent.css("a[href]")) > 1 or parent.tag in ("p", "div")) else None
