"""Reads the text of a PDF, page by page."""

import re
import warnings
from contextlib import closing
from typing import Any

from langchain_core.documents import Document

LINE_END_HYPHEN = "\ufffe"  # PDFium's mark
BROKEN_WORD = re.compile(rf"(?<!\w)(\w+){LINE_END_HYPHEN}(\w+)")


def read_pdf(data: bytes, source: str) -> list[Document]:
    pages = dict(enumerate(_page_texts(data, source), start=1))
    blank = [str(number) for number, text in pages.items() if not text.strip()]
    if len(blank) == len(pages):
        raise ValueError(f"{source} has no text. If it is a scan, put it through OCR first.")
    if blank:
        warnings.warn(f"{source} has no text on page {', '.join(blank)}. A scanned page needs OCR.", stacklevel=2)
    return [Document(text, metadata={"source": source, "page": n}) for n, text in pages.items() if text.strip()]


def _page_texts(data: bytes, name: str) -> list[str]:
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
