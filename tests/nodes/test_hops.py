import asyncio

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda
from parts import ScriptedModel, WordScorer

from igfd import create_evidence_graph
from igfd.nodes.next_hop import Plan

QUESTION = "Which river passes the birthplace of the mill's builder?"
STEPS = "1. Who is the mill's builder?\n2. Which is the birthplace of #1?\n3. Which river passes #2?"
INDEX = {
    "mill": Document("The mill's builder is Ola.", id="mill"),
    "Ola": Document("Ola grew up in Culver.", id="ola"),
    "Culver": Document("Culver lies on the Orm.", id="culver"),
}


def reader(steps=STEPS, birthplace="Culver"):
    replies = {QUESTION: steps, "Who is the mill's builder?": "Ola", "Which is the birthplace of Ola?": birthplace}
    return ScriptedModel(script=lambda task: replies[task.rpartition("Question: ")[2]])


def search(query):
    return [document for word, document in INDEX.items() if word in query]


def run(llm, **settings):
    graph = create_evidence_graph(llm, WordScorer(), retriever=RunnableLambda(search), **settings)
    return graph.invoke({"question": QUESTION})


def test_each_resolved_hop_is_retrieved_for_and_gets_evidence():
    llm = reader()
    result = run(llm)
    assert result["sub_questions"] == [
        QUESTION,
        "Who is the mill's builder?",
        "Which is the birthplace of Ola?",
        "Which river passes Culver?",
    ]
    assert result["sources"] == list(INDEX.values())
    assert {item["id"] for item in result["evidence"]} == {"mill", "ola", "culver"}
    assert "Ola grew up in Culver." in llm.prompts[-1][-1].text
    assert result["usage"]["steps"]["next_hop"]["calls"] == 2
    assert result["usage"]["sentences"] == {"total": 3, "scored": 3, "shown": 0}
    # Each hop scores what is new, and an empty context for its questions: 2 x 2, 2 + 2 + 3, 2 + 2 + 2 + 4.
    assert result["usage"]["steps"]["score"]["pairs"] == 21


@pytest.mark.parametrize(
    ("llm", "settings", "asked"),
    [(reader(), {"max_hops": 2}, 3), (reader(birthplace="not found"), {}, 3), (reader(f"- {QUESTION}"), {}, 1)],
)
def test_the_hops_end_at_the_limit_at_a_gap_or_at_once(llm, settings, asked):
    questions = run(llm, **settings)["sub_questions"]
    assert len(questions) == asked
    assert not any("#" in question for question in questions)


def test_fast_generates_nothing_to_select():
    llm = reader()
    assert len(run(llm, preset="fast")["sources"]) == 1
    assert llm.prompts == []


def test_an_async_only_retriever_runs_on_its_caller_s_loop():
    async def ask():
        loop = asyncio.get_running_loop()

        async def search_async(query):
            assert asyncio.get_running_loop() is loop
            return search(query)

        graph = create_evidence_graph(reader(), WordScorer(), retriever=RunnableLambda(search_async))
        return await graph.ainvoke({"question": QUESTION})

    assert asyncio.run(ask())["sources"] == list(INDEX.values())


@pytest.mark.parametrize(
    ("question", "steps", "resolved", "awaited"),
    [
        ("Q?", ["A?", "B?", "C of #1 and #2?"], ["A?", "B?"], ["B?"]),
        ("Q?", ["A?", "B of #1?", "C of #2?"], ["A?", r"B of \1 #3?"], [r"B of \1 #3?"]),
        ("Q?", ["B of #1?", "C of #3?", "D of #9?"], [], []),
        ("Who paid invoice #1?", ["A?", "Who paid invoice #1?"], ["A?", "Who paid invoice #1?"], []),
    ],
)
def test_which_steps_are_resolved(question, steps, resolved, awaited):
    plan = Plan(question, steps, {"A?": r"\1 #3"})
    assert (plan.resolved, plan.awaited) == (resolved, awaited)
