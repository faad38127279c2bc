"""The words of a text, for matching in any script."""

import re

UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
INDIC = r"\u0900-\u0963\u0966-\u0dff"  # whose vowel signs are not \w
WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W{UNSPACED}_]|[{INDIC}])+)")


def words(text: str) -> list[str]:
    """In lower case. A script without spaces gives every pair of neighbouring characters."""
    found: list[str] = []
    for run, word in WORD.findall(text.casefold()):
        found += [word] if word else (run[i : i + 2] for i in range(max(len(run) - 1, 1)))
    return found
