"""Finds the sentences that a claim rests on."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bm25s import stopwords

from igfd.documents.words import name_words, terms

LANGUAGES = ("EN_PLUS", "GERMAN", "FRENCH", "SPANISH", "RUSSIAN")
STOP_TERMS = frozenset(terms(" ".join(word for name in LANGUAGES for word in getattr(stopwords, f"STOPWORDS_{name}"))))
NEGATION = re.compile(
    r"\b(?:not?|never|neither|nor|none|cannot|without|nicht|kein\w*|pas|не)\b|n['’]t\b", re.IGNORECASE
)
MAX_SENTENCES = 5
MIN_ADDED_SHARE = 0.15  # of a claim, for a further sentence to count
VERBATIM_SHARE = 0.75


class Match(NamedTuple):
    places: list[int]  # best first
    share: float  # of the claim's words that they hold, with a rare word counting for more
    is_verbatim: bool  # One or two sentences say nearly all of it, with the same names, figures and negation.


def content_terms(text: str) -> set[str]:
    return set(terms(text)) - STOP_TERMS


class Support:
    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.terms = texts, [set(terms(text)) for text in texts]
        self._counts = Counter(term for own in self.terms for term in own)

    def of(self, claim: str) -> Match:
        """Picks in turn the sentence that holds most of what is left of the claim."""
        left, places, related = content_terms(claim), list[int](), content_terms(claim)
        # The first word has a capital without being a name.
        named = set(terms(" ".join(name_words(re.sub(r"^\W*[A-Z][a-z]+\b", "", claim)))))
        total = self._weight(left)

        def worth(place: int) -> tuple[float, float]:
            """One common word is a coincidence. Of two equal sentences, the one that links to those picked is meant."""
            added = left & self.terms[place]
            counts = not places or len(added) > 1 or bool(added & named)
            return self._weight(added) * counts, self._weight(related & self.terms[place])

        while left and self.texts and len(places) < MAX_SENTENCES:
            best = max(range(len(self.texts)), key=worth)
            if worth(best)[0] <= MIN_ADDED_SHARE * total * bool(places):
                break
            places.append(best)
            left -= self.terms[best]
            related |= self.terms[best] - STOP_TERMS
        if not places:
            return Match([], 0, False)
        share = 1 - self._weight(left) / total
        is_alike = bool(NEGATION.search(claim)) == bool(NEGATION.search(self.texts[places[0]]))
        return Match(places, share, share >= VERBATIM_SHARE and len(places) <= 2 and is_alike and not named & left)

    def _weight(self, some: set[str]) -> float:
        return math.fsum(math.log(1 + len(self.texts) / max(self._counts[term], 1)) for term in some)
