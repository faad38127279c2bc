"""Counts how often an answer changes when the gold passages move, and when the distractors double.

Each method writes one greedy chain, so that no change is due to sampling.
"""

import argparse
from itertools import combinations

import numpy as np

from igfd import create_graph
from igfd.eval import Subset, load_data
from igfd.eval.examples import as_documents
from igfd.eval.metrics import answer_scores
from igfd.nodes.ballots import vote_key
from igfd.roles import DEFAULT_READER

PLACES = ("start", "middle", "end")


def arrangements(example, distractors):
    is_gold = {span.document for fact in example.facts for span in fact}.__contains__
    gold = [passage for index, passage in enumerate(example.passages) if is_gold(index)]
    others = [passage for index, passage in enumerate(example.passages) if not is_gold(index)]
    few, more, half = others[:distractors], others[distractors : 2 * distractors], distractors // 2
    return {
        "start": gold + few,
        "middle": few[:half] + gold + few[half:],
        "end": few + gold,
        "doubled": gold + few + more,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--limit", type=int, default=24)
    parser.add_argument("--distractors", type=int, default=4, help="Before they double.")
    parser.add_argument("--llm", default=DEFAULT_READER)
    parser.add_argument("--cache", default="runs/cache")
    arguments = parser.parse_args()

    data = load_data(arguments.data, Subset(half="second", limit=arguments.limit), with_facts=True)
    cases = {
        (number, name): {"question": example.question, "documents": as_documents(passages)}
        for number, example in enumerate(data.examples)
        for name, passages in arrangements(example, arguments.distractors).items()
    }
    for method in ("igfd", "cot"):
        settings = {"samples": 1, "temperature": 0, "answer_style": "short"}
        graph = create_graph(arguments.llm, method=method, cache=arguments.cache, **settings)
        results = dict(zip(cases, graph.batch(list(cases.values()), {"max_concurrency": 16}), strict=True))
        keys = {case: vote_key(result["answer"] or "") for case, result in results.items()}
        numbers = range(len(data.examples))
        moved = sum(any(keys[n, a] != keys[n, b] for a, b in combinations(PLACES, 2)) for n in numbers)
        doubled = sum(keys[n, "start"] != keys[n, "doubled"] for n in numbers)
        f1 = [answer_scores(data.examples[n], data.format, r["answer"], False)["f1"] for (n, _), r in results.items()]
        changes = f"{moved} change with the place and {doubled} with the doubling"
        print(f"{method}, n = {len(numbers)}: {changes}. Mean F1 {np.mean(f1):.1%}.", flush=True)


if __name__ == "__main__":
    main()
