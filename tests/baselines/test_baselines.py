import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langgraph.checkpoint.memory import InMemorySaver
from parts import ScriptedModel, cut_off, saying

from igfd import create_graph
from igfd.baselines import BASELINES
from igfd.baselines.cfdp import subset_chances
from igfd.baselines.clustering import cluster_centres
from igfd.models.engine.layouts import ContrastLayout
from igfd.roles import Models

DOCUMENTS = [Document(f"Pump {n} is blue. It weighs {n} kg.", metadata={"title": f"P{n}"}) for n in range(40)]
INPUT = {"question": "Which pump is blue?", "documents": DOCUMENTS}


@pytest.fixture(autouse=True)
def _without_a_scorer(monkeypatch):
    monkeypatch.delattr(Models, "_load_scorer")


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_cot_draws_one_chain_over_the_whole_context_and_sees_titles_only_if_igfd_does(preset):
    llm = saying("Answer: P3")
    result = create_graph(llm, method="cot", preset=preset, context_tokens=10).invoke(INPUT)
    [prompt] = llm.prompts
    material = "".join(f"\n- {f'P{n}: ' * (preset != 'paper')}Pump {n} is blue. It weighs {n} kg." for n in range(40))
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


MILL = {"question": "Who built the mill?", "documents": ["The mill was built by Ola Berg."]}
SMALL_RUN = {"samples": 2, "resamples": 1, "entities": 2, "replacements": 1, "temperature": 0, "max_tokens": 40}


class ByFirstWord(Embeddings):
    """Two texts have a cosine of 1 if they begin alike, and otherwise of 0."""

    def embed_query(self, text):
        return [3.0 * text.startswith(word) for word in ("Red", "Green", "Blue", "The")]

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))


def by_task(**scripts):
    """Each keyword is a word that marks a kind of task, and its value gives the replies in turn."""
    replies = {word: saying(*texts).script for word, texts in scripts.items()}
    return ScriptedModel(script=lambda task: next(reply for word, reply in replies.items() if word in task)(task))


@pytest.fixture(scope="module")
def embeddings():
    return Models().chain_embedder.embeddings


@pytest.mark.parametrize("method", BASELINES)
def test_each_runs_on_a_real_model_and_leaves_plain_data(method, exact_chat, embeddings):
    patterns = ["A name's place is not related to the answer."]
    options = {"embeddings": embeddings, "bias_patterns": patterns, "checkpointer": InMemorySaver(), **SMALL_RUN}
    graph = create_graph(exact_chat, method=method, **options)
    thread = {"configurable": {"thread_id": "1"}}
    result = graph.invoke(MILL, thread)
    json.dumps(result | {"sources": []})
    assert result["chains"][0]["text"]
    assert result["usage"]["steps"]["draft" if method == "post-edit" else "sample"]["output_tokens"] > 0
    if method != "cot-no-context":
        assert result["status"] == "answered"
        assert result["answer"] in [chain["answer"] for chain in result["chains"]]
        blank = graph.invoke({"question": "Who?", "documents": []}, thread)
        assert (blank["answer"], blank["chains"], blank["votes"], blank.get("entities", [])) == (None, [], [], [])


# A model this small copies a demonstration when it is asked to revise, so the two that revise have scripted tests.
@pytest.mark.parametrize("method", sorted(BASELINES.keys() - {"cot-no-context", "post-edit", "causal-prompting"}))
def test_a_real_model_finds_the_answer(method, exact_chat, embeddings):
    graph = create_graph(exact_chat, method=method, embeddings=embeddings, bias_patterns=["Be exact."], **SMALL_RUN)
    assert "Berg" in graph.invoke(MILL)["answer"]


@pytest.mark.parametrize("method", sorted(BASELINES.keys() - {"cad"}))
def test_replies_that_are_all_cut_off_give_no_answer(method):
    llm = saying(cut_off("Answer: Ola"))
    graph = create_graph(llm, method=method, embeddings=ByFirstWord(), bias_patterns=["x"], samples=2)
    assert graph.invoke(MILL)["status"] == "no_valid_chain"


def test_decot_with_a_local_reader_loads_no_scorer(exact_chat):
    assert (
        create_graph(exact_chat, "./no/such/scorer", method="decot", **SMALL_RUN).invoke(MILL)["status"] == "answered"
    )


def test_cad_with_no_contrast_is_greedy_decoding(chat):
    def chain(method, **settings):
        inputs = MILL | {"question": "Describe the mill."}
        return create_graph(chat, method=method, max_tokens=12, **settings).invoke(inputs)["chains"]

    assert chain("cad", contrast=0) == chain("cot") != chain("cad", contrast=4)


def test_cad_prefers_the_token_that_the_context_raised():
    # With the context the first token is the likeliest, but it was more so without.
    logits = ContrastLayout(SimpleNamespace(logits=torch.tensor([[3.0, 2.0], [4.0, 0.0]])), contrast=1).logits
    assert logits.tolist() == [[2 * 3 - 4, 2 * 2 - 0]]


def test_post_edit_checks_a_draft_from_memory_against_the_documents():
    llm = by_task(
        Draft=["Ola Berg built it.\nAnswer: Ola Berg"],
        Reasoning=["- Who was the builder?\n- When was it built?"],
        builder=["Ola Berg"],
        When=["not found"],
        Question=["Piers Long built it in 1840.\nAnswer: Piers Long"],
    )
    result = create_graph(llm, method="post-edit").invoke(MILL)
    draft, questioning, *checks, rewrite = (prompt[-1].text for prompt in llm.prompts)
    assert (draft, questioning) == ("Question: Who built the mill?", "Reasoning: Piers Long built it in 1840.")
    assert [MILL["documents"][0] in check for check in checks] == [True, True]
    assert rewrite.startswith("Material:\n- Who was the builder? Ola Berg\n- When was it built? not found\n")
    assert [chain["answer"] for chain in result["chains"]] == ["Piers Long", "Ola Berg"]
    assert result["votes"] == [{"answer": "Ola Berg", "count": 1}]


def test_causal_prompting_weighs_each_improved_answer_by_its_cluster():
    first = ["Red.\nAnswer: A"] * 4 + ["Green.\nAnswer: A", "Blue.\nAnswer: B"]
    llm = by_task(**{"Draft: Red": ["Answer: C", "Answer: C", "Answer: B"], "Draft": ["Answer: B"], "Question": first})
    shown = [{"question": f"{word}?", "wrong": word, "corrected": "Answer: x"} for word in ("Blue", "Red", "Green")]
    options = {"samples": 6, "clusters": 8, "resamples": 3, "demonstrations": shown}
    result = create_graph(llm, method="causal-prompting", embeddings=ByFirstWord(), **options).invoke(MILL)
    # B has 4/6 * 1/3 + 1/6 + 1/6, and C has 4/6 * 2/3.
    assert result["votes"] == [
        {"answer": "B", "count": 7, "weight": pytest.approx(5 / 9)},
        {"answer": "C", "count": 2, "weight": pytest.approx(4 / 9)},
    ]
    for *_, nearest, _, task in llm.prompts[6:]:
        assert task.text.partition("Draft: ")[2].startswith(nearest.text.partition("Draft: ")[2])


def test_the_chance_of_each_subset_of_entities():
    raw = {(0, 1): 1 / 2.7 * 0.9 / 1.7, (0, 2): 1 / 2.7 * 0.8 / 1.7, (1, 2): 0.9 / 2.7 * 0.8 / 1.8}
    assert subset_chances(3) == pytest.approx({subset: chance / sum(raw.values()) for subset, chance in raw.items()})
    assert (subset_chances(1), subset_chances(0), len(subset_chances(5))) == ({(0,): 1}, {}, 5)


def test_cfdp_picks_the_reasoning_whose_answer_follows_the_context():
    llm = by_task(
        **{
            "Entity: Ola Berg": ["- Kari Dahl"],
            "Entity: mill": ["- barn"],
            "entities.": ["- Ola Berg\n- mill"],
            "Kari Dahl": ["Green.\nAnswer: Kari Dahl"] * 3 + ["Red.\nAnswer: Long"],
            "barn": ["Green.\nAnswer: Ola Berg", "Red.\nAnswer: Wren", "Blue.\nAnswer: Wren", cut_off("Green.")],
            "Question": ["Red.\nAnswer: Long"] * 2 + ["Green.\nAnswer: Ola Berg"],
        }
    )
    result = create_graph(llm, method="cfdp", embeddings=ByFirstWord(), samples=3, resamples=4).invoke(MILL)
    # Without Ola Berg (1 / 1.9) three green chains of four change, and without the mill (0.9 / 1.9) one red one.
    assert [chain.get("replaced") for chain in result["chains"][2::4]] == [
        None,
        {"Ola Berg": "Kari Dahl"},
        {"mill": "barn"},
    ]
    assert result["votes"] == [
        {"answer": "Ola Berg", "count": 1, "weight": pytest.approx(1 / 1.9 * 3 / 4)},
        {"answer": "Long", "count": 2, "weight": pytest.approx(0.9 / 1.9 * 1 / 4)},
    ]


def test_a_cluster_s_centre_is_the_member_nearest_to_its_mean():
    assert cluster_centres(np.array([[0.0], [10], [1], [11], [3], [15]]), 2) == [(2, 3), (3, 3)]


def test_cal_adds_its_patterns_to_the_instructions():
    llm = saying("Answer: Ola")
    create_graph(llm, method="cal", bias_patterns=["A is not\nrelated to B."], instructions="Be kind.").invoke(MILL)
    assert llm.prompts[0][0].text.endswith(" A is not related to B. Be kind.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "cad"}, "cad needs the reader's logits"),
        ({"method": "cal"}, "igfd fit cal"),
        ({"method": "cal", "bias_patterns": "A is not related to B."}, "must be a list, or a file"),
        ({"method": "causal-prompting", "demonstrations": [{"question": "Who?"}]}, "at 0.wrong: Field required"),
    ],
)
def test_what_cannot_work_is_refused_when_the_graph_is_built(arguments, message):
    with pytest.raises(ValueError, match=message):
        create_graph(saying("Answer: Ola"), **arguments)
