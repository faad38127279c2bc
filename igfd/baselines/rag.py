"""Retrieval-augmented generation: hybrid search and a cross-encoder pick passages, and the reader votes over them."""

from igfd.baselines.baseline import SAMPLING, Baseline, in_sequence, plain_reading
from igfd.graph.wiring import Builder, add_sample_and_vote
from igfd.nodes.causal_prompt import automatic_budget
from igfd.nodes.score import corpus_of
from igfd.prompts.material import passages
from igfd.ranking.context import Context, CountTokens, around, budget_for
from igfd.ranking.selection import evidence_of
from igfd.ranking.shortlist import Judges, best_first, sentence_relevance, shortlist
from igfd.records import Scored
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import EvidenceResult, State, Update, settings_of


def wiring(models: Models, settings: Settings) -> Builder:
    graph = in_sequence(models, settings, prompt, prompt=rerank)
    add_sample_and_vote(graph, models, after="prompt")
    return graph


def evidence_wiring(models: Models, settings: Settings) -> Builder:
    return in_sequence(models, settings, prompt=rerank, result=EvidenceResult)


def rerank(state: State, models: Models) -> Update:
    """Ranks the passages, and then their sentences, by the sum of the index's and the cross-encoder's z-scores."""
    settings, corpus, judges = settings_of(state), corpus_of(state, models), Judges(models.embedder, models.reranker)
    wanted = settings.least_evidence
    listed = shortlist(
        state["asked"], corpus, settings.shortlist, judges, state["retrieval_ranks"], follows_names=False, wanted=wanted
    )
    own = sentence_relevance(state["asked"], corpus, list(listed), judges)
    ranking = best_first({index: listed[index] | relevance for index, relevance in zip(listed, own, strict=True)})
    ranking.sort(key=lambda index: state["sentences"][index]["is_label"])
    best = (Scored(sentence=index, gain=0.0, token_bits=[]) for index in ranking[:wanted])
    evidence = [evidence_of(scored, state["sentences"], state["sources"]) for scored in best]
    return {"ranking": ranking, "evidence": evidence, "usage": {"sentences": {"scored": len(ranking)}}}


def prompt(state: State, models: Models) -> Update:
    shown = shown_passages(state, models.reader.count_tokens, automatic_budget(state, models.reader))
    # It gets IGFD's examples and calculator, so that the two differ in what they read and in the checks.
    reading = plain_reading(state, passages(shown, state["sentences"], titles=True)) | {"layout": "passages"}
    return {"reading": reading, "shown": shown, "usage": {"sentences": {"shown": len(shown)}}}


def shown_passages(state: State, count: CountTokens, automatic: int) -> list[int]:
    context, budget = Context(state["sentences"], count), budget_for(settings_of(state).context_tokens, automatic)
    context.fill(around(state["ranking"], state["sentences"]), budget)
    return context.shown


READS = SAMPLING | {
    "stop_when_settled",
    "context_tokens",
    "shortlist",
    "min_evidence",
    "evidence_count",
    "ranked_documents",
}
RAG = Baseline(
    wiring, READS, {"titles": True, "check_answers": False}, lambda _: ["embedder", "reranker"], evidence_wiring
)
