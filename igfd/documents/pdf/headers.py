"""Gives each column of an unruled table its whole header, such as "52 Weeks Ended August 28, 2022"."""

import re
from itertools import pairwise

from igfd.documents.pdf.cells import column_of
from igfd.documents.pdf.layout import Column, Line, Rule, Span, overlap
from igfd.documents.pdf.lines import joined, span_of

PERIOD = re.compile(r"(?i)\b(?:(?:19|20)\d\d|ended|ending|months|weeks|quarter|year|as of)\b")


def stacked_header(lines: list[Line], columns: list[Column], rules: list[Rule]) -> tuple[list[Column], list[str]]:
    """The columns, with any that only the header shows, and the header of each."""
    if not lines:
        return columns, []
    columns = _with_empty_columns(lines[-1], columns)
    stacks: list[list[str]] = [[] for _ in columns]
    below: list[tuple[Span, range]] = []
    for line in reversed(lines):
        spans = [part for span in line.spans for part in _parted(span, columns)]
        floor = below[0][0].baseline - line.font.size / 2 if below else line.baseline + line.font.size
        underlines = [
            rule for rule in rules if line.baseline < rule.at < min(floor, line.baseline + 1.2 * line.font.size)
        ]
        placed = [(span, _covered(span, spans, columns, underlines, below, stacks)) for span in spans]
        for span, covered in reversed(placed):
            for column in covered:
                stacks[column].append(span.text)
        below = placed + below
    return columns, [joined(reversed(stack)) for stack in stacks]


def _with_empty_columns(line: Line, columns: list[Column]) -> list[Column]:
    for span in line.spans:
        extent, nearest = (span.left, span.right), columns[column_of(span, columns)]
        is_taken = any(overlap((other.left, other.right), nearest) > 0 for other in line.spans)
        if overlap(extent, nearest) < 0 and is_taken and span.left > columns[0][1]:
            columns = sorted([*columns, extent])
    return columns


def _parted(span: Span, columns: list[Column]) -> list[Span]:
    """The headers of narrow columns may stand so close together that they were taken for one span."""
    parts = [[span.words[0]]]
    for before, word in pairwise(span.words):
        sides = {column_of(span_of([part]), columns) for part in (before, word)}
        if word.left - before.right > 0.4 * word.font.size and len(sides) > 1 and not word.font.monospaced:
            parts.append([])
        parts[-1].append(word)
    return [span_of(words) for words in parts] if len(parts) > 1 else [span]


def _covered(
    span: Span,
    spans: list[Span],
    columns: list[Column],
    underlines: list[Rule],
    below: list[tuple[Span, range]],
    stacks: list[list[str]],
) -> range:
    """The columns that a span heads: those over its own rule, or else those it is centred on."""
    nearest = column_of(span, columns)
    if nearest == 0 and span.left < (columns[0][0] + columns[1][0]) / 2:
        return range(1)
    allowed = [index for index in range(1, len(columns)) if _is_within_reach(span, spans, columns[index])]
    if rule := next((rule for rule in underlines if rule.start < span.centre < rule.end), None):
        ruled = [index for index in range(1, len(columns)) if rule.start < sum(columns[index]) / 2 < rule.end]
        is_own = sum(rule.start < other.centre < rule.end for other in spans) == 1
        if ruled and is_own and (below or len(ruled) == 1):
            # A rule that is off centre may lack a piece.
            if below and allowed and abs((rule.start + rule.end) / 2 - span.centre) > 2 * span.font.size:
                centred = _centred(span, allowed, columns, [])
                if set(ruled) < set(centred):
                    return centred
            return range(ruled[0], ruled[-1] + 1)
        allowed = [index for index in allowed if index in ruled]
    under = [(other, covered) for other, covered in below if other.left < span.right and span.left < other.right]
    under = [(other, covered) for other, covered in under if other.baseline - under[0][0].baseline < 2]
    # Headers that repeat, as in "2023, 2022, 2023, 2022", must be told apart by a wider one above them.
    repeats = stacks[nearest] and stacks.count(stacks[nearest]) > 1 and len(spans) < len(columns) - 1
    is_distinct = len(spans) > 1 and all(a.text != b.text for a, b in pairwise(spans))
    if len(under) == 1 and not rule and not (repeats and (is_distinct or PERIOD.search(span.text))):
        other, covered = under[0]
        is_aligned = (
            min(abs(other.centre - span.centre), abs(other.right - span.right), abs(other.left - span.left)) < 3
        )
        if is_aligned and (len(covered) > 1 or len(spans) > 1 or not PERIOD.search(span.text)):
            return covered
    met = [index for index in allowed if overlap((span.left, span.right), columns[index]) > 0]
    if not allowed or (not any(stacks[index] for index in allowed) and len(met) < 2):
        return range(nearest, nearest + 1)
    return _centred(span, allowed, columns, stacks if len(spans) > 1 else [])


def _is_within_reach(span: Span, spans: list[Span], column: Column) -> bool:
    others = (other for other in spans if other is not span)
    distance = -overlap((span.left, span.right), column)
    return all(distance <= 1.3 * -overlap((other.left, other.right), column) + 1 or distance < 0 for other in others)


def _centred(span: Span, allowed: list[int], columns: list[Column], stacks: list[list[str]]) -> range:
    """The widest run of columns with the span at its middle. Figures keep to the right of their cells."""

    def offset(run: range) -> float:
        left, right = columns[run[0]][0], columns[run[-1]][1]
        slack = min((left - columns[run[0] - 1][1]) / 2, 2 * span.font.size)
        return max(0, span.centre - (left + right) / 2, (left + right) / 2 - slack - span.centre)

    def repeats(run: range) -> bool:
        names = [tuple(stack) for stack in stacks[run.start : run.stop] if stack]
        return len(set(names)) < len(names)

    runs = [range(first, last + 1) for first in allowed for last in allowed if first <= last]
    return min(runs, key=lambda run: (max(offset(run), span.font.size), repeats(run), -len(run)))
