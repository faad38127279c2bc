"""What users stored with a release, and the names that its manual gave them."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langgraph.checkpoint.sqlite import SqliteSaver
from parts import saying
from stored import DOCUMENTS, LONG, QUESTION, THREADS, graph_of, run

from igfd import create_graph

NAMES = {
    "igfd": "IGFDCompressor LocalChatModel Settings create_answer_chain create_evidence_graph create_graph create_tool "
    "explain",
    "igfd.scorers": "HFScorer Scorer ServerScorer",
    "igfd.eval": "Report Subset evaluate fit load_data score",
    "igfd.eval.langsmith": "answer_evaluator as_target evidence_evaluator",
    "igfd.graph.served": "graph evidence_graph",
}


@pytest.fixture(params=["0.1.0", "0.2.0"])
def folder(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(request.param), tmp_path / request.param)


@pytest.mark.parametrize("module", NAMES)
def test_the_documented_names_import(module):
    assert [name for name in NAMES[module].split() if not hasattr(import_module(module), name)] == []


@pytest.mark.parametrize("thread", THREADS)
def test_a_paused_run_resumes(thread, folder):
    config, (arguments, node) = {"configurable": {"thread_id": thread}}, THREADS[thread]
    with SqliteSaver.from_conn_string(str(folder / "paused.sqlite")) as saver:
        graph = graph_of(thread, saver)
        assert node in graph.get_state(config).next
        result = graph.invoke(None, config)
    assert (result["answer"], result["sources"]) == ("Culver", DOCUMENTS)
    assert bool(result["evidence"]) == ("method" not in arguments)
    for item in result["evidence"]:
        assert item["text"] == DOCUMENTS[item["document"]].page_content[item["start"] : item["end"]]


@pytest.mark.parametrize("folder", ["0.2.0"], indirect=True)
@pytest.mark.parametrize("node", ["split", "sample"])
def test_a_run_with_compressed_documents_resumes(node, folder):
    with SqliteSaver.from_conn_string(str(folder / "paused.sqlite")) as saver:
        result = graph_of(node, saver).invoke(None, {"configurable": {"thread_id": f"long {node}"}})
    assert (result["answer"], result["sources"]) == ("Culver", LONG)


def test_a_run_folder_gives_its_table_without_running_again(folder):
    stored = json.loads((folder / "run" / "table.json").read_text())["rows"]
    report = run(folder, script=lambda _: 1 / 0)
    for row, old in zip(report.rows, stored, strict=True):
        assert (row.method, row.failed, row.seconds) == (old["method"], 0, old["seconds"])
        assert {name: row.scores[name].value for name in old["scores"]} == {
            name: score["value"] for name, score in old["scores"].items()
        }


def test_a_run_folder_takes_another_method(folder):
    assert [row.scores["f1"].value for row in run(folder, ["cot", "igfd", "cot-sc"]).rows] == [100] * 3


@pytest.mark.parametrize(
    ("method", "setting", "name", "text"),
    [
        ("cal", "bias_patterns", "cal.json", "The length of a name is not related to the answer."),
        ("causal-prompting", "demonstrations", "demonstrations.json", "Per dug the well."),
    ],
)
def test_a_fitted_file_reaches_the_reader(method, setting, name, text, folder):
    llm, options = saying("Answer: Culver"), {setting: folder / name, "samples": 1, "resamples": 1}
    graph = create_graph(llm, method=method, embeddings=DeterministicFakeEmbedding(size=4), **options)
    graph.invoke({"question": QUESTION, "documents": DOCUMENTS})
    assert any(text in message.text for message in llm.prompts[-1])
