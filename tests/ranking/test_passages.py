import random

import pytest
from langchain_core.documents import Document
from parts import WordScorer, saying

from igfd import create_evidence_graph, create_graph

TRADES = ("baker", "smith", "miller", "judge", "weaver", "cooper", "carter")
FILLER = [f"The {TRADES[n % 7]} of house {n} must get the staff to sweep the yard." for n in range(200)]


def prompt_for(question, documents, **options):
    llm = saying("Answer: not found")
    create_graph(llm, WordScorer(), preset="fast", answer_style="short", **options).invoke(
        {"question": question, "documents": documents}
    )
    return llm.prompts[0][-1].text


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("How much holiday do the staff get?", "Annual leave is 27 days."),
        ("How large is the inventory?", "Inventories were 17,907 crates."),
        ("How many petrol stations are there?", "Компания владеет 668 автозаправками."),
    ],
)
def test_a_fact_in_other_words_is_found_among_many_that_echo_the_question(question, fact):
    documents = [*FILLER[:90], fact, *FILLER[90:]]
    result = create_evidence_graph().invoke({"question": question, "documents": documents})
    assert fact in [item["text"] for item in result["evidence"][:3]]


def test_equal_sentences_in_two_places_are_two_facts():
    invoices = [Document(f"Invoice {n}\nStatus: paid.", metadata={"source": f"{n}.txt"}) for n in (102, 104)]
    result = create_evidence_graph(scorer=WordScorer()).invoke({"question": "Is 104 paid?", "documents": invoices})
    assert {item["metadata"]["source"] for item in result["evidence"] if "paid" in item["text"]} == {
        "102.txt",
        "104.txt",
    }


def test_the_reader_gets_a_whole_list_under_its_heading():
    items = [f"- {colour}" for colour in ("red", "amber", "green")]
    text = "\n\n".join(["# Yard", *FILLER, "# Lamps", "A lamp has one of these colours:\n" + "\n".join(items)])
    prompt = prompt_for("Which colours can a lamp have?", [text], evidence_count=1)
    assert "Lamps:\nA lamp has one of these colours:\n- red\n- amber\n- green" in prompt.replace("\n  ", "\n")


@pytest.mark.parametrize("seed", range(5))
def test_a_few_chunks_that_fit_the_budget_are_all_read(seed):
    chunks = [" ".join(FILLER[n : n + 8]) for n in random.Random(seed).sample(range(0, 200, 8), 4)]
    prompt = prompt_for("Who sweeps?", chunks, embeddings=False, reranker=False)
    assert all(chunk in prompt for chunk in chunks)


def test_a_hosted_reader_is_sent_a_few_thousand_tokens():
    prompt = prompt_for("Who sweeps?", [" ".join(FILLER)] * 20 + FILLER * 5, embeddings=False, reranker=False)
    assert 2000 < len(prompt) < 20_000


def test_the_name_that_titles_a_whole_file_does_not_hide_what_it_says_of_itself():
    covers = [
        f"# Article {n}\n\nThe name of this corporation is Norrel Dyes, and Norrel Dyes has seal {n}."
        for n in range(130)
    ]
    text = "\n\n".join([*covers, "# Staff\n\nWe had 3,400 employees at the end of the year."])
    inputs = {
        "question": "How many people work for Norrel Dyes?",
        "documents": [Document(text, metadata={"title": "NORREL DYES 2022"})],
    }
    assert any("3,400" in item["text"] for item in create_evidence_graph().invoke(inputs)["evidence"])
