"""What a user of a release stores. To write it, run this file with that release and `tests` on the path."""

import json
import sqlite3
import sys
from pathlib import Path

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.sqlite import SqliteSaver
from parts import ScriptedModel, WordScorer

from igfd import create_graph
from igfd.eval import evaluate
from igfd.fitted import write_fitted

QUESTION = "Where was the builder of the mill born?"
DOCUMENTS = [
    Document("# Orm\n\nSoup is hot. Ola Berg is the builder of the mill.", id="a7", metadata={"page": 3}),
    Document("Ola Berg was born in Culver.", metadata={"title": "Ola Berg"}),
]
HOPS = {"retriever": RunnableLambda(lambda query: [DOCUMENTS["Ola" in query]])}
# It is long enough for a checkpoint to hold it, and its sentences, compressed.
LONG = [*DOCUMENTS, Document(("Soup " + "is very " * 90 + "hot. ") * 300)]
CLUSTERS = {"embeddings": DeterministicFakeEmbedding(size=4), "samples": 2, "resamples": 1}
# Each thread has its graph's arguments, and the node before which it was paused.
THREADS = {
    **{node: ({}, node) for node in ("split", "decompose_question", "score", "select", "causal_prompt", "sample")},
    "vote": ({}, "vote"),
    "paper": ({"preset": "paper"}, "score"),
    "hops": (HOPS, "next_hop"),
    "cot-sc": ({"method": "cot-sc"}, "prompt"),
    "post-edit": ({"method": "post-edit"}, "verify"),
    "decot": ({"method": "decot"}, "measure_effects"),
    "causal-prompting": ({"method": "causal-prompting", **CLUSTERS}, "improve"),
}
RECORDS = [
    {"id": "q1", "question": QUESTION, "answer": "Culver", "evidence": ["Ola Berg was born in Culver."]},
    {"id": "q2", "question": "Who is the builder of the mill?", "answer": "Ola Berg"},
]


def reply(task):
    if task == f"Question: {QUESTION}":
        return "- Who is the builder of the mill?\n- Where was #1 born?"
    if task.startswith("Entity:"):
        return "- Per Holm"
    if task.endswith("entities."):
        return "- Ola Berg"
    if task.endswith("Question: Who is the builder of the mill?"):
        return "Answer: Ola Berg"
    return "Ola Berg was born in Culver.\nAnswer: Culver"


def graph_of(thread, saver):
    return create_graph(ScriptedModel(script=reply), WordScorer(), checkpointer=saver, **THREADS[thread][0])


def run(folder, methods=("cot", "igfd"), script=reply):
    options = {"llm": ScriptedModel(script=script), "scorer": WordScorer()}
    if folder.resolve().name != "0.1.0":  # A run names these models' precision, which depends on the processor.
        options |= {"embeddings": False, "reranker": False}
    return evaluate(folder / "questions.jsonl", methods, out=folder / "run", **options)


def store(folder):
    with sqlite3.connect(":memory:", check_same_thread=False) as database:
        for thread, (arguments, node) in THREADS.items():
            inputs = {"question": QUESTION} | ({} if "retriever" in arguments else {"documents": DOCUMENTS})
            config = {"configurable": {"thread_id": thread}}
            graph_of(thread, SqliteSaver(database)).invoke(inputs, config, interrupt_before=[node], durability="exit")
        for node in ("split", "sample"):
            config = {"configurable": {"thread_id": f"long {node}"}}
            graph = graph_of(node, SqliteSaver(database))
            graph.invoke({"question": QUESTION, "documents": LONG}, config, interrupt_before=[node], durability="exit")
        database.execute("VACUUM INTO ?", [str(folder / "paused.sqlite")])
    documents = [{"title": each.metadata.get("title"), "text": each.page_content} for each in DOCUMENTS]
    lines = (json.dumps(record | {"documents": documents}) + "\n" for record in RECORDS)
    (folder / "questions.jsonl").write_text("".join(lines))
    run(folder)
    pattern = "The length of a name is not related to the answer."
    write_fitted(folder / "cal.json", "cal", [pattern])
    shown = {"question": "Who dug the well?", "wrong": "Answer: Ola", "corrected": "Per dug the well.\nAnswer: Per"}
    write_fitted(folder / "demonstrations.json", "causal-prompting", [shown])


if __name__ == "__main__":
    store(Path(sys.argv[1]))
