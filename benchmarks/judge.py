"""Judges a run of `igfd eval` by what matters on real documents, which F1 does not measure.

A yes or no is right if it is the label's, whatever conditions follow. A figure is right within 1% or its own rounding,
with or without its sign. A question with no answer needs "not found".
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

from scipy.stats import binomtest

from igfd.eval import load_data
from igfd.nodes.ballots import verdict_of

FIGURE = re.compile(r"\d[\d,]*(?:\.(\d+))?")


def is_right(example, line):
    answer = line["answer"] or ""
    if not example.is_answerable:
        return line["status"] == "not_found"
    if (verdict := verdict_of(example.answers[0])) is not None:
        return verdict_of(answer) == verdict
    golds = [match for gold in example.answers if (match := FIGURE.search(gold))]
    return any(is_close(given, gold) for given in FIGURE.finditer(answer) for gold in golds)


def is_close(given, gold):
    one, other = (float(match[0].replace(",", "")) for match in (given, gold))
    return abs(one - other) <= max(0.01 * other, min(0.5 * 10 ** -len(gold[1] or ""), 0.05 * other))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("data", nargs="+")
    arguments = parser.parse_args()

    for data in map(load_data, arguments.data):
        examples, scores = {example.id: example for example in data.examples}, defaultdict(list)
        for path in sorted(arguments.run.glob(f"results/{data.name}/*.jsonl")):
            for line in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
                example = examples[line["id"]]
                scores[path.stem, "answerable" if example.is_answerable else "silent"].append(is_right(example, line))
        for (method, kind), values in scores.items():
            low, high = binomtest(sum(values), len(values)).proportion_ci(method="wilson")
            print(f"{data.name}, {method}, {kind}: {sum(values)} of {len(values)} right ({low:.0%} to {high:.0%})")


if __name__ == "__main__":
    main()
