"""Finds the headings of a document whose author only made them bold."""

import re
from itertools import groupby

from igfd.documents.elements import Element, Heading, Paragraph, one_line

MAX_LINES = 3
# A heading is never evidence, so a bold sentence, a bold "Total: 90" and a bold amount stay paragraphs.
STATEMENT = re.compile(r"^\(.*\)$|[.!,;:。]$|: |[$€£¥%☐☒☑]|\[struck")


def with_bold_headings(elements: list[Element]) -> list[Element]:
    """Only in a document with no real headings beyond its title, and only if it does so more than once."""
    if sum(isinstance(element, Heading) for element in elements) > 1:
        return elements
    runs = [(is_bold, list(run)) for is_bold, run in groupby(elements, key=_may_be_heading)]
    chosen = {index for index, (is_bold, run) in enumerate(runs[:-1]) if is_bold and len(run) <= MAX_LINES}
    if len(chosen) < 2:
        return elements
    result: list[Element] = []
    for index, (_, run) in enumerate(runs):
        result += [Heading(" — ".join(one_line([line]) for line in run), 2)] if index in chosen else run
    return result


def _may_be_heading(element: Element) -> bool:
    if not (isinstance(element, Paragraph) and element.is_bold and len(element.text) <= 120):
        return False
    return any(map(str.isalpha, element.text)) and not STATEMENT.search(element.text)
