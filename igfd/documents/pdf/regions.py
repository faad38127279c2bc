"""Lays a page out as regions in reading order, each with its lines and tables from top to bottom."""

from collections.abc import Iterator
from itertools import groupby

from igfd.documents.pdf.columns import split_at_gutters
from igfd.documents.pdf.grids import take_ruled_tables
from igfd.documents.pdf.layout import Font, Line, Page, Span, Table, Word
from igfd.documents.pdf.lines import lines_of, spans_of
from igfd.documents.pdf.tables import with_tables

Region = list[Line | Table]


def regions_of(page: Page) -> Iterator[Region]:
    ruled = take_ruled_tables(page)
    spans = spans_of(page.words, page.right_to_left)
    stand_ins = [_stand_in(table, spans) for table in ruled]
    tables = dict(zip(map(id, stand_ins), ruled, strict=True))
    for part in split_at_gutters(spans + stand_ins):
        placed = [*lines_of(span for span in part if id(span) not in tables), *(s for s in part if id(s) in tables)]
        region: Region = []
        for _, run in groupby(sorted(placed, key=lambda span: span.baseline), key=type):
            items = list(run)
            region += (tables[id(item)] for item in items if id(item) in tables)
            region += with_tables([item for item in items if isinstance(item, Line)], page.horizontals)
        yield region


def _stand_in(table: Table, spans: list[Span]) -> Span:
    """A span that holds a ruled table's place in the reading order."""
    left, right = table.columns[0][0], table.columns[-1][1]
    above = [span for span in spans if span.baseline < table.top and span.left < right and left < span.right]
    order = max(above, key=lambda span: span.baseline).words[0].order if above else 0
    place = ("Table", left, right, table.top + 3, Font(10))
    return Span(*place, [Word(*place, order)])
