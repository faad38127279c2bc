"""What is kept from one question to the next, and what may not depend on the documents' order."""

import random

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from parts import WordScorer, saying, tiny_model

from igfd import create_evidence_graph
from igfd.cache import Cache
from igfd.documents import sentences
from igfd.models.cached_replies import cached_replies
from igfd.models.hosted_reader import HostedReader
from igfd.models.reader import Request
from igfd.prompts.few_shot import few_shot
from igfd.ranking import corpus
from igfd.scorers import HFScorer

PIECES = [
    "Ola",
    "built",
    "the",
    "mill",
    "工厂",
    "3.5",
    "Dr.",
    ". ",
    "。",
    "\n",
    "\r\n\r\n",
    "\n# ",
    "\n- ",
    " ",
    " ",
    " ",
]


def test_a_second_question_splits_and_indexes_nothing_again(monkeypatch):
    graph, documents = create_evidence_graph(scorer=WordScorer(), shortlist=5), [f"Pump {n} hums." for n in range(9)]
    graph.invoke({"question": "Which hums?", "documents": documents})
    monkeypatch.delattr(sentences, "find_blocks")
    monkeypatch.delattr(corpus, "PassageIndex")
    retrieving = create_evidence_graph(scorer=WordScorer(), preset="fast", retriever=RunnableLambda(lambda _: []))
    for each in (graph, retrieving):
        result = each.invoke({"question": "pump 7?", "documents": list(map(Document, documents))})
        assert result["evidence"][0]["text"] == "Pump 7 hums."
    with pytest.raises(NameError):
        graph.invoke({"question": "Which hums?", "documents": [*documents[1:], "Pump 0 stopped."]})


def test_a_kept_reply_is_one_model_s_to_one_prompt_and_is_never_empty():
    cache, readers = Cache(), [HostedReader(saying("", "one", "two")), HostedReader(saying("other"))]
    readers[1].identity += " 2"
    turns = [(0, "a"), (0, "a"), (0, "a"), (0, "b"), (1, "a")]
    replies = [cached_replies([few_shot(rules, [], "x")], Request(), readers[n], cache)[0] for n, rules in turns]
    assert replies == [[""], ["one"], ["one"], ["two"], ["other"]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_that_lost_its_heading_takes_no_second_place(order):
    chunks = ["# Mill\n\nSoup is hot. Ola built the mill.", "Ola built the mill. Tea is cold."][::order]
    result = create_evidence_graph(scorer=WordScorer()).invoke({"question": "Who built it?", "documents": chunks})
    assert [item["text"] for item in result["evidence"]].count("Ola built the mill.") == 1


def test_a_shortlist_takes_no_unmatched_sentence_before_a_matched_one():
    texts = [*(f"filler {n}" for n in range(40)), *(f"the pump of Ola{n}" for n in range(10))]
    graph = create_evidence_graph(
        scorer=WordScorer(), shortlist=12, evidence_count=12, embeddings=False, reranker=False
    )
    kept = graph.invoke({"question": "pump", "documents": texts})["evidence"]
    assert set(range(40, 50)) <= {item["document"] for item in kept}


@pytest.mark.parametrize("seed", range(10))
def test_evidence_is_an_exact_slice_and_its_gain_does_not_depend_on_the_order(seed, tokenizer):
    chance = random.Random(seed)
    graph = create_evidence_graph(scorer=HFScorer(tiny_model("llama"), tokenizer=tokenizer), evidence_count=999)
    documents = [Document("".join(chance.choices(PIECES, k=40)), metadata={"title": f"T{n}"}) for n in range(4)]

    def gains(given):
        evidence = graph.invoke({"question": "Who built the mill?", "documents": given})["evidence"]
        assert all(e["text"] == given[e["document"]].page_content[e["start"] : e["end"]] for e in evidence)
        return {(e["metadata"]["title"], e["start"]): e["gain"] for e in evidence}

    assert gains(documents) == gains(chance.sample(documents, 4)) != {}
