"""Times one question through each interface, on documents of several sizes, with `fast` and the default scorer.

The reader is a loopback server that answers at once. Each cell is a cold first question, and the commands' cells
include starting Python and loading the scorer.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir
from functools import cache
from pathlib import Path
from statistics import median

import psutil
from haystack import distractors
from langchain_core.language_models import FakeListChatModel
from langchain_openai import ChatOpenAI
from langgraph_sdk import get_sync_client
from peers import timed

from igfd import IGFDCompressor, create_answer_chain, create_graph
from igfd.documents.sentences import _split
from igfd.eval import Subset, load_data
from igfd.eval.examples import as_documents
from igfd.ranking.corpus import _corpora, _indexed

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from parts import ROOT, WordScorer, completion, json_server, server_process

INTERFACES = ["graph", "second question", "compressor", "chain", "igfd evidence", "igfd eval", "server"]


def command(*words):
    """Runs igfd, and gives its largest resident memory."""
    peak = 0
    with psutil.Popen([sys.executable, "-m", "igfd", *words], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0
    return f", {peak / 1e9:.1f} GB"


def interfaces(url, stack):
    # The server's one reply is in no document, and would fail the check.
    llm, fast = ChatOpenAI(model="m", base_url=url, api_key="none"), {"preset": "fast", "check_answers": False}
    graph, chain, compressor = (
        create_graph(llm, **fast),
        create_answer_chain(llm, **fast),
        IGFDCompressor(preset="fast"),
    )

    @cache
    def server():
        os.environ.update(IGFD_LLM="m", IGFD_BASE_URL=url, LANGGRAPH_CLI_NO_ANALYTICS="1")
        os.environ["LANGGRAPH_NO_VERSION_CHECK"] = "true"
        words = ["-m", "langgraph_cli", "dev", "--no-browser", "--no-reload", "--config", ROOT / "langgraph.json"]
        return get_sync_client(url=stack.enter_context(server_process([sys.executable, *words], Path(), "/ok")))

    def served(question, documents):
        inputs = {"question": question, "documents": [each.model_dump() for each in documents]}
        assert server().runs.wait(None, "igfd", input=inputs | {"settings": {"samples": 1}})["evidence"]

    def evaluated(question, documents):
        texts = [{"title": each.metadata.get("title", ""), "text": each.page_content} for each in documents]
        Path("one.jsonl").write_text(json.dumps({"question": question, "answer": "x", "documents": texts}))
        options = ["--method", "igfd", "--preset", "fast", "--llm", "m", "--base-url", url]
        return command("eval", "one.jsonl", *options, "--out", tempfile.mkdtemp(dir="."))

    def from_a_file(question, documents):
        parts = (f"# {each.metadata.get('title', '')}\n\n{each.page_content}" for each in documents)
        Path("long.md").write_text("\n\n".join(parts), encoding="utf-8")
        return command("evidence", question, "long.md", "--preset", "fast")

    def asked(question, documents):
        return graph.invoke({"question": question, "documents": documents})

    ways = [
        asked,
        asked,
        lambda question, documents: compressor.compress_documents(documents, question),
        lambda question, documents: chain.invoke({"input": question, "context": documents}),
        from_a_file,
        evaluated,
        served,
    ]
    return dict(zip(INTERFACES, ways, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--sentences", type=int, nargs="+", default=[5, 6500, 65_000])
    parser.add_argument("--only", nargs="+", choices=INTERFACES, default=INTERFACES)
    arguments = parser.parse_args()

    examples = load_data(arguments.data, Subset(half="second")).examples
    own = as_documents(examples[-1].passages)
    bare = create_graph(FakeListChatModel(responses=["Answer: no"]), WordScorer(), embeddings=False, reranker=False)
    cold = ({"question": each.question, "documents": as_documents(each.passages)} for each in examples[:21])
    overhead = median(timed(bare.invoke, inputs)[1] for inputs in cold)
    print(f"With instant models, a question takes {1000 * overhead:.0f} ms.")
    print(f"igfd --help takes {median(timed(command, '--help')[1] for _ in range(3)):.2f} s.\n")

    sizes = [as_documents(distractors(examples, size)) for size in arguments.sentences]
    with tempfile.TemporaryDirectory() as folder, chdir(folder), json_server(completion) as url, ExitStack() as stack:
        ways = interfaces(url, stack)
        cells = {name: [] for name in arguments.only}
        for name in cells.keys() - {"igfd evidence", "igfd eval"}:
            ways[name]("Who?", own[:1])  # loads the scorer
        for documents in sizes:
            for name, row in cells.items():
                if name != "second question":
                    _split.cache_clear(), _indexed.cache_clear(), _corpora.clear()
                output, seconds = timed(ways[name], examples[name == "second question"].question, documents)
                row.append(f"{seconds:.2f} s{output if name.startswith('igfd') else ''}")
    print(f"| Sentences | {' | '.join(f'{size:,}' for size in arguments.sentences)} |\n|---|{'---|' * len(sizes)}")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
