"""Makes what was filled into a form, or written on a page as an annotation, part of the page's text."""

from contextlib import closing
from typing import Any

from pypdfium2 import raw

from igfd.documents.pdf.layout import Font, Word

TickBox = tuple[bool, tuple[float, float, float, float]]  # whether it is ticked, and where it is


def flattened(pdf: Any, index: int) -> tuple[Any, list[TickBox]]:
    """The page with its annotations drawn in, and its tick boxes, whose ticks may be drawings."""
    page, boxes, is_annotated = pdf[index], [], False
    for position in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, position)
        is_annotated |= raw.FPDFAnnot_GetSubtype(annotation) != raw.FPDF_ANNOT_LINK
        if pdf.formenv and (box := _tick_box(pdf.formenv, annotation)):
            boxes.append(box)
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
        raw.FPDFPage_CloseAnnot(annotation)
    if not is_annotated:
        return page, boxes
    with closing(page):
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    return pdf[index], boxes  # The text shows only when the page is loaded again.


def as_word(box: TickBox, to_layout: Any) -> Word:
    is_ticked, rectangle = box
    left, top, right, bottom = to_layout.on_rect(*rectangle)
    return Word("☒" if is_ticked else "☐", left, right, (top + bottom) / 2 + 3.5, Font(10))


def _tick_box(form: Any, annotation: Any) -> TickBox | None:
    kinds = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
    is_hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
    if is_hidden or raw.FPDFAnnot_GetFormFieldType(form, annotation) not in kinds:
        return None
    edges = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, edges)
    return bool(raw.FPDFAnnot_IsChecked(form, annotation)), (edges.left, edges.bottom, edges.right, edges.top)
