import re

import pytest
from parts import ScriptedModel, WordScorer, cut_off

from igfd import create_graph
from igfd.models.hosted_reader import HostedReader
from igfd.prompts.answers import LOOP

FLOOD, SOUP = "The mill closed after a flood in 1902.", "Soup is served at noon."


def ask(reply, verdict="false", documents=(SOUP, FLOOD), **settings):
    llm = ScriptedModel(script=lambda task: verdict if "\nClaim: " in task else reply)
    graph = create_graph(llm, WordScorer(), embeddings=False, reranker=False, **settings)
    return graph.invoke({"question": "Explain why the mill closed.", "documents": list(documents)}), llm


def cited(result):
    return [result["evidence"][index]["text"] for index in result["citations"]]


def test_each_claim_cites_the_sentence_that_it_restates_whatever_the_reader_marked():
    result, llm = ask("Soup is served at noon [1]. The mill closed after a flood [7].")
    assert result["answer"] == "Soup is served at noon [2]. The mill closed after a flood [1]."
    assert cited(result) == [SOUP, FLOOD]
    assert len(llm.prompts) == 1


@pytest.mark.parametrize("claim", ["The owner was bankrupt.", "The mill closed in 1920.", "The mill never closed."])
def test_a_claim_that_the_material_does_not_support_is_dropped(claim):
    assert ask(f"{claim} {FLOOD}")[0]["answer"] == "The mill closed after a flood in 1902 [1]."
    assert ask(claim)[0]["status"] == "not_found"


def test_a_claim_in_other_words_stands_if_the_reader_confirms_it():
    result, _ = ask("High water shut the mill.", verdict="true")
    assert (result["answer"], cited(result)) == ("High water shut the mill [1].", [FLOOD])


def test_a_claim_whose_check_failed_is_neither_given_nor_refused():
    assert ask("High water shut the mill.", verdict="Hm.")[0]["status"] == "no_valid_chain"


def test_a_cited_sentence_beside_the_evidence_joins_it():
    result, _ = ask(SOUP, evidence_count=1)
    assert [item["text"] for item in result["evidence"]] == [FLOOD, SOUP]
    assert result["citations"] == [1]


def test_a_list_loses_only_its_invented_item():
    parts = "The mill has these parts:\n- a water wheel\n- two millstones"
    result, _ = ask("Its parts:\n- a water wheel\n- a steam engine\n- two millstones", documents=[parts])
    assert [line.partition(" [")[0] for line in result["answer"].splitlines()] == [
        "Its parts:",
        "- a water wheel",
        "- two millstones",
    ]


def test_a_lead_in_goes_with_the_claim_that_it_introduced():
    assert (
        ask(f"For example:\n```\ndrain --all\n```\n{FLOOD}")[0]["answer"]
        == "The mill closed after a flood in 1902 [1]."
    )


def test_a_loop_is_said_once():
    assert ask(f"{FLOOD} " * 9)[0]["answer"] == "The mill closed after a flood in 1902 [1]."


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("Not found.", "not_found"),
        ("Why the mill closed is not explicitly stated in the material.", "not_found"),
        (cut_off("A flood"), "no_valid_chain"),
    ],
)
def test_statuses(reply, status):
    result, _ = ask(reply, verdict="true")
    assert (result["status"], result["citations"]) == (status, [])


def test_the_style_can_be_forced():
    assert ask("Answer: a flood", answer_style="short")[0]["votes"] == [{"answer": "a flood", "count": 3}]


def test_a_verdict_falls_with_its_reason():
    assert ask(f"Yes. The owner was bankrupt. {FLOOD}")[0]["answer"] == "The mill closed after a flood in 1902 [1]."
    assert ask("No. The material does not mention a fire.", "true")[0]["status"] == "not_found"


@pytest.mark.parametrize(
    "claim", ["There is no direct road since the flood.", "The report does not specify a cause, but a flood came."]
)
def test_a_claim_with_a_negation_is_no_refusal(claim):
    assert ask(claim, "true")[0]["status"] == "answered"


def test_a_numbered_loop_is_stopped():
    steps = "".join(f"{n + 1}. {(FLOOD, SOUP)[n % 2]}\n" for n in range(9))
    assert re.search(LOOP, steps)
    assert len(ask(steps)[0]["answer"].splitlines()) == 4


@pytest.mark.parametrize(
    "text",
    [
        "Acme:\nStatus: paid.\nBirch:\nStatus: open.\nCole:\nStatus: paid.",
        "1. Press the button.\n2. Wait a minute.\n3. Press the button.",
        "- Flood\n- Unknown\n- Fire",
        "\n".join(f"- Invoice {name}. It was paid in full by bank transfer." for name in ("Acme", "Birch", "Cole")),
    ],
)
def test_a_list_keeps_every_item(text):
    assert not re.search(LOOP, text)
    assert re.sub(r" (\[\d+\])+", "", ask(text, "true", [text])[0]["answer"]) == text


def test_an_answer_that_outgrows_a_local_reader_s_limit_keeps_its_whole_claims_and_shows_the_cut(monkeypatch):
    reply = cut_off(f"{FLOOD} Soup is served at")
    assert ask(reply)[0]["status"] == "no_valid_chain"
    monkeypatch.setattr(HostedReader, "is_local", True)
    assert ask(reply)[0]["answer"] == "The mill closed after a flood in 1902 [1].\n…"
    assert ask(reply, max_tokens=9)[0]["status"] == "no_valid_chain"


def test_a_guess_is_dropped_unless_it_is_the_material_s_own():
    claim = "Hot soup may have ruined the owner."
    assert ask(claim, "true")[0]["status"] == "not_found"
    assert ask(claim, "true", ["Free lunches may have ruined him."])[0]["status"] == "answered"
