import random

import numpy as np
import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from parts import WordScorer, saying

from igfd import create_graph

INPUTS = {"question": "Who built the mill?", "documents": ["Ola built the mill."]}
THREAD = {"configurable": {"thread_id": "1"}}


def graph_with(llm=None, scorer=None, **options):
    return create_graph(
        llm or saying("Answer: Ola"), scorer or WordScorer(), embeddings=False, reranker=False, **options
    )


@pytest.mark.parametrize("settings", [{"samples": 100}, {"max_tokens": 10**6}, {"instructions": "x" * 10_001}])
def test_one_call_cannot_ask_for_unbounded_work(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        graph_with().invoke(INPUTS | {"settings": settings})


def test_a_call_may_have_what_its_graph_was_given():
    result = graph_with(samples=40, stop_when_settled=False).invoke(INPUTS | {"settings": {"samples": 30}})
    assert result["votes"] == [{"answer": "Ola", "count": 30}]


@pytest.mark.parametrize("filler", ["word ", "工厂"])
def test_a_long_question_is_scored_by_its_two_ends(filler):
    class Recording(WordScorer):
        def token_nll(self, pairs):
            scored.update(text for _, text in pairs)
            return super().token_nll(pairs)

    scored = set()
    graph_with(scorer=Recording()).invoke(INPUTS | {"question": f"Hello. {filler * 1900} Who built the mill?"})
    [question] = scored
    assert len(question.encode()) < 700
    assert question.endswith("Who built the mill?")


def test_a_checkpoint_holds_large_documents_and_numpy_metadata(tmp_path):
    chance = random.Random(0)
    text = "\n\n".join(f"Crate {chance.random()} went to shed {n}." for n in range(5000))
    documents = [Document(text, metadata={"vector": np.ones(2), "scores": {"best": np.float32(0.5)}})]
    with SqliteSaver.from_conn_string(str(tmp_path / "runs.sqlite")) as saver:
        graph = graph_with(checkpointer=saver)
        graph.invoke(INPUTS | {"documents": documents}, THREAD, interrupt_before=["causal_prompt"])
        [source] = graph.invoke(None, THREAD)["sources"]
    assert (source.page_content, source.metadata) == (text, {"vector": [1, 1], "scores": {"best": 0.5}})
    assert (tmp_path / "runs.sqlite").stat().st_size < 12 * len(text)


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_large_input_is_stored_whole_only_once(is_async):
    documents = [f"Crate {n} went to the shed by the mill at noon. " * 20 for n in range(300)]
    graph, inputs = graph_with(checkpointer=(saver := InMemorySaver())), INPUTS | {"documents": documents}
    result = await graph.ainvoke(inputs, THREAD) if is_async else graph.invoke(inputs, THREAD)
    assert [source.page_content for source in result["sources"]] == documents
    stored = [*saver.blobs.values(), *(write[2] for writes in saver.writes.values() for write in writes.values())]
    assert sum(documents[7].encode() in data for _, data in stored) == 1


def test_the_limits_hold_for_what_a_retriever_adds():
    retriever = RunnableLambda(lambda _: [Document(f"Crate {n} is red.") for n in range(50)])
    with pytest.raises(ValueError, match="decompose_sentences"):
        graph_with(retriever=retriever).invoke({"question": "Who?", "settings": {"decompose_sentences": True}})


def test_asking_for_much_evidence_scores_no_more_than_the_shortlist_allows():
    inputs = {"question": "Who?", "documents": [f"Crate {n} is red." for n in range(1000)]}
    assert graph_with().invoke(inputs | {"settings": {"evidence_count": 900}})["usage"]["steps"]["score"]["pairs"] < 300
