"""Fits the weights of igfd/ranking/ranker.py on the first half of each data set, with and without titles.

At each pick, a softmax over the sentences should prefer the gold facts that are still missing. The picks are the
selector's own, so the fit is repeated until it is fitted to its own mistakes.
"""

import argparse
from functools import partial
from itertools import islice

import numpy as np
import torch

from igfd.cache import Cache
from igfd.documents.sentences import split_documents
from igfd.documents.words import words
from igfd.eval import Subset, load_data
from igfd.eval.examples import as_documents
from igfd.models.reranker import Reranker
from igfd.prompts.material import presented
from igfd.ranking.gain import information_gains
from igfd.ranking.index import LexicalIndex
from igfd.ranking.link_features import Links
from igfd.ranking.ranker import WEIGHTS, Signals, pick_order, token_gains
from igfd.ranking.shortlist import distinct
from igfd.roles import DEFAULT_SCORER
from igfd.scorers import HFScorer

PICKS = 8
ROUNDS = 3
RIDGE = 0.3


def by_gain(scorer, cache, question, texts):
    [scores], _ = information_gains([question], [dict(enumerate([text] for text in texts))], "passage", scorer, cache)
    return token_gains(scores)


def by_bm25(question, texts):
    index = LexicalIndex(texts)
    return np.stack([index.scores(word) for word in dict.fromkeys(words(question))], axis=1)


def by_cross_encoder(encoder, question, texts):
    """Its one score for a sentence is shared among the question's words, as BM25's is."""
    logits, shares = np.array(encoder(question, texts)), by_bm25(question, texts) + 1e-3
    return np.maximum(logits - logits.mean(), 0)[:, None] * shares / shares.sum(1, keepdims=True)


def relevance_named(name, cache):
    """Maps a question and texts to a table: what each text explains of each part of the question."""
    if name == "gain":
        return partial(by_gain, HFScorer(DEFAULT_SCORER), Cache(cache))
    return by_bm25 if name == "bm25" else partial(by_cross_encoder, Reranker())


def prepared(example, relevance):
    """The signals of a question's sentences, and for each gold fact which sentences state it."""
    sentences = split_documents(as_documents(example.passages))
    texts = [presented(sentence, titles=True) for sentence in sentences]
    chosen = distinct(texts)
    facts = [np.array([any(states(sentences[i], span) for span in fact) for i in chosen]) for fact in example.facts]
    values = relevance(example.question, [texts[index] for index in chosen])
    return Signals(values, Links(example.question, chosen, sentences)), [fact for fact in facts if fact.any()]


def states(sentence, span):
    overlap = min(sentence["end"], span.end) - max(sentence["start"], span.start)
    return sentence["document"] == span.document and 2 * overlap > span.end - span.start


def choices(questions, weights):
    """For each pick that still has a fact to find: the signals of the unpicked sentences, and their targets."""
    for signals, facts in questions:
        order = list(islice(pick_order(signals, weights), PICKS))
        for picks in (order[:count] for count in range(len(order))):
            if missing := [fact / fact.sum() for fact in facts if not fact[picks].any()]:
                values = signals.after(picks)
                table = np.stack([values[name] for name in weights], axis=1).astype(float)
                yield tuple(torch.tensor(np.delete(array, picks, 0)) for array in (table, np.mean(missing, 0)))


def fitted(questions, weights):
    tables, targets = zip(*choices(questions, weights), strict=True)
    padding = torch.nn.utils.rnn.pad_sequence([target * 0 for target in targets], True, -1e9)
    tables, targets = (torch.nn.utils.rnn.pad_sequence(list(part), True) for part in (tables, targets))
    vector = torch.zeros(len(weights), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([vector], max_iter=200, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        value = RIDGE / 2 * vector.square().sum() - (targets * (tables @ vector + padding).log_softmax(1)).sum()
        value.backward()
        return value

    optimiser.step(loss)
    return {name: round(value, 1) for name, value in zip(weights, vector.tolist(), strict=True)}


def complete(questions, weights, size):
    tops = (list(islice(pick_order(signals, weights), size)) for signals, _ in questions)
    return np.mean([all(fact[top].any() for fact in facts) for top, (_, facts) in zip(tops, questions, strict=True)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", help="Data sets with gold evidence, as for igfd eval.")
    parser.add_argument("--limit", type=int, default=100, help="Questions from each.")
    parser.add_argument("--cache", default="runs/cache")
    parser.add_argument("--scores", choices=["gain", "bm25", "cross-encoder"], default="gain")
    arguments = parser.parse_args()

    relevance = relevance_named(arguments.scores, arguments.cache)
    subsets = [Subset(half="first", limit=arguments.limit, strip_titles=strip) for strip in (False, True)]
    sets = [load_data(source, subset, with_facts=True) for source in arguments.data for subset in subsets]
    questions = [prepared(example, relevance) for data in sets for example in data.examples]
    weights = dict.fromkeys(WEIGHTS, 1.0)
    for _ in range(ROUNDS):
        weights = fitted(questions, weights)
    print(f"{len(questions)} questions: WEIGHTS = {weights}")
    for source in arguments.data:
        held_out = load_data(source, Subset(half="second"), with_facts=True)
        questions = [prepared(example, relevance) for example in held_out.examples]
        shares = " / ".join(f"{complete(questions, weights, size):.1%}" for size in (5, 10))
        print(f"{held_out.name}, second half, n = {len(questions)}: complete in the top 5 / 10: {shares}")


if __name__ == "__main__":
    main()
