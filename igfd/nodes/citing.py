"""Ties an answer to the sentences that the reader was shown, and makes those its cited evidence."""

import re
from collections.abc import Iterable
from functools import cache

from igfd.prompts.long_answers import statements
from igfd.prompts.material import presented, presented_evidence
from igfd.ranking.index import highest
from igfd.ranking.selection import evidence_of
from igfd.ranking.support import Support, content_terms
from igfd.records import Scored, locate
from igfd.roles import Models
from igfd.state import State, Update, settings_of

MIN_SHARE = 0.5  # of a claim's words. With less, its sentence is looked for by meaning.
MAX_GROUNDS = 4
ARITHMETIC = re.compile(r"\d[^=]{0,12} [-+*/×÷x] [^=]*\d[^=]*[=≈]")


class Citer:
    """Its places count the evidence first, and then the other sentences that were shown."""

    def __init__(self, state: State, models: Models) -> None:
        self._state, self._models = state, models
        sentences, evidence, settings = state["sentences"], state["evidence"], settings_of(state)
        self._by_meaning = settings.passages
        others = set(state["shown"] if settings.passages else ()).difference(locate(evidence, sentences))
        self._others = [index for index in sorted(others) if not sentences[index]["is_label"]]
        self.texts = presented_evidence(evidence, sentences, titles=True)
        self.texts += (presented(sentences[index], titles=True) for index in self._others)
        self.material = " ".join(self.texts)
        self._support = Support(self.texts)
        self.match = cache(self._support.of)

    def places_of(self, claim: str) -> list[int]:
        match = self.match(claim)
        return match.places if match.share >= MIN_SHARE else self.nearest(claim, 1) or match.places or [0]

    def nearest(self, claim: str, count: int) -> list[int]:
        """By meaning, for a claim in other words or in another language."""
        if len(self.texts) <= count:
            return list(range(len(self.texts)))
        embedder = self._models.embedder if self._by_meaning else None
        return highest(embedder(self.texts) @ embedder.of_question(claim), count) if embedder else []

    def grounds_of(self, answer: str, reasoning: str) -> list[int]:
        """A sentence that holds a chain's answer, if any does, and then those that its steps restate."""
        steps = [step.claim for step in statements(reasoning)]
        # An equation's digits match any sentence with figures, and the steps before it have named its own.
        matches = map(self.match, [step for step in steps if not ARITHMETIC.search(step)] or steps)
        places = list(
            dict.fromkeys(place for match in matches if match.share >= MIN_SHARE for place in match.places[:2])
        )
        places = places[:MAX_GROUNDS]
        wanted, asked = content_terms(answer) - {"yes"}, content_terms(f"{self._state['asked']} {reasoning}")
        holders = [place for place, own in enumerate(self._support.terms) if wanted and wanted <= own]
        if holders:
            best = max(holders, key=lambda place: (place in places, len(asked & self._support.terms[place])))
            places = list(dict.fromkeys([best, *places]))
        return places or (self.places_of(reasoning) if reasoning else [0])

    def numbered(self, places: Iterable[int]) -> dict[int, int]:
        """Each place's index into the evidence, to whose end the other sentences are added in this order."""
        count, cited = len(self._state["evidence"]), list(dict.fromkeys(places))
        added = [place for place in cited if place >= count]
        return {place: place if place < count else count + added.index(place) for place in cited}

    def cited(self, places: Iterable[int]) -> Update:
        state, numbers = self._state, self.numbered(places)
        gains = {scored["sentence"]: scored["gain"] for scores in state["scores"][::-1] for scored in scores}
        count = len(state["evidence"])
        added = [self._others[place - count] for place in numbers if place >= count]
        scores = (Scored(sentence=index, gain=gains.get(index, 0.0), token_bits=[]) for index in added)
        evidence = [evidence_of(scored, state["sentences"], state["sources"]) for scored in scores]
        return {"citations": list(numbers.values()), "evidence": state["evidence"] + evidence}
