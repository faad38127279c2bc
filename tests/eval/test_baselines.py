import pytest
from langchain_core.documents import Document
from parts import saying

from igfd import create_graph
from igfd.graph.models import Models

DOCUMENTS = [Document(f"Pump {n} is blue. It weighs {n} kg.", metadata={"title": f"P{n}"}) for n in range(40)]
INPUT = {"question": "Which pump is blue?", "documents": DOCUMENTS}


@pytest.fixture(autouse=True)
def _without_a_scorer(monkeypatch):
    monkeypatch.delattr(Models, "_load_scorer")


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_cot_draws_one_chain_over_the_whole_context_with_titles(preset):
    llm = saying("Answer: P3")
    result = create_graph(llm, method="cot", preset=preset, context_tokens=10).invoke(INPUT)
    [prompt] = llm.prompts
    material = "".join(f"\n- P{n}: Pump {n} is blue. It weighs {n} kg." for n in range(40))
    assert prompt[-1].text == f"Material:{material}\n\nQuestion: Which pump is blue?"
    assert (result["answer"], result["evidence"], result["usage"]["sentences"]["shown"]) == ("P3", [], 80)


def test_cot_sc_takes_the_majority_of_the_presets_samples():
    llm = saying("Answer: P1", "Answer: P2", "Answer: P2", "Answer: P1", "Answer: P2")
    result = create_graph(llm, method="cot-sc", preset="paper").invoke(INPUT)
    assert result["votes"] == [{"answer": "P2", "count": 3}, {"answer": "P1", "count": 2}]


@pytest.mark.parametrize("given", [{}, {"documents": []}, {"documents": DOCUMENTS}])
def test_cot_no_context_answers_without_reading(given):
    llm = saying("Answer: P3")
    assert create_graph(llm, method="cot-no-context").invoke({"question": "Which?"} | given)["answer"] == "P3"
    assert [prompt[-1].text for prompt in llm.prompts] == ["Question: Which?"]


def test_cot_calls_no_model_when_there_is_no_text():
    llm = saying("Answer: P3")
    result = create_graph(llm, method="cot").invoke({"question": "Which?", "documents": [" "]})
    assert (result["status"], llm.prompts) == ("not_found", [])
