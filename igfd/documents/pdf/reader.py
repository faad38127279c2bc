"""The steps from a PDF's words to its Markdown, in order."""

from collections.abc import Iterator
from itertools import groupby

from langchain_core.documents import Document

from igfd.documents.pdf.continuation import continue_tables, hyphen_mender, join_sentences
from igfd.documents.pdf.headings import mark_headings
from igfd.documents.pdf.layout import Block, Line, Table
from igfd.documents.pdf.margins import remove_margins
from igfd.documents.pdf.markdown import markdown_of
from igfd.documents.pdf.outline import follow_outline
from igfd.documents.pdf.paragraphs import paragraphs_of, usual_leading
from igfd.documents.pdf.regions import Region, regions_of


def read_pdf(data: bytes, source: str) -> list[Document]:
    """A Document for each page that has text. A page that cannot be read is named in a warning."""
    from igfd.documents.pdf.pages import pages_of  # PDFium is loaded only when a PDF is read.

    pages = pages_of(data, source)
    remove_margins(pages)
    laid_out = [(page.number, region) for page in pages for region in regions_of(page)]
    lines = [[item for item in region if isinstance(item, Line)] for _, region in laid_out]
    leading = usual_leading(lines, default=1.3)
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


def _blocks(region: Region, leading: float, has_code: bool) -> Iterator[Block]:
    ends = sorted(item.right if isinstance(item, Line) else item.columns[-1][1] for item in region)
    edge = ends[len(ends) * 9 // 10] if ends else 0
    # One file may have both single and double spacing.
    leading = max(leading, usual_leading([[item for item in region if isinstance(item, Line)]], default=leading))
    for _, run in groupby(region, key=type):
        items = list(run)
        yield from (item for item in items if isinstance(item, Table))
        yield from paragraphs_of([item for item in items if isinstance(item, Line)], edge, leading, has_code)
