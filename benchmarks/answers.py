"""Times whole answers to a data set's last questions, beside stock ChatHuggingFace on the same model.

The ways take turns on each question, after one short question to warm up. No way sees a question twice,
but igfd keeps the keys of its examples from one to the next, as it does in an app.
"""

import argparse
from collections import Counter
from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

from langchain_core.documents import Document
from peers import timed
from stock import Stock

from igfd import LocalChatModel, create_graph
from igfd.documents.sentences import _split
from igfd.eval import load_data
from igfd.eval.examples import as_documents
from igfd.eval.metrics import answer_scores
from igfd.models import local_reader
from igfd.ranking.corpus import _corpora, _indexed
from igfd.records import total_usage
from igfd.roles import DEFAULT_READER

GRAPHS = {
    "default": {},
    "fast": {"preset": "fast"},
    "paper": {"preset": "paper"},
    "hosted": {},  # the local reader, given the prompts that a hosted one gets
    "batch": {},
}
STOCK = {
    "one-call": Stock.cot,
    "reranked-call": Stock.reranked,
    "five-calls": partial(Stock.cot, samples=5, temperature=0.5),
    "plain-paper": Stock.paper,
}
WARM_UP = {"question": "Who built the mill?", "documents": [Document("Ola Berg built the mill. " * 9)]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--questions", type=int, default=16)
    parser.add_argument("--llm", default=DEFAULT_READER)
    parser.add_argument(
        "--ways", nargs="+", choices=[*STOCK, *GRAPHS], default=["one-call", "default", "fast", "batch"]
    )
    arguments = parser.parse_args()

    data = load_data(arguments.data)
    examples = data.examples[-arguments.questions :]
    weights = LocalChatModel(arguments.llm).weights
    stock = Stock(arguments.llm, weights.model)
    graphs = {}
    for way in filter(GRAPHS.__contains__, arguments.ways):
        with patch.object(local_reader, "SMALL_PARAMETERS", 0) if way == "hosted" else nullcontext():
            graphs[way] = create_graph(LocalChatModel(weights), answer_style="short", **GRAPHS[way])

    def run(way, inputs):
        """Each answer, and the tokens read and written for all of them."""
        _split.cache_clear(), _indexed.cache_clear(), _corpora.clear()
        if way in STOCK:
            stock.tokens = 0
            return [STOCK[way](stock, each) for each in inputs], stock.tokens
        results = graphs[way].batch(inputs, {"max_concurrency": len(inputs)})
        usage = total_usage(*(step for result in results for step in result["usage"]["steps"].values()))
        return [result["answer"] for result in results], usage["input_tokens"] + usage["output_tokens"]

    for way in {"one-call", "reranked-call", *graphs}.intersection(arguments.ways):
        run(way, [WARM_UP])
    turns = [(way, [example]) for example in examples for way in arguments.ways if way != "batch"]
    seconds, tokens, f1 = Counter(), Counter(), Counter()
    for way, some in turns + [("batch", examples)] * ("batch" in graphs):
        inputs = [{"question": example.question, "documents": as_documents(example.passages)} for example in some]
        (answers, spent), taken = timed(run, way, inputs)
        print(f"{way}, {taken:.1f} s: {answers}", flush=True)
        seconds[way] += taken / len(examples)
        tokens[way] += spent / len(examples)
        for example, answer in zip(some, answers, strict=True):
            f1[way] += 100 * answer_scores(example, data.format, answer, False)["f1"] / len(examples)

    print(f"{weights.identity} on {weights.model.device}, n = {len(examples)}\n")
    print("| Way | Seconds a question | Tokens | F1 |\n|---|---|---|---|")
    for way in arguments.ways:
        print(f"| {way} | {seconds[way]:.1f} | {tokens[way]:.0f} | {f1[way]:.1f} |")


if __name__ == "__main__":
    main()
