"""The whole graph on a real small model."""

import asyncio
import json
import os

import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.documents import Document
from langchain_core.globals import set_llm_cache
from langchain_huggingface import ChatHuggingFace, HuggingFacePipeline
from langgraph.checkpoint.sqlite import SqliteSaver
from parts import EXAMPLE, EXAMPLE_QUESTION, SMALL
from transformers import pipeline

from igfd import create_evidence_graph, create_graph
from igfd.roles import Models
from igfd.scorers import HFScorer

DOCUMENTS = [
    "Soup is served at noon.",
    Document("The mill was built by Ola Berg. It has two wheels.", id="a7", metadata={"page": 3}),
]
INPUTS = {"question": "Who built the mill?", "documents": DOCUMENTS}
EXAMPLE_INPUTS = {"question": EXAMPLE_QUESTION, "documents": [EXAMPLE.read_text(encoding="utf-8")]}
SHORT = {"seed": 0, "max_tokens": 32}
NODES = [
    "split",
    "classify",
    "decompose_question",
    "decompose_sentences",
    "score",
    "select",
    "causal_prompt",
    "sample",
    "vote",
]


@pytest.mark.parametrize(("preset", "chains"), [("default", 5), ("fast", 1)])
def test_a_real_model_answers_with_its_evidence(preset, chains, chat):
    result = create_graph(chat, SMALL, preset=preset, stop_when_settled=False, temperature=0, **SHORT).invoke(INPUTS)

    assert set(result) == {
        "answer",
        "status",
        "citations",
        "votes",
        "chains",
        "sub_questions",
        "evidence",
        "sources",
        "usage",
    }
    assert result["status"] == "answered"
    assert "Berg" in result["answer"]
    assert len(result["chains"]) == chains
    best = result["evidence"][0]
    assert best.pop("gain") > 5
    assert best == {
        "text": "The mill was built by Ola Berg.",
        "document": 1,
        "id": "a7",
        "metadata": {"page": 3},
        "start": 0,
        "end": 31,
    }
    assert result["usage"]["sentences"] == {"total": 3, "scored": 3, "shown": 3}
    assert list(result["usage"]["steps"]) == ["score", "sample"]
    assert result["usage"]["steps"]["sample"]["output_tokens"] > 0


def test_the_paper_s_procedure_runs_every_node_and_survives_a_checkpoint(chat, tmp_path):
    config = {"configurable": {"thread_id": "1"}}
    with SqliteSaver.from_conn_string(str(tmp_path / "threads.sqlite")) as saver:
        graph = create_graph(chat, preset="paper", checkpointer=saver, **SHORT)
        updates = [name for update in graph.stream(INPUTS, config, stream_mode="updates") for name in update]
        state = graph.get_state(config).values

    assert [*updates[:2], *sorted(updates[2:4]), *updates[4:]] == NODES
    assert [item["text"] for item in state["evidence"]] == ["The mill was built by Ola Berg."]
    assert len({chain["text"] for chain in state["chains"]}) == 5
    assert state["usage"]["steps"]["decompose_sentences"]["calls"] == 3
    json.dumps(state | {"sources": []})  # plain data


def test_a_seed_repeats_a_run_sync_or_async_and_a_cache_does_not(chat):
    graph = create_graph(chat, SMALL, temperature=1, max_tokens=6)
    seeded = INPUTS | {"settings": {"seed": 1}}
    set_llm_cache(InMemoryCache())
    try:
        assert graph.invoke(seeded) == asyncio.run(graph.ainvoke(seeded))
        assert graph.invoke(INPUTS)["chains"] != graph.invoke(INPUTS)["chains"]
    finally:
        set_llm_cache(None)


def test_a_batch_gives_the_evidence_that_each_gives_alone(chat):
    graph = create_evidence_graph(scorer=SMALL)
    inputs = [INPUTS | {"question": question} for question in ("Who built it?", "When is soup?", "How many wheels?")]
    alone = list(map(graph.invoke, inputs))
    assert graph.batch(inputs) == alone
    assert asyncio.run(graph.abatch(inputs)) == alone


def test_the_example_s_second_hop_is_found_by_its_link_and_not_by_gain(chat):
    def found(selection):
        result = create_evidence_graph(evidence_count=6, selection=selection).invoke(EXAMPLE_INPUTS)
        return " ".join(item["text"] for item in result["evidence"])

    assert "built by Tarvel" in found("linked")
    assert "Ellsworth Quay" in found("linked")
    assert "Ellsworth Quay" not in found("gain")


@pytest.mark.skipif(not os.environ.get("IGFD_TEST_DEFAULTS"), reason="loads 6 GB; set IGFD_TEST_DEFAULTS=1")
def test_the_default_models_answer_the_example():
    assert create_graph(seed=0).invoke(EXAMPLE_INPUTS)["answer"] == "Ellsworth Quay"


def test_a_pipeline_backed_chat_model_is_served_by_ours(chat, tokenizer):
    generator = pipeline("text-generation", model=chat.weights.model, tokenizer=tokenizer)
    wrapped = ChatHuggingFace(llm=HuggingFacePipeline(pipeline=generator, model_id=SMALL))
    settings = {"seed": 0, "max_tokens": 8, "samples": 3}
    assert create_graph(wrapped, **settings).invoke(INPUTS) == create_graph(chat, **settings).invoke(INPUTS)


def test_the_reader_and_the_scorer_share_weights(chat, scorer):
    def weights(llm, scorer, reader_scores=False):
        models = Models(llm, scorer, reader_scores=reader_scores)
        return models.reader.weights, models.scorer.weights

    assert weights(SMALL, SMALL) == (chat.weights, chat.weights)
    assert weights(SMALL, scorer) == (scorer.weights, scorer.weights)
    assert weights(chat, None, reader_scores=True) == (chat.weights, chat.weights)


def test_a_cache_folder_spares_a_second_graph_the_scoring(chat, scorer, tmp_path):
    def run(scorer):
        return create_evidence_graph(scorer=scorer, cache=tmp_path).invoke(INPUTS)

    first, second = run(scorer), run(scorer)
    assert second["evidence"] == first["evidence"]
    assert first["usage"]["steps"]["score"] == {"calls": 1, "pairs": 4, "cached": 0}
    assert second["usage"]["steps"]["score"] == {"calls": 0, "pairs": 4, "cached": 4}
    assert run(HFScorer(SMALL, dtype="bfloat16"))["usage"]["steps"]["score"]["cached"] == 0
