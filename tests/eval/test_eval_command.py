import json
import re
import subprocess
import sys
import threading
import tomllib
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from eval_samples import own, write_lines
from parts import ROOT, SMALL, JsonHandler
from typer.testing import CliRunner

from igfd.cli import app
from igfd.fitted import write_fitted

KEY = "sk-made-up-0123456789"


class PumpServer(ThreadingHTTPServer):
    """Speaks OpenAI's chat protocol, and knows what each pump weighs."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.asked, self.stalls_at, self.rejects_keys = [], None, False
        self.stalled, self.released = threading.Event(), threading.Event()
        self.flags = ["--llm", "pumps", "--base-url", f"http://127.0.0.1:{self.server_port}/{KEY}/v1"]


class Handler(JsonHandler):
    def do_POST(self):
        request = self.read_json()
        number = int(re.findall(r"pump P(\d+)", request["messages"][-1]["content"])[-1])
        self.server.asked.append(number)
        if len(self.server.asked) == self.server.stalls_at:
            self.server.stalled.set()
            self.server.released.wait(60)
            return
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": f"Answer: {number}"}}
        reply = {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 4, "total_tokens": 104}}
        rejection = {"error": {"message": f"Refused {self.headers['Authorization']}"}}
        self.answer(*((401, rejection) if self.server.rejects_keys else (200, reply)))


@pytest.fixture
def server():
    with PumpServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def _pumps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IGFD_API_KEY", KEY)
    write_lines(Path("pumps.jsonl"), *map(own, range(6)))


def igfd(*arguments):
    return CliRunner().invoke(app, arguments)


def test_a_killed_run_resumes_with_nothing_lost_or_repeated(server):
    command = ["eval", "pumps.jsonl", "--method", "cot", "--out", "run", "--json", *server.flags]
    server.stalls_at = 4
    with subprocess.Popen([sys.executable, "-m", "igfd", *command]) as process:
        reached = server.stalled.wait(120)
        process.kill()
    assert reached
    path = Path("run/results/pumps/cot.jsonl")
    finished = path.read_text()
    path.write_text(finished + '{"id": "q3", "answ')

    [row] = json.loads(igfd(*command).stdout)["rows"]
    assert server.asked == [0, 1, 2, 3, 3, 4, 5]
    assert path.read_text().startswith(finished)
    assert [json.loads(line)["id"] for line in path.read_text().splitlines()] == [f"q{n}" for n in range(6)]
    assert (row["scores"]["em"]["value"], row["input_tokens"], row["output_tokens"]) == (100, 100, 4)
    assert json.loads(igfd("score", "pumps.jsonl", str(path), "--json").stdout) == {"em": 100, "f1": 100}


def test_no_key_reaches_the_folder_even_when_the_server_quotes_it(server):
    server.rejects_keys = True
    result = igfd("eval", "pumps.jsonl", "--method", "cot", "--out", "run", *server.flags)
    assert result.exit_code == 1
    assert "6 of 6 for cot on pumps" in result.stdout
    assert "Refused Bearer [hidden]" in Path("run/results/pumps/cot.jsonl").read_text()
    assert not [path for path in Path("run").rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_a_malformed_record_is_one_line_of_error():
    write_lines(Path("pumps.jsonl"), own(1), {"question": "Who?", "answer": "Ola"})
    result = igfd("eval", "pumps.jsonl", "--out", "run")
    assert (result.exit_code, result.stderr.strip()) == (1, "Error: pumps.jsonl, line 2: documents is missing.")


@pytest.mark.usefixtures("chat")  # keeps the weights loaded
def test_local_models_answer_and_a_flag_outranks_the_configuration():
    Path("run.toml").write_text(f'data = "pumps.jsonl"\nllm = "{SMALL}"\nlimit = 5\nmax-tokens = 4\ntitles = false\n')
    result = igfd("eval", "--config", "run.toml", "--method", "cot", "igfd:samples=2", "--limit", "1", "--out", "run")
    assert "pumps: answers, n = 1" in result.stdout
    manifest = json.loads(Path("run/run.json").read_text())
    assert manifest["settings"] == {"seed": 0, "answer_style": "short", "max_tokens": 4, "titles": False}
    assert {method: [*roles] for method, roles in manifest["models"].items()} == {
        "cot": ["reader"],
        "igfd:samples=2": ["reader", "scorer", "embedder", "reranker"],
    }
    assert [row["output_tokens"] for row in json.loads(Path("run/table.json").read_text())["rows"]] == [4, 8]


def test_a_configuration_with_an_unknown_option_is_refused():
    Path("run.toml").write_text('methods = ["cot"]\n')
    assert "Did you mean 'method'?" in igfd("eval", "pumps.jsonl", "--config", "run.toml", "--out", "run").stderr


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.stem)
def test_a_ready_configuration_is_valid_up_to_its_data(path):
    config = tomllib.loads(path.read_text())
    assert config["subset"] == f"{path.stem.partition('-')[0]}-paper"
    write_fitted(Path(config.get("bias_patterns", "unused")), "cal", ["Length is not related to truth."])
    # The methods, the sweep and the baseline are all checked before the data is read.
    assert "absent.jsonl is no file" in igfd("eval", "absent.jsonl", "--config", str(path), "--out", "run").stderr
