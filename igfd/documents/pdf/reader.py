"""The steps from a PDF's words to its Markdown, in order."""

from collections.abc import Iterator
from itertools import groupby

from langchain_core.documents import Document

from igfd.documents.pdf.columns import regions_of
from igfd.documents.pdf.continuation import continue_tables, hyphen_mender, join_sentences
from igfd.documents.pdf.grids import take_ruled_tables
from igfd.documents.pdf.headings import mark_headings
from igfd.documents.pdf.layout import Block, Font, Line, Page, Span, Table, Word
from igfd.documents.pdf.lines import lines_of, spans_of
from igfd.documents.pdf.margins import remove_margins
from igfd.documents.pdf.markdown import markdown_of
from igfd.documents.pdf.outline import follow_outline
from igfd.documents.pdf.paragraphs import paragraphs_of, usual_leading
from igfd.documents.pdf.tables import with_tables

Region = list[Line | Table]


def read_pdf(data: bytes, source: str) -> list[Document]:
    """A Document for each page that has text. A page that cannot be read is named in a warning."""
    from igfd.documents.pdf.pages import pages_of  # PDFium is loaded only when a PDF is read.

    pages = pages_of(data, source)
    remove_margins(pages)
    laid_out = [(page.number, region) for page in pages for region in _regions(page)]
    lines = [[item for item in region if isinstance(item, Line)] for _, region in laid_out]
    leading = usual_leading(lines)
    has_code = sum(len(line.text) * (-1 if line.font.monospaced else 4) for region in lines for line in region) > 0
    regions = [(number, list(_blocks(region, leading, has_code))) for number, region in laid_out]
    blocks: dict[int, list[Block]] = {page.number: [] for page in pages}
    for number, region in regions:
        blocks[number] += region
    mark_headings(list(blocks.values()))
    follow_outline([(page.bookmarks, blocks[page.number]) for page in pages])
    join_sentences(regions)
    continue_tables(list(blocks.values()))
    texts = {page.number: markdown_of(blocks[page.number], page.sideways) for page in pages}
    if not any(texts.values()):
        raise ValueError(f"{source} has no text.")
    mended = hyphen_mender(list(texts.values()))
    return [Document(mended(text), metadata={"source": source, "page": n}) for n, text in texts.items() if text]


def _regions(page: Page) -> Iterator[Region]:
    # A span stands in for each ruled table, which so takes its place in the reading order.
    tables = {f"\0{index}": table for index, table in enumerate(take_ruled_tables(page))}
    spans = spans_of(page.words, page.right_to_left)
    for name, table in tables.items():
        left, right = table.columns[0][0], table.columns[-1][1]
        above = [span for span in spans if span.baseline < table.top and span.left < right and left < span.right]
        order = max(above, key=lambda span: span.baseline).words[0].order if above else 0
        place = (name, left, right, table.top + 3, Font(10))
        spans.append(Span(*place, [Word(*place, order)]))
    for part in regions_of(spans):
        region: Region = []
        marks = [span for span in part if span.text in tables]
        placed = sorted([*lines_of(s for s in part if s.text not in tables), *marks], key=lambda span: span.baseline)
        for is_line, run in groupby(placed, key=lambda span: isinstance(span, Line)):
            if is_line:
                region += with_tables([line for line in run if isinstance(line, Line)], page.horizontals)
            else:
                region += [tables[span.text] for span in run]
        yield region


def _blocks(region: Region, leading: float, has_code: bool) -> Iterator[Block]:
    ends = sorted(item.right if isinstance(item, Line) else item.columns[-1][1] for item in region)
    edge = ends[len(ends) * 9 // 10] if ends else 0
    for _, run in groupby(region, key=type):
        items = list(run)
        yield from (item for item in items if isinstance(item, Table))
        yield from paragraphs_of([item for item in items if isinstance(item, Line)], edge, leading, has_code)
