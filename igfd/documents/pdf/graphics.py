"""Asks PDFium for what is drawn on a page: the rules of its tables, and its pictures."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pypdfium2 import PdfMatrix, raw

from igfd.documents.pdf.layout import Rule

THICKEST_RULE = 3.0
LONGEST_PATH = 2000  # in segments; a longer one is a drawing
TOUCHING = 1.2


@dataclass
class Graphics:
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    picture_area: float = 0.0
    shapes: int = 0


def graphics_of(page: Any, to_layout: Any) -> Graphics:
    found = Graphics()
    for kind, item, matrix in _objects(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, to_layout):
        bounds = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(item, *bounds)
        box = matrix.on_rect(*(edge.value for edge in bounds))
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            found.picture_area += (box[2] - box[0]) * (box[3] - box[1])
            continue
        found.shapes += 1
        is_thin = min(box[2] - box[0], box[3] - box[1]) <= THICKEST_RULE
        for left, top, right, bottom in [box] if is_thin else _strokes(item, matrix):
            if bottom - top <= THICKEST_RULE < right - left:
                found.horizontals.append(Rule((top + bottom) / 2, left, right))
            elif right - left <= THICKEST_RULE < bottom - top:
                found.verticals.append(Rule((left + right) / 2, top, bottom))
    found.horizontals, found.verticals = _joined(found.horizontals), _joined(found.verticals)
    return found


def _objects(parent: Any, count: Any, get: Any, matrix: Any) -> Iterator[tuple[int, Any, Any]]:
    for index in range(count(parent)):
        item = get(parent, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = _matrix_of(item).multiply(matrix)
            yield from _objects(item, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, inner)
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield kind, item, matrix


def _matrix_of(item: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix)


def _strokes(path: Any, matrix: Any) -> Iterator[tuple[float, float, float, float]]:
    """The box of each straight part of an outline. The edge of a shaded area is not a rule."""
    fill, is_stroked, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    if not is_stroked.value or (count := raw.FPDFPath_CountSegments(path)) > LONGEST_PATH:
        return
    matrix, points = _matrix_of(path).multiply(matrix), []
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((*matrix.on_point(x.value, y.value), raw.FPDFPathSegment_GetType(segment)))
    for (x0, y0, _), (x1, y1, kind) in pairwise(points):
        if kind == raw.FPDF_SEGMENT_LINETO:
            yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _joined(rules: list[Rule]) -> list[Rule]:
    """A table's rule is often drawn one cell at a time."""
    level, snapped = -1e9, []
    for rule in sorted(rules):
        level = level if rule.at - level <= TOUCHING else rule.at
        snapped.append(Rule(level, rule.start, rule.end))
    joined: list[Rule] = []
    for rule in sorted(snapped):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + THICKEST_RULE:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, rule.end))
        else:
            joined.append(rule)
    return joined
