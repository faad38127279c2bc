import pytest

from igfd.prompts.forms import evident_form, parse_form
from igfd.prompts.long_answers import statements
from igfd.prompts.rewriting import refers_back


@pytest.mark.parametrize(
    ("question", "form"),
    [
        ("Explain the refund policy.", "prose"),
        ("How do I reset the pump?", "prose"),
        ("The pump stopped. Why?", "prose"),
        ("What are the main differences between the plans?", "prose"),
        ("How does the valve work?", "prose"),
        ("List the parts.", "prose"),
        ("Summarise this contract.", "overview"),
        ("Tell me about this document", "overview"),
        ("Thanks!", "small_talk"),
        ("Hi, how are you?", "small_talk"),
        ("What is the difference between the 2019 and 2020 revenue?", None),
        ("Do a summary of this document", None),
        ("How many wheels does it have?", "phrase"),
        ("Who wrote the song Why?", "phrase"),
        ("Which list names her?", "phrase"),
        ("Can spoken words be confidential?", "phrase"),
        ("Was there a fall in cash?", "phrase"),
        ("Was passiert bei einem Fehler?", None),
        ("Could you go through the terms?", None),
        ("List price of the K40?", None),
        ("Thanks, and the K20's price?", None),
        ("Wie richte ich den Drucker ein?", None),
    ],
)
def test_the_form_of_a_common_english_wording_needs_no_model(question, form):
    assert evident_form(question) == form


@pytest.mark.parametrize(
    ("reply", "question", "form"),
    [
        ("Explanation.", "Wie geht das?", "prose"),
        ("chat", "Danke schön!", "small_talk"),
        ("chat", "Thanks! That was very helpful, have a nice day.", "small_talk"),
        ("chat", "Und der Preis?", "phrase"),
        ("", "Der Preis?", "phrase"),
    ],
)
def test_the_reader_names_any_other_form(reply, question, form):
    assert parse_form(reply, question) == form


@pytest.mark.parametrize(
    ("reply", "claims"),
    [
        ("It flooded [1]. It closed [2, 3].", ["It flooded.", "It closed."]),
        ("Set `rows[5]` or x[0].", ["Set `rows[5]` or x[0]."]),
        ("Forget org.R-project.R.fw.pkg now. Stop.", ["Forget org.R-project.R.fw.pkg now.", "Stop."]),
        ("It listens on [443].", ["It listens on [443]."]),
        ("Set ports = [3, 4] in argv[5] [2019].", ["Set ports = [3, 4] in argv[5] [2019]."]),
        ("Steps:\n1. Stop it.\n2. Drain it.", ["Steps:", "Stop it.", "Drain it."]),
        ("```\nmake. Then\n[1]\n```", ["```\nmake. Then\n[1]\n```"]),
    ],
)
def test_a_reply_is_taken_apart_into_claims_without_its_own_marks(reply, claims):
    assert [each.claim for each in statements(reply)] == claims


@pytest.mark.parametrize(
    ("question", "is_follow_up"),
    [("Can I change it?", True), ("Who heads the IT team?", False), ("How long does it take to get a refund?", False)],
)
def test_only_a_pronoun_refers_back(question, is_follow_up):
    assert refers_back(question) == is_follow_up
