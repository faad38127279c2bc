"""Flan-T5 as the scorer and as the reader."""

import math

import pytest
import torch
from langchain_core.messages import HumanMessage

from igfd import LocalChatModel, create_graph
from igfd.scorers import HFScorer

FLAN = "google/flan-t5-small"
CONTEXTS = ["", "Ola Berg built the mill.", "Soup is served at noon, in the hall behind the old customs house."]
PAIRS = [(context, text) for context in CONTEXTS for text in ("Who", " Who built the mill?", " When is soup served?")]


@pytest.fixture(scope="module")
def flan():
    return HFScorer(FLAN, device="cpu", dtype="float32").weights


@pytest.mark.parametrize("batch_tokens", [1, 768])
def test_scores_equal_the_model_s_own_loss_and_each_context_is_encoded_once(batch_tokens, flan):
    rows = []
    with flan.model.encoder.register_forward_hook(lambda _, __, output: rows.append(len(output[0]))):
        found = HFScorer(flan, batch_tokens=batch_tokens).nll(PAIRS)
    assert sum(rows) == len(CONTEXTS)
    for bits, (context, text) in zip(found, PAIRS, strict=True):
        labels = flan.tokenizer(text, add_special_tokens=False, return_tensors="pt").input_ids
        loss = flan.model(**flan.tokenizer(context, return_tensors="pt"), labels=labels).loss.item()
        assert bits == pytest.approx(loss * labels.numel() / math.log(2), abs=0.01)


def test_batched_replies_equal_stock_generation(flan):
    prompts = ["Translate to German: The mill has two wheels.", "Is ice cold?", "Write a sentence about a goat."]
    result = LocalChatModel(flan, n=2, max_tokens=12).generate([[HumanMessage(prompt)] for prompt in prompts])
    for prompt, choices in zip(prompts, result.generations, strict=True):
        [tokens] = flan.model.generate(**flan.tokenizer(prompt, return_tensors="pt"), max_new_tokens=12)
        assert [choice.text for choice in choices] == [flan.tokenizer.decode(tokens, skip_special_tokens=True)] * 2


def test_the_last_state_is_the_one_that_the_head_reads(flan, scorer):
    for weights in (flan, scorer.weights):
        chat, messages = LocalChatModel(weights), [HumanMessage("Be brief."), HumanMessage("Is ice cold?")]
        logits = weights.model.lm_head(torch.tensor(chat.last_state(messages)))
        assert weights.tokenizer.decode([logits.argmax()]) == chat.invoke(messages, max_tokens=1).text


@pytest.mark.parametrize("method", ["igfd", "cad", "decot"])
def test_it_answers_in_both_roles(method, flan):
    graph = create_graph(LocalChatModel(flan), HFScorer(flan), method=method, samples=1, temperature=0, max_tokens=48)
    result = graph.invoke({"question": "Who built the mill?", "documents": CONTEXTS})
    assert "Ola Berg" in result["answer"]
    if method == "igfd":
        assert result["evidence"][0]["text"] == CONTEXTS[1]
