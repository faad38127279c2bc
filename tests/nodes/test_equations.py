"""The paper's equations, against values that do not come from the code under test."""

import math

import pytest
import torch
from parts import ScriptedModel, WordScorer, plain_bits, saying, tiny_model

from igfd import create_evidence_graph
from igfd.scorers import HFScorer

UNDECOMPOSED = {"preset": "paper", "decompose_question": False, "decompose_sentences": False}


def gains(result):
    return [(item["text"], item["gain"]) for item in result["evidence"]]


def test_eq_18_on_a_model_whose_probabilities_are_known(tokenizer):
    model = tiny_model("llama")
    [a], [b] = tokenizer(" a").input_ids, tokenizer(" b").input_ids
    probabilities = torch.full([49152], 0.375 / 49150)
    probabilities[a], probabilities[b] = 0.5, 0.125
    model.lm_head.weight.data.zero_()
    model.lm_head.bias = torch.nn.Parameter(probabilities.log() + 3)

    scorer = HFScorer(model, tokenizer=tokenizer)
    assert scorer.token_nll([("Any context at all", " a b a")]) == [pytest.approx([1, 3, 1], abs=1e-3)]
    assert scorer.nll([("Any context at all", " a b a")]) == [pytest.approx(5, abs=1e-3)]


def test_eq_18_equals_the_model_s_own_loss(scorer, tokenizer):
    context, question = "Material: Oslo is in Norway. provide information gain for Question:", " Where is Oslo?"
    tokens = torch.tensor([tokenizer(context + question).input_ids])
    count = len(tokenizer(question).input_ids)
    labels = tokens.clone()
    labels[:, :-count] = -100
    bits = scorer.weights.model(tokens, labels=labels).loss.item() * count / math.log(2)
    assert scorer.nll([(context, question)]) == [pytest.approx(bits, abs=0.01)]


def test_eq_19_with_the_paper_s_template_on_a_real_model(scorer, tokenizer):
    def entropy(sentence):
        context = f"Material: {sentence} provide information gain for Question:"
        return sum(plain_bits(scorer.weights.model, tokenizer, context, " Who built the Tarn Bridge?"))

    sentences = ["Edith Marrow built the Tarn Bridge.", "Soup is hot."]
    graph = create_evidence_graph(scorer=scorer, evidence_count=2, **UNDECOMPOSED)
    result = graph.invoke({"question": "Who built the Tarn Bridge?", "documents": sentences})
    assert gains(result) == [(text, pytest.approx(entropy("") - entropy(text), abs=0.01)) for text in sentences]


def test_eq_15_takes_each_sentence_s_best_atom_and_the_union_over_atomic_questions():
    atoms = {
        "Question: Red green blue or cat dog?": "- Red green blue?\n- Cat dog?",
        "Sentence: Red green blue ink.": "- Red ink.\n- Green ink.\n- Blue ink.",
        "Sentence: Red green and cat.": "- Red green.\n- Cat.",
        "Sentence: Cat dog.": "- Cat dog.",
        "Sentence: Nothing here.": "- Nothing here.",
    }
    documents = ["Red green blue ink.", "Nothing here.", "Red green and cat.", "Cat dog."]
    graph = create_evidence_graph(ScriptedModel(script=atoms.__getitem__), WordScorer(), preset="paper")
    inputs = {"question": "Red green blue or cat dog?", "documents": documents}

    # Each shared word is worth 8 bits. Whole, the first sentence would have 24, but its best atom has 8.
    result = graph.invoke(inputs)
    assert result["sub_questions"] == ["Red green blue?", "Cat dog?"]
    assert gains(result) == [("Red green and cat.", 16), ("Cat dog.", 16)]
    # Half of four sentences is two for each atomic question, and one of them is in both.
    result = graph.invoke(inputs | {"settings": {"top_percent": 50}})
    assert gains(result) == [("Red green and cat.", 16), ("Cat dog.", 16), ("Red green blue ink.", 8)]


@pytest.mark.parametrize(
    ("sentences", "percent", "selected"), [(100, 7, 7), (101, 7, 8), (200, 7, 14), (3, 7, 1), (1000, 0.7, 7)]
)
def test_eq_15_rounds_up_exactly(sentences, percent, selected):
    graph = create_evidence_graph(saying(""), WordScorer(), top_percent=percent, **UNDECOMPOSED)
    result = graph.invoke({"question": "Which?", "documents": [f"Item {n}." for n in range(sentences)]})
    assert len(result["evidence"]) == selected
