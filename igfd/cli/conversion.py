"""The text of PDF, Word and HTML files. The last two become Markdown, which keeps their headings, lists and tables."""

import io
from contextlib import closing
from typing import Any

from igfd.text_files import decoded

BROKEN_WORD = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
UNSEEN = "head, script, style, template, svg, [hidden]"
INLINE = ["a", "b", "strong", "i", "em", "img", "blockquote"]  # whose Markdown would only clutter a sentence


def pdf_pages(data: bytes, name: str) -> list[str]:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = [page.get_textpage().get_text_range() for page in pdf]
    except pypdfium2.PdfiumError as error:
        raise ValueError(f"{name} cannot be read as a PDF. {error}") from None
    return [text.replace("\r\n", "\n").replace(BROKEN_WORD, "-") for text in pages]


def docx_text(data: bytes, name: str) -> str:
    import mammoth

    try:
        no_images = mammoth.images.img_element(lambda image: {})
        page = mammoth.convert_to_html(io.BytesIO(data), convert_image=no_images, style_map="p.Title => h1:fresh")
    except Exception as error:  # it raises whatever its zip and XML readers do
        raise ValueError(f"{name} cannot be read as a Word file, and may be damaged or have a password.") from error
    return _markdown(page.value, name)


def html_text(data: bytes, name: str) -> str:
    return _markdown(decoded(data, name), name)


def _markdown(page: str, name: str) -> str:
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    soup = BeautifulSoup(page, "lxml")
    for element in soup.select(UNSEEN):
        element.extract()
    for table in soup.select("table:has(table, h1, h2, h3)"):  # it lays the page out, and holds no rows of data
        for part in [table, *(cell for cell in table.select("tr, td, th") if cell.find_parent("table") is table)][::-1]:
            part.name = "div"
    options: dict[str, Any] = {"escape_asterisks": False, "escape_underscores": False, "table_infer_header": True}
    try:
        return str(MarkdownConverter(heading_style="atx", strip=INLINE, **options).convert_soup(soup))
    except RecursionError:
        raise ValueError(f"{name} nests its elements too deeply to be read. Save it as text.") from None
