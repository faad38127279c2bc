import json

import numpy as np
import pytest
from parts import ScriptedModel, saying
from typer.testing import CliRunner

from igfd import create_graph
from igfd.baselines.cal import EXAMPLES, bias_vectors, close_pairs, clustered, parse_shortcut
from igfd.cli import app
from igfd.eval import evaluate, fit
from igfd.models.local_reader import LocalReader
from igfd.models.reader import Reply


def labelled(path, answers):
    records = ({"question": f"Who built mill {n}?", "documents": [mill(n)], "answer": a} for n, a in enumerate(answers))
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def mill(number):
    return f"Mill {number} was built by {['Ola', 'Kari', 'Per', 'Liv', 'Nils', 'Anna'][number]}."


def test_pairs_are_the_closest_of_a_right_and_a_wrong_example_with_different_answers():
    states = np.array([[1.0, 0], [1, 0.1], [1, 1], [0, 1], [1, 0.01]])
    assert close_pairs(states, right=[1, 2, 3, 4], wrong=[0], golds="abcda") == [(1, 0), (2, 0)]


def test_a_pair_keeps_the_coordinates_on_which_it_agrees():
    states = np.array([[4.0, 1, 2, -3, 9], [4.2, 3, -2, 5, 1]])
    assert bias_vectors(states, [(0, 1)]).tolist() == [[4.1, 0, 0, 0, 0]]


def test_pairs_that_agree_on_the_same_coordinates_are_one_cluster():
    states = np.random.default_rng(0).normal(size=(16, 20))
    states[:8, :3], states[8:, 3:6] = 5, 5
    pairs = [(n, n + 1) for n in range(0, 16, 2)]
    assert clustered(states, pairs) == [pairs[:4], pairs[4:]]


def test_a_shortcut_must_have_the_form():
    assert parse_shortcut('Shortcut: "Length is not related to truth." So.') == "Length is not related to truth."
    assert parse_shortcut("The reader guessed.") is parse_shortcut(EXAMPLES[0][1]) is None


def test_cal_is_fitted_on_a_real_model_and_read_back(chat, tmp_path, monkeypatch):
    def ask(reader, prompts, request):
        if not prompts[0][-1].text.startswith("Cases:"):
            return real(reader, prompts, request)
        assert "Right answer: " in prompts[0][-1].text
        return [[Reply("A mill's number is not related to its builder.", True)] for _ in prompts], {}

    real = LocalReader.ask
    monkeypatch.setattr(LocalReader, "ask", ask)  # a model this small cannot name a shortcut
    settings = {"samples": 2, "temperature": 0, "max_tokens": 40}
    inputs = [{"question": f"Who built mill {n}?", "documents": [mill(n)]} for n in range(3)]
    own = [result["answer"] for result in create_graph(chat, method="cot-sc", **settings).batch(inputs)]
    data, out = labelled(tmp_path / "mills.jsonl", [*own, "Wren", "Long", "Varga"]), tmp_path / "new" / "cal.json"

    patterns = fit("cal", data, out=out, llm=chat, **settings)
    assert patterns == ["A mill's number is not related to its builder."]
    llm = saying("Answer: Ola")
    evaluate(data, "cal", out=tmp_path / "run", llm=llm, bias_patterns=out)
    assert patterns[0] in llm.prompts[0][0].text


def test_a_demonstration_is_a_wrong_chain_and_one_that_reaches_the_answer(tmp_path):
    def script(task):
        assert "mill 3" not in task
        is_hinted = 'is "Kari"' in llm.prompts[-1][0].text
        return "It says so. The answer is Kari." if is_hinted else "I guess.\nAnswer: Ola"

    llm, out = ScriptedModel(script=script), tmp_path / "shown.json"
    data = labelled(tmp_path / "mills.jsonl", ["Ola", "Kari", "Per", "Liv"])  # right, mended, wrong and failing
    assert fit("causal-prompting", data, out=out, llm=llm, samples=1, concurrency=1) == [
        {
            "question": "Who built mill 1?",
            "material": (mill(1),),
            "wrong": "I guess.\nAnswer: Ola",
            "corrected": "It says so.\nAnswer: Kari",
        }
    ]
    with pytest.raises(ValueError, match="holds no bias_patterns"):
        create_graph(llm, method="cal", bias_patterns=out)
    with pytest.raises(ValueError, match="should be a valid list"):  # one call's settings never name a file
        create_graph(llm, method="cot").invoke({"question": "?", "settings": {"demonstrations": str(out)}})


def test_a_fit_that_learns_nothing_writes_nothing(tmp_path):
    data, out = labelled(tmp_path / "mills.jsonl", ["Ola"]), tmp_path / "out.json"
    with pytest.raises(ValueError, match="gave no demonstrations"):
        fit("causal-prompting", data, out=out, llm=saying("Answer: Ola"))
    with pytest.raises(ValueError, match="hidden states"):
        fit("cal", data, out=out, llm=saying("Answer: Ola"))
    assert not out.exists()


@pytest.mark.parametrize(("method", "out", "message"), [("cot", "x", "Only cal and"), ("cal", "mills.jsonl", "itself")])
def test_the_command_refuses_before_it_loads_a_model(method, out, message, tmp_path):
    data = labelled(tmp_path / "mills.jsonl", ["Ola"])
    assert message in CliRunner().invoke(app, ["fit", method, str(data), "--out", str(tmp_path / out)]).stderr
