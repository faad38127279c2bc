import random

import pytest
from langchain_core.documents import Document
from parts import WordScorer

from igfd import create_evidence_graph

QUESTION = "Where was the designer of the Selwick Arcade born?"
FIRST_HOP = "The Selwick Arcade is the work of the designer Edith Marrow."
SECOND_HOP = "Edith Marrow (1851-1920) came from Culver."
DISTRACTORS = [f"The {trade} was born where the river bends." for trade in ("baker", "smith", "miller", "judge")]


def evidence(documents, question=QUESTION, **settings):
    result = create_evidence_graph(scorer=WordScorer(), **settings).invoke(
        {"question": question, "documents": documents}
    )
    return [item["text"] for item in result["evidence"]]


@pytest.mark.parametrize(
    "second",
    [
        SECOND_HOP,
        Document("She came from Culver.", metadata={"title": "Edith Marrow (architect)"}),
        "# People\n## Edith Marrow\nShe came from Culver.",
    ],
)
def test_a_second_hop_with_no_gain_is_found_by_its_link(second):
    documents = [*DISTRACTORS, second, FIRST_HOP]
    linked = evidence(documents, evidence_count=3)
    assert linked[0] == FIRST_HOP
    assert any("Culver" in text for text in linked)
    assert not any("Culver" in text for text in evidence(documents, evidence_count=5, selection="gain"))


def test_a_title_over_the_whole_document_hides_no_link():
    text = "\n\n".join([*DISTRACTORS, SECOND_HOP, FIRST_HOP])
    assert (
        evidence([Document(text, metadata={"title": "Notes"})])[:2] == evidence([text])[:2] == [FIRST_HOP, SECOND_HOP]
    )


def test_a_shortlist_follows_names_to_the_second_hop():
    filler = [f"The worker {n} was born where the river bends." for n in range(500)]
    documents = [SECOND_HOP, *filler, FIRST_HOP]
    assert {FIRST_HOP, SECOND_HOP} <= set(evidence(documents, shortlist=30, evidence_count=3))


def test_headings_come_after_the_sentences_that_carry_them():
    text = "# The Selwick Arcade\nIt is red.\n# The designer was born"
    assert evidence([text])[-1] == "# The Selwick Arcade"


def test_the_floor_gives_way_to_the_percentage_and_to_a_count():
    documents = [f"Item {n} is here." for n in range(500)]
    assert len(evidence(documents[:20])) == 8
    assert len(evidence(documents, shortlist=None)) == 35
    assert len(evidence(documents[:20], evidence_count=2)) == 2


@pytest.mark.parametrize("seed", range(25))
def test_every_distinct_sentence_is_ranked_once(seed):
    chance = random.Random(seed)
    vocabulary = ["Ola", "Berg", "mill", "the", "1840", "K40", "工厂", "?", "is", "(x)"]

    def phrase():
        return " ".join(chance.choices(vocabulary, k=chance.randint(1, 6)))

    texts = list({f"{phrase()} n{n}" for n in range(chance.randint(1, 50))})
    documents = [Document(text, metadata={"title": chance.choice(["", phrase()])}) for text in texts]
    ranked = evidence(documents, phrase(), evidence_count=999)
    assert sorted(ranked) == sorted(evidence(documents, phrase(), evidence_count=999, selection="gain"))
    assert {f"n{n}" for n in range(len(texts))} <= set(" ".join(ranked).split())
