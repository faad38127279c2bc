"""Joins wrapped lines into paragraphs, list items and code."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from igfd.documents.pdf.layout import Line, Paragraph
from igfd.documents.pdf.lines import joined
from igfd.documents.pdf.patterns import BULLETS, ENUMERATOR, SECTION_NUMBER, SENTENCE_END

BULLET = re.compile(rf"[{BULLETS}] ?|[-–] ")
DIVIDER = re.compile(r"[-_=* ]{9,}x?")
FIELD = re.compile(r"[^\s:a-z][^:.,]{1,30}: \S")


def usual_leading(regions: Iterable[list[Line]], default: float) -> float:
    """The distance in ems from one line of a paragraph to the next."""
    pairs = (pair for lines in regions for pair in pairwise(lines) if not SENTENCE_END.search(pair[0].text))
    gaps = Counter(
        round((b.baseline - a.baseline) / b.font.size, 1)
        for a, b in pairs
        if a.width > 12 * a.font.size and a.font == b.font and len(a.spans) == 1 and not b.text[0].isupper()
    )
    return next((min(gap, 2.6) for gap, count in gaps.most_common(1) if count > 1), default)


def paragraphs_of(lines: list[Line], edge: float, leading: float, has_code: bool) -> Iterator[Paragraph]:
    """`edge` is where a full line ends. A typescript has no code, though all its lines are monospaced."""
    groups: list[list[Line]] = []
    for line in lines:
        if DIVIDER.fullmatch(line.text) and not (has_code and line.font.monospaced):
            continue
        if groups and _continues(groups[-1], line, edge, leading, has_code):
            groups[-1].append(line)
        else:
            groups.append([line])
    for is_code, run in groupby(groups, key=lambda group: has_code and all(line.font.monospaced for line in group)):
        if is_code:
            yield _code([line for group in run for line in group])
            continue
        for group in run:
            text = joined(line.text for line in group)
            bullet = BULLET.match(text)
            yield Paragraph(text[bullet.end() :], group, "item") if bullet else Paragraph(text, group)


def starts_item(text: str) -> bool:
    first = text.split(" ")[0]
    return bool(BULLET.match(text) or ENUMERATOR.fullmatch(first) or SECTION_NUMBER.fullmatch(first))


def _continues(group: list[Line], line: Line, edge: float, leading: float, has_code: bool) -> bool:
    """Whether a line carries on a paragraph. `room` is what would be left of the line above after its first word."""
    above, size = group[-1], line.font.size
    gap = (line.baseline - above.baseline) / size
    has_ended = bool(SENTENCE_END.search(above.text))
    runs_on = not has_ended and line.text[0].islower() and not starts_item(line.text)
    if abs(above.font.size - size) > (0.2 if runs_on or line.font.monospaced else 0.07) * size:
        return False
    widest = max(leading, 1.2) * (1.6 if runs_on else 1.22)
    if gap > (max(widest, 2.6) if runs_on and above.width > 18 * size else widest) or line.text[0] in BULLETS:
        return False
    first_word = min(line.words[0].right - line.words[0].left, 12 * size if line.text[0].isascii() else 5 * size)
    room = edge - above.right - first_word
    # A long line is judged against its own paragraph, which may be narrower than the rest of the page.
    measure = max(other.right for other in [*group[-3:], line]) if above.width > 18 * size else edge
    is_short = measure - above.right - first_word > 0.3 * (measure - above.left)
    if has_code and above.font.monospaced != line.font.monospaced:
        is_inline = not above.font.monospaced or len(group) > 1
        is_cut = not has_ended or above.words[-1].font.monospaced
        return is_inline and room < size and is_cut and abs(line.left - above.left) < 2 * size
    if runs_on:
        if room > (edge - above.left) / 2 and abs(line.left - above.left) > size:  # a term, and its definition
            return line.left > above.left
        return not (is_short and above.font.bold and not line.font.bold)
    if starts_item(line.text) and (has_ended or room > size or _is_next_item(above, line)):
        return False
    is_restyled = (above.font.bold, above.font.italic) != (line.font.bold, line.font.italic)
    if is_restyled and (room > size or has_ended or (above.font.bold and len(group) == 1)):
        return False
    if FIELD.match(line.text) and FIELD.match(above.text):
        return False
    if has_ended:
        is_indented = line.left > above.left + 0.7 * size and not (len(group) == 1 and starts_item(above.text))
        return room < size and not is_indented
    has_gaps = len(line.spans) + len(above.spans) > 3
    return not is_short and (room < 0 or not has_gaps)


def _is_next_item(above: Line, line: Line) -> bool:
    """After a full line, "(b)" may start an item or just be the sentence's next word."""
    is_hanging = len(line.words) > 1 and line.words[1].left - line.words[0].right > 0.6 * line.font.size
    return is_hanging or above.text.endswith((";", "; and", "; or")) or line.left < above.left - 2


def _code(lines: list[Line]) -> Paragraph:
    left, texts = min(line.left for line in lines), []
    for line in lines:
        text, end, pitch = "", left, 0.6 * line.font.size
        for word in line.words:
            pitch = (word.right - word.left) / len(word.text) or pitch
            text += " " * max(round((word.left - end) / max(pitch, 2)), bool(text)) + word.text
            end = word.right
        texts.append(text)
    return Paragraph("\n".join(texts), lines, "code")
