import json
import subprocess
import sys

import pytest
from parts import SMALL, completion, json_server
from typer.testing import CliRunner

from igfd.cli import app
from igfd.documents.text import read_text

NOTES = "# Café\n\nSoup costs £4 – “a bargain”.\n\nThe mill was built by Ola Berg.\n"
QUESTION = "Who built the mill?"

pytestmark = pytest.mark.usefixtures("chat")  # keeps the weights loaded


@pytest.fixture(autouse=True)
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text(NOTES, encoding="utf-8")
    return tmp_path / "notes.md"


def igfd(*arguments):
    return CliRunner().invoke(app, arguments)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout


def test_ask_prints_the_answer_the_votes_and_the_evidence_with_its_line():
    run = igfd(
        "ask", QUESTION, "notes.md", "--llm", SMALL, "--samples", "2", "--temperature", "0", "--max-tokens", "32"
    )
    answer, votes, *_ = run.stdout.splitlines()
    assert answer.startswith("Answer: ")
    assert "Berg" in answer
    assert votes.endswith("(2)")
    assert "The mill was built by Ola Berg. notes.md:5" in run.stdout


def test_json_is_the_result_and_nothing_else():
    result = json.loads(python("-m", "igfd", "evidence", QUESTION, "notes.md", "--json", "--evidence-count", "1"))
    assert set(result) == {"sub_questions", "evidence", "sources", "usage"}
    [item] = result["evidence"]
    assert item["metadata"] == {"source": "notes.md"}
    assert result["sources"][item["document"]]["page_content"][item["start"] : item["end"]] == item["text"]
    assert item["text"] == "The mill was built by Ola Berg."


def test_brief_json_leaves_out_the_documents():
    result = json.loads(igfd("evidence", QUESTION, "notes.md", "--brief").stdout)
    assert (set(result), len(result["evidence"])) == ({"sub_questions", "evidence", "usage"}, 3)


def test_a_chat_resolves_a_follow_up_and_invents_nothing_for_thanks():
    def respond(request):
        task = request["messages"][-1]["content"]
        tasks.append(task)
        status, body = completion(request)
        for choice in body["choices"] if "Last question" in task else ():
            choice["message"] = {"role": "assistant", "content": "Who built the mill, Ola?"}
        return status, body

    tasks = []
    with json_server(respond) as address:
        arguments = ["chat", "notes.md", "--llm", "m", "--base-url", address]
        run = CliRunner().invoke(app, arguments, input=f"{QUESTION}\nWho built it?\nThanks!\n")
    assert run.stdout.count("Answer: Ola") == run.stdout.count("built by Ola Berg. notes.md:5") == 2
    assert f"- User: {QUESTION}\n- Assistant: Ola" in tasks[1]
    assert tasks[-1].endswith("Question: Who built the mill, Ola?")
    assert run.stdout.strip().endswith("Ask me anything about the documents.")


def test_standard_input_and_a_page_that_is_not_read_back(tmp_path):
    piped = CliRunner().invoke(app, ["evidence", QUESTION, "-", "--html", "page.html"], input=NOTES.encode("utf-16"))
    assert "The mill was built by Ola Berg. stdin:5" in piped.stdout
    assert "stdin:5" in (tmp_path / "page.html").read_text(encoding="utf-8")

    run = igfd("evidence", QUESTION, ".", "--html", "page.html", "--json")
    assert [source["metadata"] for source in json.loads(run.stdout)["sources"]] == [{"source": "notes.md"}]
    assert "Skipped: page.html is an earlier answer" in run.stderr
    assert "notes.md:5" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_page_is_written_even_if_the_output_is_closed(tmp_path, monkeypatch):
    def closed(_):
        raise BrokenPipeError

    monkeypatch.setattr("igfd.cli.questions.print_evidence", closed)
    assert igfd("evidence", QUESTION, "notes.md", "--html", "page.html").exit_code == 1
    assert "Ola Berg" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_document_cannot_style_or_control_the_terminal(notes):
    notes.write_text("The [bold]mill[/red] :smile: \x1b]0;title was built. " + "Long " * 40)
    output = igfd("evidence", QUESTION, "notes.md").stdout
    assert "[bold]mill[/red] :smile:" in output
    assert "\x1b" not in output


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [NOTES, "Zoë paid €5.", "Fare £6.50.", "[]", "", "a | b\n--|--\n±3 °C | ½ × 2\n"])
def test_a_file_reads_the_same_however_it_was_saved(text, encoding, line_end, notes):
    notes.write_text(text, encoding=encoding, newline=line_end)
    assert read_text(notes) == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" ", "notes.md"], "The question is empty."),
        ([QUESTION, "missing.md"], "missing.md: No such file"),
        ([QUESTION, "picture.png"], "picture.png is not text"),
        ([QUESTION, "notes.md", "--html", "notes.md"], "would overwrite notes.md"),
        ([QUESTION, ".", "--html", "notes.md"], "would overwrite notes.md"),
        ([QUESTION, "notes.md", "--html", "no/page.html"], "in a folder that exists"),
        ([QUESTION, "notes.md", "--scorer-url", "http://127.0.0.1:1/v1"], "scoring server needs the name"),
        ([QUESTION, "notes.md", "--samples", "many"], "samples should be a valid integer, not 'many'"),
        ([QUESTION, "notes.md", "--preset", "papr"], "Did you mean 'paper'?"),
        ([QUESTION, "notes.md", "--llm", "./no/model"], "Cannot load the model './no/model'"),
        ([QUESTION, "notes.md", "--base-url", "http://127.0.0.1:1/v1"], "needs the name of one of its models"),
    ],
)
def test_errors_go_to_standard_error_with_no_traceback(arguments, message, tmp_path):
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    run = igfd("ask", *arguments, "--json")
    assert (run.exit_code, run.stdout) == (1, "")
    assert message in run.stderr


@pytest.mark.parametrize(
    "arguments", ["evidence Who? notes.md --samples 3", "fit cal notes.md --out cal.json --scorer gpt2"]
)
def test_a_command_refuses_an_option_that_it_would_ignore(arguments):
    run = igfd(*arguments.split())
    assert (run.exit_code, "No such option" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("statement", "absent"),
    [
        ("from igfd import explain, read_documents", {"igfd.cli", "typer", "torch"}),
        ("import igfd.cli", {"torch", "langgraph", "langchain_core"}),
        ("from igfd import create_graph; from igfd.scorers import Scorer; create_graph()", {"torch"}),
        ("from igfd.scorers import HFScorer; import igfd.models.engine.decoder", {"langchain_core", "langgraph"}),
    ],
)
def test_imports_load_only_what_they_need(statement, absent):
    assert absent.isdisjoint(python("-c", f"{statement}; import sys; print(*sys.modules)").split())
