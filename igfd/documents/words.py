"""The words of a text, for matching in any script."""

import re
from functools import lru_cache
from operator import add

from Stemmer import Stemmer

UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
INDIC = r"\u0900-\u0963\u0966-\u0dff"  # whose vowel signs are not \w
WORD = re.compile(rf"([{UNSPACED}]+)|((?:[^\W{UNSPACED}_]|[{INDIC}])+)")
STEM_LETTERS = 6
TERM_LETTERS = 8
TERM_LETTERS_BEYOND_ASCII = 5
SURROGATES = re.compile(r"[\ud800-\udfff]")


def one_line(text: str) -> str:
    """The text with single spaces, and without the lone surrogates that no tokenizer can encode."""
    return " ".join(SURROGATES.sub("\ufffd", text).split())


def words(text: str) -> list[str]:
    """In lower case. A script without spaces gives every pair of neighbouring characters."""
    found: list[str] = []
    for run, word in WORD.findall(text.casefold()):
        found += [word] if word else map(add, run, run[1:]) if len(run) > 1 else [run]
    return found


def name_words(text: str) -> list[str]:
    """The words that could name something: those with a capital, numbers, and all of a script with no case."""
    return words(" ".join(match[0] for match in WORD.finditer(text) if not match[0].islower()))


def stems(text: str) -> set[str]:
    """Words cut short, which joins most of their forms in any language. Codes and numbers stay whole."""
    return {word[:STEM_LETTERS] if word.isalpha() else word for word in words(text)}


def names(text: str) -> set[str]:
    return stems(" ".join(name_words(text)))


def terms(text: str) -> list[str]:
    """The words as an index holds them, so that "inventory" finds "inventories"."""
    return list(map(_remembered_term, words(text)))


def term_of(word: str) -> str:
    """Snowball's English stem, cut short to join the forms of other languages too, whose stemmers need the language."""
    if not word.isascii():
        return word[:TERM_LETTERS_BEYOND_ASCII] if not any(map(str.isdigit, word)) else word
    # A stemmer is not safe from several threads.
    return str(Stemmer("english", 0).stemWord(word))[:TERM_LETTERS] if word.isalpha() else word


_remembered_term = lru_cache(200_000)(term_of)
