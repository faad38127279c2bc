"""The text of PDF, Word and HTML files. The last two become Markdown."""

import io
import re
import zipfile
from collections.abc import Callable
from contextlib import closing
from typing import Any

from igfd.text_files import decoded

Warn = Callable[[str], None]

LINE_END_HYPHEN = "\ufffe"  # PDFium's mark
BROKEN_WORD = re.compile(rf"(?<!\w)(\w+){LINE_END_HYPHEN}(\w+)")
# Each heading moves down a level, to stand under the document's title.
WORD_STYLES = "\n".join(
    ["p.Title => h1:fresh", *(f"p[style-name='Heading {n}'] => h{n + 1}:fresh" for n in range(1, 6))]
)
FIELD_TAG = re.compile(rb"</?w:fldSimple\b[^>]*>")


def pdf_pages(data: bytes, name: str) -> list[str]:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = [_page_text(pdf, number) for number in range(len(pdf))]
    except pypdfium2.PdfiumError as error:
        raise ValueError(f"{name} cannot be read as a PDF. {error}") from None
    known = {word.lower() for text in pages for word in re.findall(r"\w+", text)}

    def mended(match: re.Match[str]) -> str:
        return match.expand(r"\1\2" if (match[1] + match[2]).lower() in known else r"\1-\2")

    return [BROKEN_WORD.sub(mended, text).replace(LINE_END_HYPHEN, "-").replace("\r\n", "\n") for text in pages]


def _page_text(pdf: Any, number: int) -> str:
    from pypdfium2.raw import FLAT_NORMALDISPLAY, FPDFPage_Flatten

    with closing(pdf[number]) as page:
        FPDFPage_Flatten(page, FLAT_NORMALDISPLAY)  # what was typed into a form is text once the page is loaded again
    with closing(pdf[number]) as page:
        return str(page.get_textpage().get_text_range())


def docx_text(data: bytes, name: str, warn: Warn) -> str:
    import mammoth

    from igfd.cli.markdown import markdown_of

    try:
        no_images = mammoth.images.img_element(lambda image: {})
        page = mammoth.convert_to_html(_with_plain_fields(data), convert_image=no_images, style_map=WORD_STYLES)
    except Exception as error:  # it raises whatever its zip and XML readers do
        raise ValueError(f"{name} cannot be read as a Word file, and may be damaged or have a password.") from error
    if any("oMath" in message.message for message in page.messages):
        warn(f"{name} has equations, which are left out. Save it as PDF to keep them.")
    return markdown_of(page.value, name)


def _with_plain_fields(data: bytes) -> io.BytesIO:
    """mammoth drops a simple field, such as a date or a cross-reference, with its text."""
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(plain, "w") as archive:
        for part in (part for part in given.namelist() if part.endswith((".xml", ".rels"))):
            archive.writestr(part, FIELD_TAG.sub(b"", given.read(part)))
    return plain


def html_text(data: bytes, name: str, warn: Warn) -> str:
    from bs4.dammit import EncodingDetector

    from igfd.cli.markdown import markdown_of

    is_declared = EncodingDetector.find_declared_encoding(data, is_html=True) is not None
    return markdown_of(decoded(data, name, is_declared), name)
