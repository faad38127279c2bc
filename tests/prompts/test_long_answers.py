import pytest
from parts import WordScorer, cut_off, saying

from igfd import create_graph
from igfd.prompts.long_answers import asks_for_prose, parse_long_answer

INPUTS = {"question": "Explain why the mill closed.", "documents": ["Soup is hot.", "The mill closed in a flood [7]."]}


@pytest.mark.parametrize(
    ("question", "is_long"),
    [
        ("Explain the refund policy.", True),
        ("Could you please summarise the risks?", True),
        ("How do I reset the pump?", True),
        ("The pump stopped. Why?", True),
        ("What are the main differences between the plans?", True),
        ("How does the valve work?", True),
        ("How many wheels does it have?", False),
        ("Who wrote the song Why?", False),
        ("What is the price difference between them?", False),
        ("List price of the K40?", False),
        ("List the parts.", True),
        ("Give me a summary of the lease.", True),
        ("Which list names her?", False),
    ],
)
def test_which_questions_get_prose(question, is_long):
    assert asks_for_prose(question) == is_long


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("It flooded [1]. It closed [3].", "It flooded [1]. It closed."),
        ("It flooded [2][9] and [9, 1].", "It flooded [2] and [1]."),
        ("It flooded [1-4].", "It flooded [1][2]."),
        ("Set `rows[5]` or x[0].", "Set `rows[5]` or x[0]."),
        ("Set ports = [3, 4] in argv[5], or [80, 443] [2019].", "Set ports = [3, 4] in argv[5], or [80, 443] [2019]."),
        ("It flooded.[999]", "It flooded."),
        ("<think>Hmm [1]</think>Rain [2].", "Rain [2]."),
    ],
)
def test_only_citations_of_real_evidence_are_kept(reply, answer):
    assert parse_long_answer(reply, is_finished=True, evidence_count=2) == answer


def test_a_long_answer_is_one_reply_over_the_evidence_in_its_order():
    llm = saying("A flood closed it [1][7].")
    result = create_graph(llm, WordScorer()).invoke(INPUTS)
    [prompt] = llm.prompts
    assert prompt[-1].text.startswith("Evidence:\n[1] The mill closed in a flood (7).\n[2] Soup is hot.")
    assert result["evidence"][0]["text"] == "The mill closed in a flood [7]."
    assert result["answer"] == "A flood closed it [1]."


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("Not found.", "not_found"),
        ("The material does not give a date, but a flood closed it [1].", "answered"),
        (cut_off("A flood"), "no_valid_chain"),
    ],
)
def test_statuses(reply, status):
    assert create_graph(saying(reply), WordScorer()).invoke(INPUTS)["status"] == status


def test_the_style_can_be_forced():
    graph = create_graph(saying("Answer: a flood"), WordScorer(), answer_style="short")
    assert graph.invoke(INPUTS)["votes"] == [{"answer": "a flood", "count": 3}]
