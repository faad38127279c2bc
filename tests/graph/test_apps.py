"""Streams, checkpoints and subgraphs."""

import asyncio
import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from langchain_classic.chains import create_retrieval_chain
from langchain_core.documents import Document
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from parts import ScriptedModel, WordScorer, saying
from typing_extensions import TypedDict

from igfd import IGFDCompressor, create_answer_chain, create_graph

DOCUMENTS = [Document("Ola built the mill. Soup is hot."), *[Document("Per built the mill, they say.")] * 2]
INPUTS = {"question": "Who built the mill?", "documents": DOCUMENTS}
REPLY = "Ola built the mill [7]. Per built the mill, they say."
ANSWER = "Ola built the mill [1]. Per built the mill, they say [2]."
THREAD = {"configurable": {"thread_id": "1"}}


class StreamingModel(ScriptedModel):
    def _stream(self, messages, stop=None, run_manager=None):
        for character in self.script(messages[-1].text):
            yield ChatGenerationChunk(message=AIMessageChunk(character))


def streaming(answer):
    return StreamingModel(script=lambda task: "- Why the mill?\n- Who built it?" if task[:9] == "Question:" else answer)


def test_a_stream_gives_the_evidence_first_and_then_only_the_checked_answer():
    llm = streaming(f"<think>Hm [1].</think>{REPLY} It was rebuilt in 1920.")
    graph = create_graph(llm, WordScorer(), decompose_question=True, answer_style="long", selection="gain")
    events = list(graph.stream(INPUTS, stream_mode=["updates", "messages"]))
    order = [next(iter(event)) if mode == "updates" else "piece" for mode, event in events]
    pieces = [event[0].content for mode, event in events if mode == "messages"]
    assert list(dict.fromkeys(order))[4:] == ["score", "select", "causal_prompt", "piece", "sample", "vote"]
    assert events[order.index("select")][1]["select"]["evidence"][0]["text"] == "Ola built the mill."
    assert len(pieces) > 1
    assert "".join(pieces) == events[-1][1]["vote"]["answer"] == ANSWER


@pytest.mark.parametrize(
    ("reply", "answer", "is_in_pieces"),
    [
        (REPLY, ANSWER, True),
        ("Not found.", "The documents do not give the answer.", False),
    ],
)
def test_a_retrieval_chain_streams_a_long_answer(reply, answer, is_in_pieces):
    retriever = RunnableLambda(lambda _: DOCUMENTS)
    chain = create_retrieval_chain(retriever, create_answer_chain(streaming(reply), WordScorer(), selection="gain"))
    inputs = {"input": "Explain who built the mill."}

    async def collect():
        return [chunk async for chunk in chain.astream(inputs)]

    for chunks in (chain.stream(inputs), asyncio.run(collect())):
        pieces = [chunk["answer"] for chunk in chunks if "answer" in chunk]
        assert ("".join(pieces), len(pieces) > 1) == (answer, is_in_pieces)
    assert chain.invoke(inputs)["answer"] == answer


@pytest.mark.parametrize("seed", range(40))
def test_what_is_streamed_is_never_taken_back(seed):
    parts = ["Ola built the mill.", "Soup is hot.", "Tea is cold.", " ", " ", "\n", "\n- ", "[9]", "Parts:", "工厂"]
    reply = "Ola built the mill. " + "".join(random.Random(seed).choices(parts, k=12))
    llm = StreamingModel(script=lambda task: "false" if "\nClaim: " in task else reply)
    graph = create_graph(llm, WordScorer(), answer_style="long", embeddings=False, reranker=False)
    events = list(graph.stream(INPUTS, stream_mode=["values", "messages"]))
    assert "".join(event[0].content for mode, event in events if mode == "messages") == (events[-1][1]["answer"] or "")


def test_a_person_edits_the_evidence_of_a_paused_run(tmp_path):
    llm, database = saying("Answer: Ola"), str(tmp_path / "runs.sqlite")
    with SqliteSaver.from_conn_string(database) as saver:
        paused = create_graph(llm, WordScorer(), checkpointer=saver).invoke(INPUTS, THREAD, interrupt_after=["select"])
    assert llm.prompts == []
    kept = [item for item in paused["evidence"] if "Per" not in item["text"]]
    edited = [{"text": "The deed names Ola."}, *kept]

    with SqliteSaver.from_conn_string(database) as saver:
        graph = create_graph(llm, WordScorer(), checkpointer=saver)
        graph.update_state(THREAD, {"evidence": edited})
        result = graph.invoke(None, THREAD)
    assert (result["answer"], result["evidence"]) == ("Ola", edited)
    assert llm.prompts[0][-1].text.startswith("Main material:\n- The deed names Ola.\n- Ola built the mill.")
    assert "Per" not in llm.prompts[0][-1].text


def test_a_run_that_failed_resumes_without_scoring_again(tmp_path):
    class Broken(WordScorer):
        def token_nll(self, pairs):
            raise AssertionError("the scores were saved")

    with SqliteSaver.from_conn_string(str(tmp_path / "runs.sqlite")) as saver:
        with pytest.raises(ZeroDivisionError):
            create_graph(ScriptedModel(script=lambda _: 1 / 0), WordScorer(), checkpointer=saver).invoke(INPUTS, THREAD)
        resumed = create_graph(saying("Answer: Ola"), Broken(), checkpointer=saver).invoke(None, THREAD)
    assert resumed == create_graph(saying("Answer: Ola"), WordScorer()).invoke(INPUTS)


def test_the_graph_is_a_node_of_another_with_its_own_context_and_checkpointer(tmp_path):
    class Ticket(TypedDict):
        question: str
        documents: list
        answer: str
        evidence: list
        customer: str

    builder = StateGraph(Ticket, context_schema=dict)
    builder.add_node("look_up", create_graph(saying("Answer: Ola"), WordScorer())).add_edge(START, "look_up")
    with SqliteSaver.from_conn_string(str(tmp_path / "runs.sqlite")) as saver:
        parent = builder.compile(saver)
        for _ in range(2):
            result = parent.invoke(INPUTS | {"customer": "c7"}, THREAD, context={"samples": "theirs"})
            assert (result["answer"], result["customer"], len(result["evidence"])) == ("Ola", "c7", 3)


def test_an_adapter_in_a_resumed_node_works_on_its_new_input():
    compressor, texts = IGFDCompressor(WordScorer()), iter(["The old text.", "The new text."])

    def look_up(_):
        [kept] = compressor.compress_documents([Document(next(texts))], "Which text?")
        if "old" in kept.page_content:
            raise ConnectionError
        return {"text": kept.page_content}

    parent = StateGraph(dict).add_node(look_up).add_edge(START, "look_up").compile(InMemorySaver())
    with pytest.raises(ConnectionError):
        parent.invoke({}, THREAD)
    assert parent.invoke(None, THREAD) == {"text": "The new text."}


def test_a_retriever_s_own_model_and_numpy_scores_do_no_harm():
    found = [Document("Ola built the mill.", metadata={"score": np.float32(0.5)})]
    retriever = streaming("A better query.") | RunnableLambda(lambda _: found)
    graph = create_graph(saying("Answer: Ola"), WordScorer(), retriever=retriever, checkpointer=InMemorySaver())
    assert list(graph.stream({"question": "Who built the mill?"}, THREAD, stream_mode="messages")) == []
    assert graph.get_state(THREAD).values["evidence"][0]["metadata"] == {"score": 0.5}


async def test_many_graphs_whose_retrievers_run_graphs_do_not_deadlock():
    compressor, everyone = IGFDCompressor(WordScorer()), asyncio.Barrier(140)

    async def retrieve(question):
        await everyone.wait()
        return await compressor.acompress_documents(DOCUMENTS, question)

    graph = create_graph(saying("Answer: Ola"), WordScorer(), retriever=RunnableLambda(retrieve), preset="fast")
    results = await asyncio.wait_for(graph.abatch([{"question": "Who built the mill?"}] * 140), 120)
    assert {result["answer"] for result in results} == {"Ola"}


async def test_cancelling_a_call_cancels_its_retrieval():
    began, ended = asyncio.Event(), asyncio.Event()

    async def stall(_):
        began.set()
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    graph = create_graph(saying(""), WordScorer(), retriever=RunnableLambda(stall))
    call = asyncio.create_task(graph.ainvoke({"question": "Who?"}))
    await began.wait()
    call.cancel()
    assert await asyncio.wait_for(ended.wait(), 60)


def test_a_retriever_that_is_bound_to_the_caller_s_thread_works():
    with closing(sqlite3.connect(":memory:")) as database:
        retriever = RunnableLambda(lambda _: [*database.execute("SELECT 'Ola built the mill.'").fetchone()])
        graph = create_graph(saying("Answer: Ola"), WordScorer(), retriever=retriever, preset="fast")
        assert graph.invoke({"question": "Who built the mill?"})["answer"] == "Ola"
