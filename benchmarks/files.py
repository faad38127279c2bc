"""Asks questions of real files, and judges the evidence and the answers.

A record has a `question` and the `path` or `pdf` of its file, under the folder. Its labels are gold `pages`, or else
quotes in `evidence` and patterns in `accept`, all of which a right answer matches. A null `answer` needs "not found".
"""

import argparse
import json
import re
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from peers import timed

from igfd import read_documents
from igfd.documents.words import words
from igfd.eval.systems import shown_by
from igfd.graph.compiled import with_workings
from igfd.graph.factory import build_graph, settings_of_method
from igfd.roles import Models


def holds(text, quote):
    """By letters and digits alone, since a quote need not have the text's line breaks and table bars."""
    return "".join(words(quote)) in "".join(words(text))


def judged(record, method, state):
    sentences, scores = state["sentences"], {}
    shown = [sentences[index] for index in sorted(shown_by(method, state))]
    if pages := record.get("pages"):
        for name, some in {
            "gold page in 10": [sentences[i] for i in state["ranking"][:10]],
            "gold page shown": shown,
        }.items():
            scores[name] = any(state["sources"][each["document"]].metadata["page"] in pages for each in some)
    if quotes := record.get("evidence"):
        labels = dict.fromkeys(each[key] for each in shown for key in ("header", "lead", "title"))
        text = " ".join([*(each["text"] for each in shown), *labels])
        scores["gold text shown"] = all(holds(text, quote) for quote in quotes)
    if "status" in state and "accept" in record:
        matches = all(re.search(pattern, state["answer"] or "", re.IGNORECASE) for pattern in record["accept"])
        scores["right"] = matches if record["answer"] else state["status"] == "not_found"
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", default=["igfd", "rag"])
    parser.add_argument("--evidence-only", action="store_true")
    parser.add_argument("--skip", type=int, default=0, help="Leave out so many of the first questions.")
    parser.add_argument("--cache")
    arguments = parser.parse_args()

    models, read = Models(cache=arguments.cache), cache(partial(read_documents, cache=arguments.cache))
    settings = {method: settings_of_method(method, "default", {"seed": 0}) for method in arguments.methods}
    graphs = {
        method: with_workings(build_graph(method, models, own, answers=not arguments.evidence_only))
        for method, own in settings.items()
    }
    totals = defaultdict(list)
    for record in map(json.loads, arguments.questions.read_text(encoding="utf-8").splitlines()[arguments.skip :]):
        inputs = {
            "question": record["question"],
            "documents": read(arguments.folder / (record.get("path") or record["pdf"])),
            "chat_history": [tuple(message) for message in record.get("chat_history", [])],
        }
        for method, graph in graphs.items():
            state, seconds = timed(graph.invoke, inputs)
            scores = judged(record, method, state)
            print(f"{method}, {seconds:.0f} s, {scores}: {state['asked']} {state.get('answer', '')!r}", flush=True)
            for name, value in scores.items():
                totals[method, name].append(value)
    for (method, name), values in sorted(totals.items()):
        print(f"{method}, {name}: {sum(values)} of {len(values)}, {fmean(values):.0%}")


if __name__ == "__main__":
    main()
