"""What the shortlist costs in complete evidence, when each question's passages lie in 300 pages of others."""

import argparse
from dataclasses import replace
from statistics import fmean

from haystack import distractors

from igfd import create_evidence_graph
from igfd.eval import Subset, load_data
from igfd.eval.examples import Span, as_documents
from igfd.eval.metrics import evidence_scores
from igfd.graph.compiled import with_workings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--limit", type=int, default=20)
    parser.add_argument("--sentences", type=int, default=6500)
    arguments = parser.parse_args()

    others = distractors(load_data(arguments.data, Subset(half="first")).examples, arguments.sentences)
    examples = load_data(arguments.data, Subset(half="second", limit=arguments.limit), with_facts=True).examples
    graph = with_workings(create_evidence_graph(preset="fast"))

    def complete(example):
        inputs = {"question": example.question, "documents": as_documents(example.passages)}
        state = graph.invoke(inputs)
        ranked = [Span(*map(state["sentences"][index].get, Span._fields)) for index in state["ranking"]]
        return [evidence_scores(example, spans)["complete"] for spans in (ranked, ranked[:10])]

    for name, more in {"its own passages": [], f"{arguments.sentences:,} more sentences": others}.items():
        found = [complete(replace(example, passages=[*example.passages, *more])) for example in examples]
        scored, top = map(fmean, zip(*found, strict=True))
        print(f"With {name}, n = {len(found)}: all facts scored {scored:.0%}, and in the top 10 {top:.0%}.", flush=True)


if __name__ == "__main__":
    main()
