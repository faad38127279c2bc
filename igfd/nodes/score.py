"""Scores the shortlisted sentences under each sub-question (Eq. 18 and 19)."""

from functools import partial

from igfd.nodes.tracing import as_scorer_run
from igfd.prompts.material import identities, presented
from igfd.ranking.gain import information_gains, random_gains
from igfd.ranking.shortlist import shortlists
from igfd.roles import Models
from igfd.state import State, Update, settings_of


def score(state: State, models: Models) -> Update:
    """Scores what no earlier hop has: new sub-questions, and the sentences retrieved for them."""
    settings, questions = settings_of(state), state["sub_questions"]
    atoms = dict(enumerate(state["atoms"]))

    def materials(index: int) -> list[str]:
        sentence = state["sentences"][index]
        return [presented(sentence, settings.titles, atom) for atom in atoms.get(index) or [sentence["text"]]]

    earlier = [*state["scores"], *([] for _ in questions[len(state["scores"]) :])]
    known = [{scored["sentence"] for scored in scores} for scores in earlier]
    candidates = [
        {index: materials(index) for index in chosen if index not in done}
        for chosen, done in zip(shortlists_of(state, questions), known, strict=True)
    ]
    if settings.random_gains:
        scores, steps = random_gains(questions, candidates, settings.seed), {}
    else:
        scorer, cache = models.scorer, models.cache
        gains = partial(information_gains, questions, candidates, settings.template, scorer, cache)
        scores, usage = as_scorer_run(questions, state["sentences"], earlier, gains)
        steps = {"score": usage}
    return {
        "scores": [old + new for old, new in zip(earlier, scores, strict=True)],
        "usage": {"steps": steps, "sentences": {"scored": len(set[int]().union(*known, *candidates))}},
    }


def shortlists_of(state: State, questions: list[str]) -> list[list[int]]:
    settings = settings_of(state)
    texts = identities(state["sentences"], settings.titles)
    return shortlists(texts, questions, settings.shortlist)
