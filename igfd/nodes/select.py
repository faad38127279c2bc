"""Picks the evidence from each sub-question's ranking (Eq. 15)."""

from igfd.ranking.ranker import by_links
from igfd.ranking.selection import by_gain, evidence_of, evidence_size, take_turns
from igfd.records import Scored
from igfd.roles import Models
from igfd.state import State, Update, settings_of


def select(state: State, models: Models) -> Update:
    settings = settings_of(state)
    rankings = [ranking_of(state, question) for question in state["sub_questions"]]
    ranking = take_turns(rankings)
    size = settings.evidence_count or evidence_size(rankings, settings.top_percent, settings.min_evidence)
    return {
        "ranking": [scored["sentence"] for scored in ranking],
        "selected": size,
        "evidence": [evidence_of(scored, state["sentences"], state["sources"]) for scored in ranking[:size]],
    }


def ranking_of(state: State, question: str) -> list[Scored]:
    settings, scores = settings_of(state), state["scores"][state["sub_questions"].index(question)]
    follows_links = settings.selection == "linked" and not settings.random_gains
    return by_links(question, scores, state["sentences"]) if follows_links else by_gain(scores)
