"""Opens a PDF and reads each page's words, from its text or by OCR."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import groupby, pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

from igfd.documents.notices import notify
from igfd.documents.pdf.extraction import TextLayer
from igfd.documents.pdf.forms import TickBox, as_word, flattened
from igfd.documents.pdf.graphics import Graphics, graphics_of
from igfd.documents.pdf.layout import Page
from igfd.documents.pdf.ocr import recognised

PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents.
ILLEGIBLE = "has no text that OCR can read on {pages}. OCR reads Latin, Chinese and Japanese script."
UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def pages_of(data: bytes, source: str) -> list[Page]:
    """Pages that cannot be read are named in a warning, or in an error if there are no others."""
    pages: list[Page] = []
    problems: dict[str, list[int]] = defaultdict(list)
    with PDFIUM, closing(_opened(data, source)) as pdf:
        for number in range(1, len(pdf) + 1):
            try:
                page, boxes = flattened(pdf, number - 1)
                with closing(page):
                    typed, needs_ocr = _typed(page, boxes, number)
                    pages.append(typed)
                    if needs_ocr and (scanned := recognised(page, number)):
                        pages[-1] = _better(typed, scanned)
                    elif needs_ocr:
                        problems[ILLEGIBLE].append(number)
            except pypdfium2.PdfiumError:
                problems["is damaged at {pages}."].append(number)
            except ImportError as error:
                problems[f"needs OCR for {{pages}}. {error}"].append(number)
        _add_bookmarks(pdf, pages)
    messages = [f"{source} {text.replace('{pages}', _named(numbers))}" for text, numbers in problems.items()]
    if messages and not any(map(_body_letters, pages)):
        raise ValueError(" ".join(messages))
    for message in messages:
        notify(message)
    return pages


def _named(numbers: Iterable[int]) -> str:
    """Such as "pages 2, 5-9"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page {listed}" if listed.isdecimal() else f"pages {listed}"


def _opened(data: bytes, source: str) -> Any:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        cause = "It has a password. Save a copy without one." if is_locked else "It is damaged, or of another format."
        raise ValueError(f"{source} cannot be read as a PDF. {cause}") from None
    if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        pdf.init_forms()  # This draws the values that a form holds but does not show.
    return pdf


def _add_bookmarks(pdf: Any, pages: list[Page]) -> None:
    """Walks the outline here, since pypdfium2 would log a circular one to the terminal."""
    by_index, seen = {page.number - 1: page for page in pages}, set()
    stack = [(1, raw.FPDFBookmark_GetFirstChild(pdf, None))]
    while stack:
        level, handle = stack.pop()
        if handle and bytes(handle) not in seen:
            seen.add(bytes(handle))
            bookmark = pypdfium2.PdfBookmark(handle, pdf, level)
            if (target := bookmark.get_dest()) and (page := by_index.get(target.get_index())):
                with suppress(UnicodeDecodeError):
                    page.bookmarks.append((level, bookmark.get_title()))
            stack.append((level, raw.FPDFBookmark_GetNextSibling(pdf, handle)))
            stack.append((level + 1, raw.FPDFBookmark_GetFirstChild(pdf, handle)))


def _typed(page: Any, boxes: list[TickBox], number: int) -> tuple[Page, bool]:
    """The page's own text, and whether it needs OCR."""
    layer = TextLayer(page)
    words, sideways = layer.words()
    words += [as_word(box, layer.to_layout) for box in boxes]
    # A browser draws each letter as an object of its own, so looking through them is kept for pages that need it.
    jumps = sum(word.left - before.right > 0.6 * word.font.size for before, word in pairwise(words))
    drawn = graphics_of(page, layer.to_layout) if jumps > 1 or len(words) < 200 else Graphics()
    is_garbled = len(UNMAPPED.findall(layer.text)) > max(20, 0.3 * len(layer.text))
    typed = Page(
        number,
        layer.width,
        layer.height,
        [] if is_garbled else words,
        drawn.horizontals,
        drawn.verticals,
        sideways,
        layer.right_to_left,
    )
    return typed, is_garbled or _is_scan(typed, drawn)


def _is_scan(page: Page, drawn: Graphics) -> bool:
    """A scan may have a typed page number or stamp. Text that was turned into outlines needs OCR too."""
    letters = _body_letters(page)
    share = drawn.picture_area / (page.width * page.height)
    return (share > 0.6 and letters < 200) or (letters < 40 and (share > 0.03 or drawn.shapes > 200))


def _body_letters(page: Page) -> int:
    return sum(len(word.text) for word in page.words if 0.03 * page.height < word.baseline < 0.9 * page.height)


def _better(typed: Page, scanned: Page) -> Page:
    """Typed text is exact, so it gives way only if OCR finds more."""
    typed_length, scanned_length = (sum(len(word.text) for word in page.words) for page in (typed, scanned))
    return scanned if scanned_length > 1.1 * typed_length else typed
