import re

import pytest
from parts import EXAMPLE, EXAMPLE_QUESTION, ScriptedModel, WordScorer, saying

from igfd import create_graph, read_documents
from igfd.nodes.ballots import count_votes, means_the_same
from igfd.prompts.answers import COMPLETE

RENT = "The rent rose from 1,250 to 1,428 in May."
DOCUMENTS = ["Soup is hot.", RENT, "The keys are with ann, bob, cy, di and ed."]


def ask(llm, question="Who has the keys?", documents=DOCUMENTS, **settings):
    graph = create_graph(llm, WordScorer(), embeddings=False, reranker=False, stop_when_settled=False, **settings)
    return graph.invoke({"question": question, "documents": documents})


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("yes", "Yes, but only if he agrees", True),
        ("$1.5 million", "1,500,000 dollars", True),
        ("30", "thirty (30) days", True),
        ("14.2%", "14.24 percent", True),
        ("No", "No more than 30 days", False),
        ("30 days", "30 months", False),
        ("30", "over 30", False),
        ("Section 2.1", "Section 2.12", False),
        ("-4%", "4%", False),
        ("Yes. 30 days' notice is needed", "yes", True),
        ("Approximately 14.29%", "Approximately 14.3%", True),
        ("No. 5", "No. 7", False),
        ("Python 3.1", "Python 3.10", False),
        ("30 days", "30 business days", False),
        ("5", "5 trillion", False),
    ],
)
def test_which_answers_are_one_vote(one, other, is_same):
    assert means_the_same(one, other) == means_the_same(other, one) == is_same


def test_a_verdict_outvotes_not_found_and_keeps_its_condition():
    votes = count_votes([None, "yes", None, "Yes, but only if he agrees", "Yes, if he agrees"])
    assert votes[0] == {"answer": "Yes, but only if he agrees", "count": 3}


def test_chains_that_all_differ_give_way_to_cited_prose():
    result = ask(saying(*(f"Answer: {name}" for name in ("ann", "bob", "cy", "di", "ed")), DOCUMENTS[2]))
    assert result["answer"] == "The keys are with ann, bob, cy, di and ed [1]."


@pytest.mark.parametrize(("later", "answer"), [(["bob"] * 5, "bob"), (["ann", "bob", "cy", "di", "ed"], None)])
def test_where_a_phrase_is_required_they_are_drawn_again_and_then_refused(later, answer):
    llm = saying(*(f"Answer: {name}" for name in ("ann", "bob", "cy", "di", "ed", *later)))
    result = ask(llm, answer_style="short")
    assert (result["answer"], len(result["chains"])) == (answer, 10)


def test_code_does_the_arithmetic_and_the_answer_cites_its_figures():
    chain = RENT + "\n(1428 - 1250) / 1250 * 100 = {0}\nAnswer: {0}%"
    result = ask(saying(*map(chain.format, (14.2, 16.36, 14.6, 14.3, 12))), "How much did the rent rise?")
    assert result["votes"] == [{"answer": "14.24%", "count": 5}]
    assert [result["evidence"][index]["text"] for index in result["citations"]] == [RENT]


def test_small_talk_gets_no_answer_and_costs_no_call():
    llm = ScriptedModel(script=lambda _: "Answer: ann")
    result = ask(llm, "Thanks!")
    assert (result["status"], result["evidence"], llm.prompts) == ("not_found", [], [])


@pytest.mark.parametrize(
    "reply",
    [
        "Pets are not explicitly mentioned.\nAnswer: yes, if they are small",
        "The material does not mention or discuss pets.\nAnswer: no",
        "The material does not provide any rule on pets.\nAnswer: no",
        "Answer: not found, but rent is due in May",
    ],
)
def test_a_guess_after_finding_nothing_is_a_vote_for_not_found(reply):
    assert ask(saying(reply), "Are pets allowed?")["votes"] == [{"answer": None, "count": 5}]


def test_a_tie_with_not_found_is_refused_at_once():
    llm = saying(*(f"Answer: {answer}" for answer in ("yes", "not found", "yes", "no", "not found")))
    assert (ask(llm, "Are pets allowed?")["status"], len(llm.prompts)) == ("not_found", 5)


@pytest.mark.parametrize(
    "clause", ["Tenants shall not directly or indirectly keep pets.", "Rights not explicitly granted exclude pets."]
)
def test_a_contract_s_own_no_is_not_taken_for_silence(clause):
    assert ask(saying(f"{clause}\nAnswer: no"), "Are pets allowed?", [clause])["answer"] == "no"


@pytest.mark.parametrize(
    "answer", ["not found in the contract", "the material doesn't say", "There is no mention of pets"]
)
def test_a_refusal_in_other_words_is_no_answer(answer):
    assert ask(saying(f"Answer: {answer}"), "Are pets allowed?")["status"] == "not_found"


@pytest.mark.parametrize("opening", ["", "\n", "all except:\n"])
def test_a_list_after_the_marker_keeps_all_its_items_and_its_lead_in(opening):
    reply = f"Answer: {opening}- ann\n- bob\n- cy"
    assert not re.search(COMPLETE, reply)
    assert ask(saying(reply))["answer"] == f"{opening.strip()} ann, bob, cy".strip()


def test_a_sum_of_invented_figures_is_checked():
    llm = ScriptedModel(script=lambda task: "memory" if "Their answer" in task else "730 + 45 = 775\nAnswer: 775")
    assert ask(llm, "How much is the deposit?")["status"] == "not_found"


@pytest.mark.parametrize(
    "chain",
    [
        "The ferry Marigold was built by Tarvel & Daughters. The shipyard was founded in 1931 in Ellsworth Quay.",
        "The shipyard that built the ferry Marigold was founded in Ellsworth Quay.",
    ],
)
def test_a_sentence_that_only_shares_a_word_with_the_chain_is_not_cited(chain):
    result = ask(saying(f"{chain}\nAnswer: Ellsworth Quay"), EXAMPLE_QUESTION, read_documents(EXAMPLE))
    cited = [result["evidence"][index]["text"][:22] for index in result["citations"]]
    assert cited == ["The yard was founded i", "She was built by Tarve"]


def test_a_calculation_is_settled_by_the_chains_that_agree_and_never_left_to_prose():
    sums = ("1428 + 1250 = 2678", "1428 - 1250 = 178", "1250 / 2 = 625", "1428 - 1250 = 188", "1428 / 2 = 714")
    result = ask(saying(*(f"{each}\nAnswer: {each.split()[-1]}" for each in sums)), "How much did the rent rise?")
    assert (result["answer"], len(result["chains"])) == ("178", 5)
