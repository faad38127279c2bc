"""Joins superscripts and subscripts to their words, by their place alone, since a browser writes them last."""

import re
from bisect import bisect
from collections import defaultdict

from igfd.documents.pdf.layout import Word

TOUCHING = 0.12  # ems
LONGEST = 12  # characters


def with_superscripts(words: list[Word]) -> list[Word]:
    rows: dict[tuple[float, float], list[Word]] = defaultdict(list)
    for word in words:
        rows[round(word.baseline, 1), word.font.size].append(word)
    levels = sorted(rows)
    for baseline, size in levels:
        near = levels[bisect(levels, (baseline - size, 0)) : bisect(levels, (baseline + 1.5 * size, 0))]
        larger = [(y, em) for y, em in near if 0.4 * em < size < 0.9 * em and -0.4 * em < y - baseline < 0.7 * em]
        if larger:
            bases = sorted((word for level in larger for word in rows[level]), key=lambda word: word.left)
            for word in rows[baseline, size]:
                _place(word, bases)
    return [word for word in words if word.text]


def _place(word: Word, bases: list[Word]) -> None:
    """Moves a small word's text into the word that it belongs to, and leaves it empty."""
    index = bisect(bases, word.left, key=lambda base: base.left)
    before = next((b for b in bases[max(index - 3, 0) : index][::-1] if b.text and abs(_gap(b, word)) < 0.6), None)
    after = next((b for b in bases[index : index + 2] if b.text and -0.1 < _gap(word, b) < 1.5), None)
    if not (base := before or after) or not word.text:
        return
    is_raised = base.baseline - word.baseline > 0.15 * base.font.size
    ends_word, starts_word = before and _gap(before, word) < TOUCHING, after and _gap(word, after) < TOUCHING
    if len(word.text) > LONGEST or not (is_raised or ends_word or starts_word):
        word.baseline = base.baseline
        return
    if after and after.text.startswith(("⁄", "/")):  # a fraction's numerator
        after.text, after.left = word.text + after.text, word.left
    elif before and (ends_word or not starts_word):
        marked = _raised(word.text) if _gap(before, word) < 0.2 else _spaced(word.text)
        before.text, before.right = before.text + (marked if is_raised else word.text), max(before.right, word.right)
        if after and starts_word:
            before.text, before.right, after.text = before.text + after.text, after.right, ""
    elif after:
        after.text, after.left = (f"{_note(word.text)} " if is_raised else word.text) + after.text, word.left
    word.text = ""


def _gap(first: Word, second: Word) -> float:
    return (second.left - first.right) / max(first.font.size, second.font.size)


def _raised(text: str) -> str:
    """Keeps a raised number marked, so that 10^6 does not become 106."""
    return f"^{text}" if re.fullmatch(r"[-−+]?\d[\d.,]*", text) else _note(text)


def _spaced(text: str) -> str:
    return note if (note := _note(text)) != text else f" {text}"


def _note(text: str) -> str:
    return re.sub(r"\(?(\d+)\)?,?", r"[^\1]", text) if re.fullmatch(r"(?:\(?\d{1,3}\)?,?)+", text) else text
