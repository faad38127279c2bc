"""Finds the reading order, by cutting a page at the gutters between its columns of text."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from igfd.documents.pdf.layout import Line, Span
from igfd.documents.pdf.lines import lines_of
from igfd.documents.pdf.patterns import is_figure

NARROWEST_COLUMN = 8  # ems


def split_at_gutters(spans: list[Span]) -> list[list[Span]]:
    """Groups of spans in reading order, each of which is read from top to bottom."""
    for gutter in _gutters(spans):
        parts: list[list[Span]] = [[]]
        for band in _bands(spans, gutter):
            left, right = [s for s in band if s.left < gutter], [s for s in band if s.left >= gutter]
            if _are_columns(left, right):
                parts += [left, right, []]
            else:
                parts[-1] += band
        if len(parts) > 1:
            return [region for part in parts if part for region in split_at_gutters(part)]
    return [spans]


def _gutters(spans: list[Span]) -> list[float]:
    """A column shows itself by wide spans that start at one place, away from the left edge."""
    edge = min((span.left for span in spans), default=0)
    starts = Counter(
        span.left // 4
        for span in spans
        if min(span.width, span.left - edge) > NARROWEST_COLUMN * span.font.size and not is_figure(span.text)
    )
    common = [4 * start for start, _ in starts.most_common(6) if starts[start] + starts[start + 1] > 1]
    # Those spans may be indented, so the gutter is the clearest place shortly before them.
    return [
        min(
            (start - step for step in range(26, 0, -4)), key=lambda x: sum(span.left < x < span.right for span in spans)
        )
        for start in common
    ]


def _bands(spans: list[Span], gutter: float) -> Iterator[list[Span]]:
    """Cuts above and below each line that crosses the gutter, and at wide gaps across the page."""
    band: list[Span] = []
    for line in lines_of(spans):
        crosses = any(span.left < gutter < span.right for span in line.spans)
        if band and (crosses or line.baseline - band[-1].baseline > 4 * line.font.size):
            yield band
            band = []
        if crosses:
            yield line.spans
        else:
            band += line.spans
    yield band


def _are_columns(left: list[Span], right: list[Span]) -> bool:
    """Tells columns of text from the columns of a table."""
    if len(left) < 2 or len(right) < 2:
        return False
    sides = lines_of(left), lines_of(right)
    inner = [line.spans[-1] for line in sides[0]], [line.spans[0] for line in sides[1]]
    if min(map(len, inner)) < 2:
        return False
    # Most files hold one column after the other, and a table one row after the other.
    order = sorted((span.words[0].order, side) for side in (0, 1) for span in inner[side])
    switches = sum(a[1] != b[1] for a, b in pairwise(order))
    if switches <= max(1, min(map(len, inner)) // 6):
        return all(_has_text(side) for side in sides)
    widths = sorted(median(span.width for span in side) for side in inner)
    return all(map(_is_prose, inner)) and widths[0] > 0.6 * widths[1]


def _has_text(lines: list[Line]) -> bool:
    wide = sum(any(span.width > NARROWEST_COLUMN * span.font.size for span in line.spans) for line in lines)
    return wide >= max(2, len(lines) / 5)


def _is_prose(spans: list[Span]) -> bool:
    """Most lines are full, and some sentence runs on into the next line."""
    measure = sorted(span.width for span in spans)[len(spans) * 4 // 5]
    full = sum(span.width > max(0.75 * measure, NARROWEST_COLUMN * span.font.size) for span in spans)
    run_on = sum(span.text[0].isalpha() and not span.text[0].isupper() for span in spans[1:])
    return len(spans) > 2 and full >= 0.6 * len(spans) and run_on >= len(spans) / 5
