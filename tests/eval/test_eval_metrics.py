import json
import math
import random

import pytest
from eval_samples import HOTPOTQA, MUSIQUE, own, write_lines

from igfd.eval import score
from igfd.eval.bootstrap import paired_interval
from igfd.eval.examples import Example, Passage, Span
from igfd.eval.metrics import answer_scores, evidence_scores


@pytest.mark.parametrize(
    ("format", "answer", "golds", "em", "f1"),
    [
        ("hotpotqa", "The  Orm-Mill!", ["ormmill"], 1, 1),
        ("hotpotqa", "Ola Berg the miller", ["Berg"], 0, 1 / 2),
        ("hotpotqa", "go go go", ["go go home now"], 0, 4 / 7),
        ("hotpotqa", "“Tarn”", ["Tarn"], 0, 0),  # only ASCII punctuation is deleted
        ("hotpotqa", "theatre", ["atre"], 0, 0),
        ("hotpotqa", "yes it is", ["yes"], 0, 0),
        ("2wiki", "no", ["no name"], 0, 0),
        ("musique", "yes it is", ["yes"], 0, 1 / 2),
        ("hotpotqa", "a", ["the"], 1, 0),
        ("musique", "a", ["the"], 1, 1),
        ("musique", "the", ["Tarn"], 0, 0),
        ("musique", "old Tarn", ["Culver", "Tarn"], 0, 2 / 3),
        ("musique", None, ["the"], 0, 0),
    ],
)
def test_answers_are_scored_by_the_official_rules(format, answer, golds, em, f1):
    scores = answer_scores(Example("1", "?", [], golds), format, answer, is_not_found=False)
    assert (scores["em"], scores["f1"]) == (em, pytest.approx(f1))


def test_evidence_scores_are_those_of_sets_when_the_splitters_agree():
    chance, passages = random.Random(0), [Passage("", "Some text. " * 6)] * 3
    sentences = [Span(document, 11 * index, 11 * index + 10) for document in range(3) for index in range(6)]
    for _ in range(200):
        gold, selected = chance.sample(sentences, chance.randint(1, 4)), chance.sample(sentences, chance.randint(0, 18))
        hits = len(set(gold) & set(selected))
        example = Example("1", "?", passages, [], [[span] for span in gold])
        assert evidence_scores(example, selected) == pytest.approx(
            {
                "precision": hits / len(selected) if selected else 0,
                "recall": hits / len(gold),
                "evidence_f1": 2 * hits / (len(gold) + len(selected)),
                "complete": set(gold) <= set(selected),
            }
        )


@pytest.mark.parametrize(
    ("selected", "precision", "recall"),
    [
        ([(0, 11)], 0, 0),  # a sliver
        ([(10, 17)], 0, 0),
        ([(10, 15), (10, 15)], 0, 0),  # the same half twice
        ([(10, 18)], 1, 1),
        ([(10, 14), (14, 20)], 1, 1),  # split in two
        ([(0, 30)], 1, 1),  # joined to its neighbours
        ([(0, 11), (11, 20)], 1 / 2, 1),
    ],
)
def test_a_fact_must_be_mostly_covered(selected, precision, recall):
    example = Example("1", "?", [Passage("", "x" * 30)], [], [[Span(0, 10, 20)]])
    scores = evidence_scores(example, [Span(0, *span) for span in selected])
    assert (scores["precision"], scores["recall"]) == (precision, recall)


def test_the_interval_agrees_with_the_normal_approximation():
    differences = [1] * 300 + [-1] * 100 + [0] * 600
    error = 1.96 * math.sqrt((0.4 - 0.2**2) / 1000)
    assert paired_interval(differences) == pytest.approx((0.2 - error, 0.2 + error), abs=0.003)
    assert paired_interval([5, 5]) == (5, 5)


def test_a_missing_prediction_counts_as_wrong(tmp_path):
    data = write_lines(tmp_path / "data.jsonl", *map(own, range(4)))
    given = [{"id": "q2", "answer": 2}, {"id": "q1", "answer": "1 kg"}, {"id": "q0", "answer": None}]
    with pytest.warns(UserWarning, match="1 of 4 questions have no prediction"):
        scores = score(data, write_lines(tmp_path / "given.jsonl", *given))
    assert scores == pytest.approx({"em": 25, "f1": 100 * (1 + 2 / 3) / 4})


@pytest.mark.parametrize(
    ("second", "em"),
    [({"answer": None}, 100), ({"answer": "Tarn"}, 50), ({"answer": None, "status": "no_valid_chain"}, 50)],
)
def test_only_not_found_is_right_for_an_unanswerable_question(tmp_path, second, em):
    data = write_lines(tmp_path / "full.jsonl", MUSIQUE, MUSIQUE | {"answerable": False})
    id = {"id": MUSIQUE["id"]}
    given = write_lines(tmp_path / "given.jsonl", id | {"answer": "Tarn village"}, id | second)
    assert score(data, given) == {"em": em, "f1": em}


def test_hotpotqas_own_form_of_predictions(tmp_path):
    (tmp_path / "given.json").write_text(json.dumps({"answer": {"h1": "in Tarn"}, "sp": {}}, indent=1))
    scores = score(write_lines(tmp_path / "data.jsonl", HOTPOTQA), tmp_path / "given.json")
    assert scores == pytest.approx({"em": 0, "f1": 200 / 3})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([{"id": "q1", "answer": "1"}] * 2, "given.jsonl, line 2: a second prediction"),
        ([{"id": "q1", "text": "1"}], "given.jsonl, line 1: answer is missing"),
        ([{"id": "1", "answer": "1"}], "has no id of .* whose first is 'q1'"),
    ],
)
def test_bad_predictions_are_refused(tmp_path, given, message):
    with pytest.raises(ValueError, match=message):
        score(write_lines(tmp_path / "data.jsonl", own(1)), write_lines(tmp_path / "given.jsonl", *given))
