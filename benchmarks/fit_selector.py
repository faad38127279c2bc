"""Fits the weights of igfd/ranking/ranker.py on the first half of each data set, and judges them on the second.

At each pick, a softmax over the sentences should prefer the gold facts that are still missing. The picks are the
selector's own, so the fit is repeated until it is fitted to its own mistakes.
"""

import argparse
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from igfd import create_evidence_graph
from igfd.eval import Subset, load_data
from igfd.eval.examples import Example, Span, as_documents
from igfd.eval.metrics import evidence_scores
from igfd.graph.compiled import with_workings
from igfd.ranking.ranker import WEIGHTS, Signals, candidates, pick_order

PICKS = 8
ROUNDS = 3
RIDGE = 0.5  # on the weights
SHARED_RIDGE = 3  # on the difference between a signal's two weights
GROUPS = {
    "information gain": ["gain", "new_gain", "passage_gain"],
    "the reranker": ["relevance", "passage_relevance"],
    "the embeddings": ["similarity", "passage_similarity"],
    "neighbours": ["near_relevant", "near_picked", "paragraph_is_picked"],
    "links": [name for name in WEIGHTS if "bridges" in name or "name" in name] + ["asked_about", "introduces", "depth"],
}


class Question(NamedTuple):
    example: Example
    spans: list[Span]
    signals: Signals
    facts: list[np.ndarray]  # for each gold fact, which sentences state it


def prepared(example, graph):
    state = graph.invoke({"question": example.question, "documents": as_documents(example.passages)})
    scores, _ = candidates(state["scores"][0], state["sentences"])
    spans = [Span(*map(state["sentences"][scored["sentence"]].get, Span._fields)) for scored in scores]
    facts = [np.array([any(overlap(span, place) for place in fact) for span in spans]) for fact in example.facts]
    signals = Signals(example.question, scores, state["sentences"])
    return Question(example, spans, signals, [fact for fact in facts if fact.any()])


def overlap(one, other):
    shared = min(one.end, other.end) - max(one.start, other.start)
    return one.document == other.document and 2 * shared > min(one.end - one.start, other.end - other.start)


def choices(question, weights):
    """For each pick that still has a fact to find: the signals of the unpicked sentences, and their targets."""
    order = list(islice(pick_order(question.signals, weights), PICKS))
    for picks in (order[:count] for count in range(len(order))):
        if missing := [fact / fact.sum() for fact in question.facts if not fact[picks].any()]:
            values = question.signals.after(picks)
            table = np.kron(np.stack([values[name] for name in weights], axis=1), question.signals.blend)
            yield np.delete(table, picks, 0), np.delete(np.mean(missing, 0), picks)


def refitted(questions, weights):
    groups = [list(choices(question, weights)) for question in questions]
    # A question that the selector fails gives a choice at every pick, and would outweigh the others.
    rows = [(table, target * len(group) ** -0.5) for group in groups for table, target in group]
    table, targets = map(np.concatenate, zip(*rows, strict=True))
    sizes = [len(target) for _, target in rows]
    starts = np.cumsum([0, *sizes[:-1]])
    masses = np.repeat(np.add.reduceat(targets, starts), sizes)

    def loss(vector):
        worth, pairs = table @ vector, vector.reshape(-1, 2)
        logs = worth - np.repeat(np.logaddexp.reduceat(worth, starts), sizes)
        pull = RIDGE / 2 * vector + SHARED_RIDGE * (pairs - pairs[:, ::-1]).ravel()
        return vector @ pull / 2 - targets @ logs, table.T @ (masses * np.exp(logs) - targets) + pull

    best = minimize(loss, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B").x.reshape(-1, 2)
    return dict(zip(weights, map(tuple, best.round(2).tolist()), strict=True))


def fitted(questions, without=()):
    weights = {name: (1, 1) for name in WEIGHTS if name not in without}
    for _ in range(ROUNDS):
        weights = refitted(questions, weights)
    return weights


def complete(questions, weights):
    tops = [[each.spans[place] for place in islice(pick_order(each.signals, weights), 10)] for each in questions]
    pairs = list(zip(questions, tops, strict=True))
    shares = (fmean(evidence_scores(each.example, top[:size])["complete"] for each, top in pairs) for size in (5, 10))
    return " / ".join(f"{100 * share:.0f}" for share in shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", help="Data sets with gold evidence, as for igfd eval.")
    parser.add_argument("--limit", type=int, default=30, help="Questions from each half.")
    parser.add_argument("--cache", default="runs/cache")
    arguments = parser.parse_args()

    graph = with_workings(create_evidence_graph(cache=arguments.cache))

    def half(source, name):
        data = load_data(source, Subset(half=name, limit=arguments.limit), with_facts=True)
        return [prepared(example, graph) for example in data.examples]

    questions = [question for source in arguments.data for question in half(source, "first")]
    print(f"{len(questions)} questions: WEIGHTS = {fitted(questions)}\n", flush=True)
    held_out = {source: half(source, "second") for source in arguments.data}
    print("Complete in the top 5 / 10", *(f"{source}, n = {len(own)}" for source, own in held_out.items()), sep=" | ")
    for name, without in {"nothing": [], **GROUPS}.items():
        weights = fitted(questions, without)
        print(f"without {name}", *(complete(own, weights) for own in held_out.values()), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
