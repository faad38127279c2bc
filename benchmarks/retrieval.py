"""Pools a data set's paragraphs in one BM25 index, and counts the questions whose gold paragraphs are all retrieved.

The graph retrieves for the question and for each hop. One query is given as many paragraphs as the graph took.
"""

import argparse

import numpy as np
from langchain_core.runnables import RunnableLambda

from igfd import create_evidence_graph
from igfd.eval import Subset, load_data
from igfd.eval.bootstrap import paired_interval
from igfd.eval.examples import as_documents
from igfd.ranking.index import LexicalIndex


def has_all_gold(example, documents):
    texts = {document.page_content for document in documents}
    return all(any(example.passages[span.document].text in texts for span in fact) for fact in example.facts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--half", default="second")
    parser.add_argument("--limit", type=int, default=50)
    parser.add_argument("-k", type=int, default=4, help="Paragraphs for each query.")
    parser.add_argument("--llm")
    parser.add_argument("--cache", default="runs/cache")
    arguments = parser.parse_args()

    passages = list(dict.fromkeys(p for example in load_data(arguments.data).examples for p in example.passages))
    pool, index = as_documents(passages), LexicalIndex([f"{title}: {text}" for title, text in passages])

    def retrieve(query, count=arguments.k):
        return [pool[place] for place in index.best(query, count)]

    examples = load_data(arguments.data, Subset(half=arguments.half, limit=arguments.limit), with_facts=True).examples
    retriever = RunnableLambda(lambda query: retrieve(query))
    graph = create_evidence_graph(arguments.llm, retriever=retriever, cache=arguments.cache)
    results = graph.batch([{"question": example.question} for example in examples], {"max_concurrency": 16})
    found = [(example, result["sources"]) for example, result in zip(examples, results, strict=True)]
    by_hops = [has_all_gold(example, sources) for example, sources in found]
    at_once = [has_all_gold(example, retrieve(example.question, len(sources))) for example, sources in found]
    low, high = paired_interval(np.subtract(by_hops, at_once, dtype=float))
    print(f"{len(pool)} paragraphs, n = {len(found)}, {np.mean([len(s) for _, s in found]):.1f} retrieved a question")
    print(f"One query: {np.mean(at_once):.1%}. Hop by hop: {np.mean(by_hops):.1%} ({low:+.1%} to {high:+.1%}).")


if __name__ == "__main__":
    main()
