"""Joins superscripts and subscripts to their words, by their place alone, since a browser writes them last."""

import re
from bisect import bisect
from collections import defaultdict

from igfd.documents.pdf.layout import Word

LONGEST = 12  # characters


def with_superscripts(words: list[Word]) -> list[Word]:
    rows: dict[tuple[float, float], list[Word]] = defaultdict(list)
    for word in words:
        rows[round(word.baseline, 1), word.font.size].append(word)
    levels = sorted(rows)
    for baseline, size in levels:
        near = levels[bisect(levels, (baseline - size, 0)) : bisect(levels, (baseline + 1.5 * size, 0))]
        larger = [(y, em) for y, em in near if size < 0.9 * em and -0.4 * em < y - baseline < 0.7 * em]
        if larger:
            bases = sorted((word for level in larger for word in rows[level]), key=lambda word: word.left)
            for word in rows[baseline, size]:
                _place(word, bases)
    return [word for word in words if word.text]


def _place(word: Word, bases: list[Word]) -> None:
    """Moves a small word's text into the word that it touches, and leaves it empty."""
    index = bisect(bases, word.left, key=lambda base: base.left)
    before = next(
        (b for b in bases[max(index - 3, 0) : index][::-1] if b.text and abs(word.left - b.right) < 0.6 * b.font.size),
        None,
    )
    after = next((b for b in bases[index : index + 2] if b.text and -1 < b.left - word.right < 1.5 * b.font.size), None)
    if not (base := before or after) or not word.text:
        return
    is_raised = base.baseline - word.baseline > 0.15 * base.font.size
    touches = [
        bool(other) and gap < 0.12 * base.font.size
        for other, gap in ((before, word.left - base.right), (after, after.left - word.right if after else 0))
    ]
    if len(word.text) > LONGEST or not (is_raised or any(touches)):
        word.baseline = base.baseline
        return
    if after and after.text.startswith(("⁄", "/")):  # a fraction's numerator
        after.text, after.left = word.text + after.text, word.left
    elif before and (touches[0] or not touches[1]):
        is_close = word.left - before.right < 0.2 * base.font.size
        before.text += (_raised(word.text) if is_close else _spaced(word.text)) if is_raised else word.text
        before.right = max(before.right, word.right)
        if after and touches[1]:
            before.text, before.right, after.text = before.text + after.text, after.right, ""
    elif after:
        after.text, after.left = (f"{_note(word.text)} " if is_raised else word.text) + after.text, word.left
    word.text = ""


def _raised(text: str) -> str:
    """Keeps a raised number marked, so that 10^6 does not become 106."""
    return f"^{text}" if re.fullmatch(r"[-−+]?\d[\d.,]*", text) else _note(text)


def _spaced(text: str) -> str:
    return note if (note := _note(text)) != text else f" {text}"


def _note(text: str) -> str:
    return re.sub(r"\(?(\d+)\)?,?", r"[^\1]", text) if re.fullmatch(r"(?:\(?\d{1,3}\)?,?)+", text) else text
