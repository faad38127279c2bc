import pytest
from parts import ScriptedModel, saying

from igfd import LocalChatModel, create_graph
from igfd.baselines.counterfactuals import altered, parse_names
from igfd.baselines.decot import most_causal, reader_bits, reasoning, with_effects
from igfd.prompts.reading import Reading, reading_prompt
from igfd.scorers import Scorer

INPUTS = {"question": "Where was Marrow born?", "documents": ["Marrow was born in Culver."]}
RECALLED, READ = "I recall it.\nAnswer: Ashby", "I read it.\nAnswer: Culver"


def reading(*lines, question="Where was Marrow born?"):
    return Reading(layout="plain", question=question, main=list(lines), supplementary=[], instructions="")


class KnownScorer(Scorer):
    """Each word costs a bit, but Culver costs three when the material does not name it."""

    def token_nll(self, pairs):
        def bits(word, context):
            return 3.0 if word == "Culver" and "Culver" not in context.rpartition("Material:")[2] else 1.0

        return [[bits(word, context) for word in text.split()] for context, text in pairs]


def scripted(entities="- culver (1 mention)\n- Oslo\n- Marrow"):
    chains = saying(RECALLED, RECALLED, RECALLED, READ, READ, READ).script

    def script(task):
        if task.startswith("Entity"):
            return "- Tartu\n- culver\n- Porto\n- Graz" if "Culver" in task else "- Long"
        if "entities." in task:
            return entities
        if "Reasoning:" in task:
            return "Answer: Culver" if task.endswith("Reasoning: I read it.") else "Answer: Ashby"
        return chains(task)

    return ScriptedModel(script=script)


def test_the_chain_that_depends_on_the_context_beats_the_majority():
    llm = scripted()
    result = create_graph(llm, KnownScorer(), method="decot", replacements=2).invoke(INPUTS)

    assert result["entities"] == [
        {"entity": "Culver", "replacements": ["Tartu", "Porto"]},
        {"entity": "Marrow", "replacements": ["Long"]},
    ]
    # For Culver, p is 1/2 as given, and 1/8, 1/8 and 1/2 as altered. For Ashby it is always 1/2.
    assert sorted((chain["answer"], chain["ace"], chain["probability"]) for chain in result["chains"]) == [
        *[("Ashby", 0, 0.5)] * 3,
        *[("Culver", 0.25, 0.5)] * 2,
    ]
    assert result["answer"] == "Culver"
    assert "Marrow was born in Culver." in llm.prompts[-1][-1].text
    assert result["usage"]["steps"]["measure_effects"]["pairs"] == 20


def test_the_effect_is_weighed_by_the_chain_s_probability():
    chains = [{"ace": 0.6, "probability": 0.2}, {"ace": 0.4, "probability": 0.5}, {"ace": 0.1, "probability": 0.9}]
    assert most_causal(chains) is chains[1]


def test_a_bare_answer_that_is_chosen_stands():
    llm = ScriptedModel(script=lambda task: "Answer: not found" if "Reasoning:" in task else "Answer: Culver")
    assert create_graph(llm, KnownScorer(), method="decot").invoke(INPUTS)["answer"] == "Culver"


@pytest.mark.parametrize("settings", [{"entities": 0}, {"replacements": 0}, {}])
def test_with_nothing_to_replace_it_is_one_sampled_chain(settings):
    result = create_graph(scripted("- Oslo"), KnownScorer(), method="decot", **settings).invoke(INPUTS)
    assert (result["entities"], {chain["ace"] for chain in result["chains"]}) == ([], {0})
    assert result["answer"] == result["chains"][0]["answer"]


def test_on_a_real_model_a_chain_that_uses_the_context_has_the_larger_effect(scorer):
    llm, given = LocalChatModel(scorer.weights), reading("Edith Marrow was born in Leeds.")
    chains = [
        {"text": "The material names her birthplace.\nAnswer: Leeds", "answer": "Leeds"},
        {"text": "Everyone knows that she was born in Paris.\nAnswer: Paris", "answer": "Paris"},
    ]
    prompts = [reading_prompt(altered(given, {"Leeds": other})) for other in ("Oslo", "Graz")]
    uses, ignores = with_effects(chains, reading_prompt(given), prompts, lambda replies: reader_bits(llm, replies))
    assert uses["ace"] > 0.1 > ignores["ace"]

    alone = with_effects(chains[:1], reading_prompt(given), prompts, lambda rs: [reader_bits(llm, [r])[0] for r in rs])
    assert alone[0]["ace"] == pytest.approx(uses["ace"], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("She was born there.\nAnswer: Oslo", "She was born there."),
        ("<think>Answer: Graz</think>She was born there.\n**Final answer:** Oslo", "She was born there."),
        ("She was born there. The answer is Oslo.\nAnswer: Oslo", "She was born there."),
        ("She was born there. The answer is \\boxed{Oslo}", "She was born there."),
        ("The answer is not plain. She was born there.\nAnswer: Oslo", "The answer is not plain. She was born there."),
        ("Oslo.", ""),
    ],
)
def test_the_closing_answer_is_cut_off(text, kept):
    assert reasoning({"text": text, "answer": "Oslo"}) == kept


@pytest.mark.parametrize(
    ("line", "swaps", "expected"),
    [
        ("Ann met Anna, and Ann's son.", {"Ann": "Eva"}, "Eva met Anna, and Eva's son."),
        ("New York is not York.", {"York": "Hull", "New York": "York"}, "York is not Hull."),
        ("C++ (1985), not 19850", {"C++": r"\1", "1985": "2001"}, r"\1 (2001), not 19850"),
        ("工厂位于宁波市。", {"宁波": "苏州"}, "工厂位于苏州市。"),
    ],
)
def test_an_entity_is_replaced_as_a_whole_word(line, swaps, expected):
    assert altered(reading(line), swaps) == reading(expected)


def test_lists_of_names():
    assert parse_names("Here:\n1. **Oslo**\n2. May 4, 1906\n3. Oslo\n4. Gr", False) == ["Oslo", "May 4, 1906"]
    assert parse_names("May 4, 1906", True) == ["May 4, 1906"]
    inline = ["- Oslo - Graz", "Oslo, Graz", "1. Oslo 2. Graz"]
    for reply in [*inline, "Sure, here are some:\nOslo\nGraz", "- Oslo - a city\n- Graz: in Austria"]:
        assert parse_names(reply, True) == ["Oslo", "Graz"]
