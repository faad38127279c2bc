"""Works out the few style properties that change what a page says, from its own style sheets and attributes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

Style = dict[str, str]

DECLARATION = re.compile(
    r"(?<![-\w])(display|font-weight|visibility|text-decoration|vertical-align)(?:-line)?\s*:\s*([^;!]*)"
)
PSEUDO_ELEMENT = re.compile(r"::|:(before|after|first-l)")


def styles_of(page: LexborHTMLParser) -> dict[int, Style]:
    """Each styled node's properties, by its `mem_id`."""
    sheets = (sheet.text() for sheet in page.css("style:not([media=print]):not(noscript *)"))
    rules = [rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet))]
    styles: dict[int, Style] = defaultdict(dict)
    for selector, style in sorted(rules, key=lambda rule: _specificity(rule[0])):
        with suppress(SelectolaxError):  # A browser also skips a selector that it does not know.
            for node in page.css(selector):
                styles[node.mem_id] |= style
    for node in page.css("[style]"):
        if style := _declared(node.attrs.sget("style")):
            styles[node.mem_id] |= style
    return styles


def is_hidden(style: Style) -> bool:
    return style.get("display") == "none" or style.get("visibility") == "hidden"


def _rules(rules: list[Any]) -> Iterator[tuple[str, Style]]:
    for rule in rules:
        if rule.type == "qualified-rule" and (style := _declared(tinycss2.serialize(rule.content))):
            selectors = re.split(r",(?![^()]*\))", tinycss2.serialize(rule.prelude))
            yield from ((selector, style) for selector in selectors if not PSEUDO_ELEMENT.search(selector))
        elif rule.type == "at-rule" and rule.lower_at_keyword in ("media", "supports", "layer") and rule.content:
            # What is hidden only in print or on some screens is still part of the page.
            yield from (inner for inner in _rules(tinycss2.parse_rule_list(rule.content)) if not is_hidden(inner[1]))


def _declared(declarations: str) -> Style:
    return {name: value.strip() for name, value in DECLARATION.findall(declarations.lower())}


def _specificity(selector: str) -> tuple[int, int, int]:
    return selector.count("#"), sum(map(selector.count, ".[:")), len(re.findall(r"(?<![-\w.#:\[])[a-z]", selector))
