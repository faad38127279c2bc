"""Reads scanned pages with RapidOCR, whose models come in its package and run on this machine."""

import math
import os
from functools import cache
from statistics import median
from typing import Any, NamedTuple

from igfd.documents.pdf.layout import Font, Page, Word
from igfd.extras import require

PIXELS = 2000  # along a page's longer side
SIZE_PER_HEIGHT = 0.8  # The box around a line is taller than its type.
LEGIBLE = 0.65  # the least confidence in a page
UPRIGHT = 0.95  # With less confidence, the page may be upside down.


class Reading(NamedTuple):
    """One line, as OCR found it."""

    text: str
    confidence: float
    corners: list[list[float]]  # clockwise from the top left

    @property
    def width(self) -> float:
        return math.dist(self.corners[0], self.corners[1])

    @property
    def height(self) -> float:
        return math.dist(self.corners[0], self.corners[3])

    @property
    def centre(self) -> tuple[float, float]:
        (left, top), _, (right, bottom), _ = self.corners
        return (left + right) / 2, (top + bottom) / 2

    @property
    def is_legible(self) -> bool:
        """The model drops the letters of a script that it does not know, and stays confident."""
        return self.confidence > 0.7 and 3 * len(self.text.replace(" ", "")) * self.height > self.width


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    require("onnxruntime", "ocr").disable_telemetry_events()
    # Its guess at which single lines are upside down garbles short figures, so whole pages are turned instead.
    settings = {"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0.0}
    return require("rapidocr", "ocr").RapidOCR(params=settings)


def recognised(page: Any, number: int) -> Page | None:
    """None if the page has nothing legible. Without the `ocr` extra, an ImportError names the install command."""
    width, height = page.get_size()
    rotation, readings = 0, _readings(page, 0)
    if sum(reading.height - reading.width for reading in readings) > 0:
        width, height, rotation, readings = height, width, 90, _readings(page, 90)
    if readings and _confidence(readings) < UPRIGHT:
        readings = max(readings, _readings(page, rotation + 180), key=_confidence)
    if _confidence(readings) < LEGIBLE:
        return None
    upright = [reading for reading in readings if reading.is_legible and reading.height < 2.5 * reading.width]
    return Page(number, width, height, _words(upright) if upright else [])


def _readings(page: Any, rotation: int) -> list[Reading]:
    engine, scale = _engine(), PIXELS / max(page.get_size())
    result = engine(page.render(scale=scale, rotation=rotation).to_numpy())
    if not getattr(result, "txts", None):
        return []
    return list(map(Reading, result.txts, result.scores, (result.boxes / scale).tolist()))


def _confidence(readings: list[Reading]) -> float:
    """The mean over the length of the lines."""
    length = sum(reading.width for reading in readings)
    return sum(reading.width * reading.confidence for reading in readings if reading.is_legible) / max(length, 1)


def _slope(readings: list[Reading]) -> float:
    """A short line's box says little about the tilt, but its neighbours in a table's row do."""
    slopes = [(r.corners[1][1] - r.corners[0][1]) / r.width for r in readings if r.width > 12 * r.height]
    for reading in readings:
        x, y = reading.centre
        steps = ((other.centre[0] - x, other.centre[1] - y) for other in readings)
        if step := min(((dx, dy) for dx, dy in steps if dx > 1 and abs(dy) < reading.height / 2), default=None):
            slopes.append(step[1] / step[0])
    return median(slopes or [0])


def _words(readings: list[Reading]) -> list[Word]:
    """Straightens a tilted page, and shares each line's width among its words by their lengths."""
    slope = _slope(readings)
    usual = median(reading.height for reading in readings)
    words: list[Word] = []
    for reading in readings:
        # A box's height varies with its letters, so only a much taller one has larger type.
        font = Font(round(SIZE_PER_HEIGHT * (reading.height if reading.height > 1.45 * usual else usual), 1))
        x, y = reading.centre
        width = max(reading.width - 0.3 * font.size, 1)
        left, baseline = x + slope * y - width / 2, y - slope * x + 0.3 * font.size
        parts = reading.text.split()
        pitch = width / len(" ".join(parts))
        for part in parts:
            words.append(Word(part, left, left + pitch * (len(part) + 0.5), baseline, font, len(words)))
            left += pitch * (len(part) + 1)
    return words
