import pytest
from parts import ScriptedModel, WordScorer

from igfd import create_graph

DOCUMENTS = ["Ola Berg built the Orm Mill in 1840.", "It closed six years later."]


def ask(question, answers, verdict="memory", **options):
    rest = iter(answers)
    llm = ScriptedModel(script=lambda task: verdict if "\nTheir answer: " in task else f"Answer: {next(rest)}")
    graph = create_graph(
        llm, WordScorer(), samples=len(answers), stop_when_settled=False, answer_style="short", **options
    )
    result = graph.invoke({"question": question, "documents": DOCUMENTS})
    return result, len(llm.prompts) - len(answers)


@pytest.mark.parametrize(
    ("question", "answer", "checks"),
    [
        ("Who built the mill?", "Ola Berg", 0),
        ("Who built the mill?", "Per Berg", 1),
        ("When did it close?", "1846", 1),
        ("When did it close?", "after six years", 0),
        ("What drove it? Choices: Falling water. | Wind. | Steam.", "Falling water", 0),
        ("What drove it? Choices: a) water b) Wind", "water", 0),
        ("Who built the mill?", "Leonardo da Vinci", 1),
        ("Did Ola Berg build the Orm Mill?", "Yes", 0),
        ("Did Per Vik build Tarn Bridge?", "No", 1),
        ("What is Tarn Bridge made of?", "stone", 1),
    ],
)
def test_only_an_answer_with_words_from_elsewhere_is_checked(question, answer, checks):
    result, calls = ask(question, [answer])
    assert (calls, result["answer"], result["status"]) == (
        (1, None, "not_found") if checks else (0, answer, "answered")
    )


@pytest.mark.parametrize("verdict", ["material", "<think>Memory?</think>Material."])
def test_an_answer_that_is_worked_out_stands(verdict):
    assert ask("When did it close?", ["1846"], verdict)[0]["answer"] == "1846"


@pytest.mark.parametrize("verdict", ["", "I cannot say"])
def test_an_answer_whose_check_gave_no_verdict_casts_no_vote(verdict, caplog):
    result, _ = ask("When did it close?", ["1846"], verdict)
    assert (result["status"], result["usage"]["steps"]["sample"]["failed"]) == ("no_valid_chain", 1)
    assert "A check failed" in caplog.text


def test_made_up_answers_are_one_vote_and_each_is_checked_once():
    result, calls = ask("Who ran the mill?", ["Per Vik", "Ola Berg", "per vik.", "Ola Berg", "Ines Holm"])
    assert (calls, result["votes"]) == (2, [{"answer": None, "count": 3}, {"answer": "Ola Berg", "count": 2}])
    assert result["usage"]["steps"]["sample"]["calls"] == 7


def test_nothing_is_checked_when_no_verdict_could_change_the_winner():
    result, calls = ask("Who built the mill?", ["Ola Berg", "Per Vik", "Ola Berg"])
    assert (calls, result["answer"]) == (0, "Ola Berg")


@pytest.mark.parametrize("options", [{"check_answers": False}, {"method": "cot-sc"}])
def test_it_can_be_turned_off_and_is_no_part_of_a_baseline(options):
    assert ask("Who built the mill?", ["Per Vik"], **options)[0]["answer"] == "Per Vik"
