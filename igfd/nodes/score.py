"""Shortlists sentences, and scores them under each sub-question (Eq. 18 and 19)."""

from functools import partial

from igfd.nodes.tracing import as_scorer_run
from igfd.prompts.material import presented
from igfd.ranking.corpus import Corpus, corpus_for
from igfd.ranking.gain import Candidates, bounded, information_gains, passage_gains, random_gains
from igfd.ranking.shortlist import Judges, Relevance, sentence_relevance, shortlist
from igfd.records import StepUsage, total_usage
from igfd.roles import Models
from igfd.state import State, Update, settings_of


def score(state: State, models: Models) -> Update:
    """Scores what no earlier hop has: new sub-questions, and the sentences retrieved for them."""
    settings, corpus, spent = settings_of(state), corpus_of(state, models), list[StepUsage]()
    questions = [bounded(question, settings.passages) for question in state["sub_questions"]]
    earlier = [*state["scores"], *([] for _ in questions[len(state["scores"]) :])]
    known = [{scored["sentence"] for scored in scores} for scores in earlier]
    judges = _judges(state, models, corpus, spent)
    chosen = [
        _unscored(state, question, corpus, judges, done) if models.retriever or not done else {}
        for question, done in zip(questions, known, strict=True)
    ]
    candidates = [_materials(state, list(each)) for each in chosen]
    if settings.random_gains:
        scores, steps = random_gains(questions, candidates, settings.seed), {}
    else:
        gains = partial(information_gains, questions, candidates, settings.template, models.scorer, models.cache)
        scores, usage = as_scorer_run(questions, state["sentences"], earlier, gains)
        steps = {"score": total_usage(usage, *spent)}
    return {
        "scores": [
            old + [scored | {"relevance": relevance[scored["sentence"]]} for scored in new]
            for old, new, relevance in zip(earlier, scores, chosen, strict=True)
        ],
        "usage": {"steps": steps, "sentences": {"scored": len(set[int]().union(*known, *chosen))}},
    }


def corpus_of(state: State, models: Models) -> Corpus:
    return corpus_for(state["sentences"], settings_of(state).titles, models.cache.if_on_disk)


def _judges(state: State, models: Models, corpus: Corpus, spent: list[StepUsage]) -> Judges:
    settings = settings_of(state)
    # Where every sentence will be evidence, gain alone puts them in order.
    is_all_evidence = len(corpus.originals) <= settings.least_evidence
    if is_all_evidence or settings.random_gains or not settings.passages:
        return Judges()
    gains = partial(passage_gains, settings.template, models.scorer, models.cache, spent)
    return Judges(models.embedder, models.reranker, gains)


def _unscored(state: State, question: str, corpus: Corpus, judges: Judges, done: set[int]) -> dict[int, Relevance]:
    if done.issuperset(corpus.originals):
        return {}
    settings = settings_of(state)
    listed = shortlist(
        question, corpus, settings.shortlist, judges, state["retrieval_ranks"], wanted=settings.least_evidence
    )
    new = [index for index in listed if index not in done]
    return {
        index: listed[index] | own
        for index, own in zip(new, sentence_relevance(question, corpus, new, judges), strict=True)
    }


def _materials(state: State, chosen: list[int]) -> Candidates:
    titles, sentences, atoms = settings_of(state).titles, state["sentences"], dict(enumerate(state["atoms"]))
    return {index: [presented(sentences[index], titles, atom) for atom in atoms.get(index) or [""]] for index in chosen}
