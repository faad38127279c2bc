import json
import re
import shutil
import threading
from pathlib import Path

import pytest
from eval_samples import HOTPOTQA, MUSIQUE, SCIQ, own, write_lines
from parts import SMALL, ScriptedModel, WordScorer, saying

from igfd import create_evidence_graph
from igfd.eval import Subset, evaluate, load_data, score
from igfd.eval.examples import as_documents
from igfd.eval.methods import plan_methods
from igfd.eval.plots import cost_figure, sweep_figure
from igfd.eval.run_folder import opened
from igfd.eval.tables import markdown


@pytest.fixture(autouse=True)
def _pumps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_lines(Path("pumps.jsonl"), *map(own, range(4)))


def pump(message):
    return re.findall(r"pump P(\d+)", message)[-1]


def reader(reply="Answer: {}".format):
    return ScriptedModel(script=lambda message: reply(pump(message)))


def results(method, data="pumps"):
    return [json.loads(line) for line in Path(f"run/results/{data}/{method}.jsonl").read_text().splitlines()]


class NamedScorer(WordScorer):
    identity = "words"


def test_a_table_compares_methods_question_by_question():
    llm = ScriptedModel(script=lambda text: f"Answer: {pump(text) if 'Material' in text else '0 kg'}")
    report = evaluate("pumps.jsonl", ["cot-no-context", "cot"], out="run", llm=llm)
    blind, cot = report.rows
    assert (report.baseline, cot.scores["em"].value, blind.scores["em"].interval) == ("cot", 100, (-100, -100))
    assert blind.scores["f1"].value == pytest.approx(100 * 2 / 3 / 4)
    assert "| cot-no-context | 0.0 | 16.7 | -100.0 (-100.0, -100.0) | -83.3 (" in Path("run/table.md").read_text()
    assert json.loads(Path("run/table.json").read_text())["rows"][1]["scores"]["f1"]["value"] == 100
    assert score("pumps.jsonl", "run/results/pumps/cot.jsonl") == {"em": 100, "f1": 100}
    seconds = cost_figure(report).axes[0]
    assert [[*line.get_xydata()[0]] for line in seconds.lines] == [
        [r.seconds, r.scores["f1"].value] for r in report.rows
    ]


def test_a_failed_question_counts_as_wrong_and_is_tried_again():
    def out_of_order(number):
        if number == "2":
            raise ConnectionError("no <b>route</b> | \x1b[2J")
        return "Answer: not found"

    write_lines(Path("pumps.jsonl"), own(1), own(2, answer=None), own(3, answer=None))
    report = evaluate("pumps.jsonl", "cot", out="run", llm=reader(out_of_order))
    [row] = report.rows
    assert (row.failed, row.scores["em"].value) == (1, pytest.approx(100 / 3))
    assert (row.scores["not_found_if_unanswerable"].value, row.scores["not_found_if_answerable"].value) == (50, 100)
    assert r"ConnectionError: no \<b\>route\</b\> \|  \[2J" in markdown(report)

    llm = saying("Answer: not found")
    [row] = evaluate("pumps.jsonl", "cot", out="run", llm=llm).rows
    assert (len(llm.prompts), row.failed, row.scores["em"].value) == (1, 0, pytest.approx(200 / 3))
    assert [line["id"] for line in results("cot")] == ["q1", "q3", "q2"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "settings.seed was 0, and is now 1"),
        ({"preset": "fast"}, 'preset was "default", and is now "fast"'),
        ({"subset": Subset(limit=2)}, "subset.limit was null, and is now 2"),
        ({"llm": "another/model"}, "llm.name"),
        ({"data": "other/pumps.jsonl"}, "data.pumps.sha256"),
    ],
)
def test_other_settings_on_the_same_folder_are_refused(change, message):
    Path("other").mkdir()
    write_lines(Path("other/pumps.jsonl"), *map(own, range(1, 5)))
    arguments = {"data": "pumps.jsonl", "methods": "bm25", "out": "run", "evidence_only": True}
    evaluate(**arguments)
    before = Path("run/run.json").read_text()
    with pytest.raises(ValueError, match=re.escape(message)):
        evaluate(**arguments | change)
    assert Path("run/run.json").read_text() == before


def test_a_folder_takes_more_methods_but_not_two_writers_damage_or_another_format():
    llm = reader()
    evaluate("pumps.jsonl", "cot", out="run", llm=llm)
    report = evaluate("pumps.jsonl", ["cot", "cot-no-context"], out="run", llm=llm)
    assert (len(llm.prompts), len(report.rows)) == (8, 2)
    with opened(Path("run")), pytest.raises(ValueError, match="Another run is writing"):
        evaluate("pumps.jsonl", "cot", out="run", llm=llm)
    with open("run/results/pumps/cot.jsonl", "a") as file:
        file.write("{oops\n")
    with pytest.raises(ValueError, match=r"cot\.jsonl, line 5 is damaged"):
        evaluate("pumps.jsonl", "cot", out="run", llm=llm)
    Path("run/run.json").write_text('{"format": 2}')
    with pytest.raises(ValueError, match="has format 2"):
        evaluate("pumps.jsonl", "cot", out="run", llm=llm)


def test_questions_run_together_and_their_seconds_say_so():
    all_four = threading.Barrier(4, timeout=20)
    report = evaluate(
        "pumps.jsonl", "cot", out="run", llm=reader(lambda n: f"{all_four.wait()}\nAnswer: {n}"), concurrency=4
    )
    assert (report.rows[0].scores["em"].value, report.rows[0].concurrent) == (100, True)
    assert " (o) |" in markdown(report)


def test_a_sweep_scores_once_and_plots_each_value():
    documents = ["The pump is heavy and the pump is blue.", "It is five."]
    write_lines(Path("pumps.jsonl"), own(1, question="How heavy is the pump?", documents=documents, evidence=documents))
    sweep = ("evidence_count", [2, 1])
    report = evaluate("pumps.jsonl", "gain", out="run", scorer=NamedScorer(), evidence_only=True, sweep=sweep)
    assert [(row.method, row.cached) for row in report.rows] == [
        ("gain:evidence_count=2", False),
        ("gain:evidence_count=1", True),
    ]
    assert sweep_figure(report).axes[0].lines[0].get_xydata().tolist() == [[1, 0], [2, 100]]
    assert Path("run/sweep.png").read_bytes().startswith(b"\x89PNG")


def test_a_sweep_leaves_alone_what_a_method_fixes_or_never_reads():
    def planned(sweep):
        methods = plan_methods(["cot", "cot-sc", "igfd"], "default", {"samples": 9}, sweep, evidence_only=False)
        return {method.label: method.settings.samples for method in methods}

    assert planned(("top_percent", [3])) == {"cot": 1, "cot-sc": 9, "igfd:top_percent=3": 9}
    assert planned(("samples", [3])) == {"cot": 1, "cot-sc:samples=3": 3, "igfd:samples=3": 3}


def test_selectors_are_compared_at_equal_sizes_with_no_reader(scorer):
    data = write_lines(Path("hotpot.jsonl"), HOTPOTQA)
    report = evaluate(
        data, out="run", llm="no/such-reader", scorer=scorer, evidence_only=True, sizes=[6, 2], evidence_count=3
    )
    for row in report.rows:  # six sentences, of which two are gold
        assert (row.sentences, row.scores["complete@6"].value) == (3, 100)
        assert row.scores["precision@6"].value == pytest.approx(100 / 3)
    for method in ("bm25", "cross-encoder"):
        assert results(method, "hotpot")[0]["ranking"][0][0] == 1  # the paragraph on Orm Mill
    assert "paper-no-decomposition is the paper's ablation" in markdown(report)
    manifest = json.loads(Path("run/run.json").read_text())
    assert re.fullmatch(rf"{SMALL}@[0-9a-f]{{40}} float32", manifest["models"]["igfd"]["scorer"])

    [example] = load_data(data).examples
    inputs = {"question": example.question, "documents": as_documents(example.passages)}
    evidence = create_evidence_graph(scorer=scorer, evidence_count=5).invoke(inputs)["evidence"]
    assert results("igfd", "hotpot")[0]["ranking"][:5] == [[e["document"], e["start"], e["end"]] for e in evidence]


def test_the_average_weighs_data_sets_equally():
    write_lines(Path("sciq.jsonl"), SCIQ)
    report = evaluate(["pumps.jsonl", "sciq.jsonl"], "cot", out="run", llm=saying("Answer: ice"))
    assert "| cot | 0.0 / 0.0 | 100.0 / 100.0 | 50.0 / 50.0 |" in markdown(report)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": "cot_sc"}, "Did you mean 'cot-sc'"),
        ({"methods": "bm25"}, "Use it with --evidence-only"),
        ({"methods": "cot", "evidence_only": True}, "cot selects no evidence"),
        ({"methods": "cot", "sweep": ("top_percent", [1])}, "none of these methods lets it vary"),
        ({"baseline": "cot-sc"}, "Unknown baseline 'cot-sc'"),
        ({"subset": Subset(hops=[3])}, "has a number of hops"),
        ({"data": "sciq.jsonl", "evidence_only": True}, "has no gold evidence"),
        ({"data": ["pumps.jsonl", "pumps.json"]}, "both be called 'pumps'"),
        ({"data": "hotpot"}, "is no file, and none of the data sets hotpotqa"),
    ],
)
def test_a_run_that_cannot_work_stops_before_it_starts(arguments, message):
    write_lines(Path("sciq.jsonl"), SCIQ)
    shutil.copy("pumps.jsonl", "pumps.json")
    with pytest.raises(ValueError, match=message):
        evaluate(**{"data": "pumps.jsonl", "out": "run"} | arguments)
    assert not Path("run").exists()


def test_a_vote_that_lost_a_sample_is_a_failure_to_try_again():
    left = ["Answer: 0", "Answer: 1"]
    [row] = evaluate("pumps.jsonl", "cot-sc", out="run", llm=ScriptedModel(script=lambda _: left.pop())).rows
    assert (row.failed, row.first_error) == (4, "RuntimeError: 3 of the samples were lost to an error.")


def test_a_method_added_later_cannot_have_another_revision():
    def run(method, identity):
        with opened(Path("run")) as folder:
            folder.claim({"models": {method: {"scorer": identity}}})

    run("igfd", "words@1")
    run("cross-encoder", "other@2")
    with pytest.raises(ValueError, match="whose scorer was words@1, not words@2"):
        run("gain", "words@2")


def test_tokens_that_the_cache_saved_are_marked():
    sweep = ("top_percent", [7, 50])
    report = evaluate("pumps.jsonl", "paper", out="run", llm=saying("Answer: 1"), scorer=NamedScorer(), sweep=sweep)
    assert report.rows[1].cached_tokens


def test_selections_of_unequal_size_get_no_difference():
    methods = ["bm25", ("igfd", {"evidence_count": 1}), ("igfd", {"evidence_count": 2})]
    _, one, two = evaluate("pumps.jsonl", methods, out="run", scorer=WordScorer(), evidence_only=True).rows
    assert [row.scores["complete"].interval is None for row in (one, two)] == [True, False]
    assert one.scores["complete@5"].interval is not None


@pytest.mark.filterwarnings("ignore:Left out")
def test_predictions_for_a_subset_of_musique_full():
    write_lines(Path("full.jsonl"), MUSIQUE, MUSIQUE | {"answerable": False})
    Path("both.csv").write_text(f"id,answer\n{MUSIQUE['id']},Tarn\n{MUSIQUE['id']},\n")
    Path("later.csv").write_text(f"id,answer\n{MUSIQUE['id']},\n")
    for predictions, half in [
        ("both.csv", None),
        ("both.csv", "first"),
        ("both.csv", "second"),
        ("later.csv", "second"),
    ]:
        assert score("full.jsonl", predictions, Subset(half=half))["em"] == 100
