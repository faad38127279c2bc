"""Measures what one question over some files adds to a checkpointer. The reader and the scorer are stand-ins."""

import argparse
import pickle
import sys
import tempfile
from pathlib import Path

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

from igfd import create_graph, read_documents

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from parts import WordScorer, saying


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    documents = read_documents(parser.parse_args().files)
    size = sum(len(each.page_content.encode()) for each in documents)

    def ask(saver, durability):
        graph = create_graph(saying("Answer: no"), WordScorer(), embeddings=False, reranker=False, checkpointer=saver)
        inputs = {"question": "Is a compiler needed?", "documents": documents}
        graph.invoke(inputs, {"configurable": {"thread_id": "1"}}, durability=durability)

    print(f"For each byte of {size / 1e6:.2f} MB of text:")
    for durability in ("async", "exit"):
        with tempfile.TemporaryDirectory() as folder:
            with SqliteSaver.from_conn_string(str(path := Path(folder, "runs.sqlite"))) as saver:
                ask(saver, durability)
            print(f"SqliteSaver, {durability}: {path.stat().st_size / size:.1f}")
        ask(saver := InMemorySaver(), durability)
        stored = pickle.dumps([dict(saver.blobs), dict(saver.writes), dict(saver.storage["1"])])
        print(f"InMemorySaver, {durability}: {len(stored) / size:.1f}")


if __name__ == "__main__":
    main()
