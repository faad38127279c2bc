"""The manual's snippets run, on one small model, two questions and loopback servers."""

import ast
import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path
from uuid import uuid4

import pytest
from fpdf import FPDF
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from langsmith.schemas import Example
from parts import EXAMPLE_QUESTION, ROOT, SMALL, completion, json_server, scoring_server
from typer.testing import CliRunner

from igfd import roles
from igfd.cli import app
from igfd.settings import PRESETS

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
TEXT = "The mill was built by Ola Berg."
MUSIQUE = {
    "question": "Who built the mill?",
    "answer": "Ola Berg",
    "answer_aliases": [],
    "answerable": True,
    "paragraphs": [
        {"idx": 0, "title": "Mill", "paragraph_text": TEXT, "is_supporting": True},
        {"idx": 1, "title": "Soup", "paragraph_text": "Soup is hot.", "is_supporting": False},
    ],
}
HOP = {"question": "Who built the mill?", "answer": "Ola Berg", "paragraph_support_idx": 0}
DATA_SETS = ("hotpotqa", "2wiki", "musique", "musique_full", "sciq", "faitheval", "benchmarks/workplace")
DATA_SETS += ("cuad", "contractnli", "finqa", "conditionalqa", "qasper")

# What a snippet must print, by the first of these that it holds.
PRINTED = {
    "builder of the mill born": r"^None\n",
    "Who built the Marigold": r"Tarvel",
    "Overlap()": r"'text': 'Ola built it.'.*'gain': 8.0",
    "from igfd.eval import": r"(?s)igfd:samples=3 66.*\{'em': 100.0, 'f1': 100.0\}",
    "from langsmith import": r"key='em', score=1.0",
    "scorer.nll": r"^\[22\.3",
    "print(": r"Ola|Berg",
    EXAMPLE_QUESTION: r"(?s)^Answer: (?=.*built by Tarvel)(?=.*founded in 1931)",
    "igfd score": r'"em": 100.0',
    "igfd eval": r"(?m)^(igfd|paper|rag)\S* .*\b100\.0",
    "igfd ": TEXT,
    "fit_selector.py": r"without nothing( \| 100 / 100){9}",
    "judge.py": r"finqa, igfd, answerable: 1 of 1 right",
    "files.py": r"igfd, gold text shown: 1 of 1",
    "pdf.py": r"\| all \| 1 \| [\d.]+ \| 7 \| 100.00%",
    "precision.py": r"(?s)the likeliest is the same for .* int8: \d+ tokens a second",
    "debiasing.py": r"igfd, n = 2: \d change with the place .* Mean F1 ([6-9]\d|100)\.",
    "mismatch.py": r'"answer": null',
    "retrieval.py": r"Hop by hop: 100.0%",
    "answers.py": r"\| default \|.* (66.7|100.0) \|",
    "scoring.py": r"\| HFScorer \| [\d.]+ \| 1.00 \| [01]\.",
    "interfaces.py": r"(?s)\| graph \| [\d.]+ s.*\| compressor \| [\d.]+ s.*\| chain \| [\d.]+ s",
    "shortlist.py": r"With 9 more sentences, n = 2: all facts scored 100%",
    "gpu.py": r"the scores and greedy replies equal the stock ones",
    "checkpoints.py": r"InMemorySaver, exit: \d",
}


def assert_prints(code, output):
    assert re.search(next(pattern for mark, pattern in PRINTED.items() if mark in code), output), output


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def snippets(language):
    return [code for name in PAGES for code in re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)]


def commands(*programs):
    lines = (line.removeprefix("./run ") for code in snippets("sh") for line in code.replace("\\\n", "").splitlines())
    return [line for line in lines if line.startswith(programs)]


@pytest.fixture
def scaled_down(tmp_path, monkeypatch, chat, scorer):
    """Makes the files that the manual speaks of, and gives a function that puts our models and servers in a snippet."""
    monkeypatch.chdir(tmp_path)
    for folder in ("examples", "benchmarks", "configs"):
        shutil.copytree(ROOT / folder, folder)
    [record] = snippets("json")
    Path("questions.jsonl").write_text(record)
    Path("predictions.jsonl").write_text('{"id": "q1", "answer": "Berg"}')
    records = (MUSIQUE | {"id": str(n), "question_decomposition": [HOP] * (2 + n % 2)} for n in range(4))
    lines = "\n".join(map(json.dumps, records))
    for name in (*DATA_SETS, "mismatched"):
        Path(f"{name}.jsonl").write_text(lines)
    Path("letters").mkdir()
    for name in ("lease.md", "letters/a.txt"):
        Path(name).write_text(TEXT)
    Path("desk").mkdir()
    asked = {"question": MUSIQUE["question"], "path": "../lease.md", "answer": "Ola Berg", "evidence": [TEXT]}
    Path("desk/questions.jsonl").write_text(json.dumps(asked))
    for name, line in {
        "judged/finqa.jsonl": {"id": "1", "question": "How much?", "answer": "14.2%", "documents": [TEXT]},
        "runs/judged/results/finqa/igfd.jsonl": {"id": "1", "answer": "14.24%", "status": "answered"},
    }.items():
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(json.dumps(line))
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica")
    pdf.write(text=TEXT)
    pdf.output("lease.pdf")

    monkeypatch.setattr(roles, "DEFAULT_READER", SMALL)
    for name, preset in PRESETS.items():
        monkeypatch.setitem(PRESETS, name, preset.changed({"max_tokens": 32, "samples": 1, "temperature": 0}))
    with json_server(completion) as reader, scoring_server(scorer.weights.model) as scoring:
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        for name in ("OPENAI_API_BASE", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, reader)
        swaps = {
            r"HuggingFaceTB/SmolLM3-3B|HuggingFaceTB/SmolLM2-360M-Instruct": SMALL,
            "http://localhost:8000/v1": reader,
            "http://localhost:8001/v1": scoring,
            r"(?<= )(hotpotqa|2wiki|musique)(?= )": r"\1.jsonl",
            r"scoring.py \S+.*": r"\g<0> --questions 1",
            r"--questions 3 (.*)": r"--questions 1 \1",
            r"judge.py runs/answers .*": "judge.py runs/judged judged/finqa.jsonl",
            r"shortlist.py \S+": r"\g<0> --sentences 9",
            r"--sentences 5 6500 .*": "--sentences 5 --only graph compressor chain",
            r"--out runs/answers": r"--limit 1 \g<0>",
            r"--limit 8\b": "--limit 1",
            "gpu.py": "gpu.py --tiny",
            r"--config \S+": r"\g<0> musique.jsonl --llm openai:m",
        }

        def swapped(code):
            for pattern, replacement in swaps.items():
                code = re.sub(pattern, replacement, code)
            return code

        yield swapped


@pytest.mark.parametrize("code", snippets("python"), ids=lambda code: code.splitlines()[-1][:40])
def test_python_snippets_run(code, scaled_down, capsys):
    question, gold = {"question": "Who built the mill?"}, {"answer": "Ola Berg"}
    examples = [Example(id=uuid4(), dataset_id=uuid4(), inputs=question, outputs=gold)]
    exec(scaled_down(code), {"retriever": RunnableLambda(lambda _: [Document(TEXT)]), "examples": examples})
    assert_prints(code, capsys.readouterr().out)


@pytest.mark.parametrize("command", commands("igfd "))
def test_commands_run(command, scaled_down):
    run = CliRunner().invoke(app, shlex.split(scaled_down(command), comments=True)[1:])
    assert run.exit_code == 0, run.stderr
    assert_prints(command, run.stdout)


@pytest.mark.parametrize("command", commands("python benchmarks/"))
def test_benchmarks_run(command, scaled_down, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", shlex.split(scaled_down(command.partition(">")[0]), comments=True)[1:])
    monkeypatch.syspath_prepend("benchmarks")
    runpy.run_path(sys.argv[0], run_name="__main__")
    assert_prints(command, capsys.readouterr().out)


def test_the_readme_asks_the_example_s_question():
    assert f'igfd ask "{EXAMPLE_QUESTION}" examples/harbour.md' in page("README.md")


def test_the_table_of_settings_is_true():
    rows = re.findall(r"(?m)^\| `(\w+)` \|(.*?)\|(.*?)\|(.*?)\|", page("docs/python.md").partition("## Settings")[2])
    for column, preset in enumerate(PRESETS, start=1):
        stated = {row[0]: ast.literal_eval((row[column].strip() or row[1]).strip(" `")) for row in rows}
        assert stated == PRESETS[preset].model_dump()
