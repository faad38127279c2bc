import random
import re

import pytest

from igfd.baselines.cal import parse_shortcut
from igfd.baselines.counterfactuals import parse_names
from igfd.nodes.ballots import count_votes, vote_key
from igfd.nodes.decompose import faithful_parts
from igfd.prompts.answers import COMPLETE, parse_answer, parse_follow_up, reasoning_of, says_not_found
from igfd.prompts.decomposition import parse_parts
from igfd.prompts.grounding import SOURCE_VERDICT, verdict_in
from igfd.prompts.long_answers import statements
from igfd.prompts.rewriting import parse_rewrite


@pytest.mark.parametrize(
    "reply",
    [
        "It lies in Norway.\nAnswer: Oslo",
        "It lies in Norway. Answer: Oslo.",
        "**Answer:** Oslo.",
        "**Answer: Oslo**",
        "### Final answer:\n\n**Oslo**",
        "Answer: [Oslo]",
        'Answer: "Oslo."',
        r"So it is \boxed{Oslo}.",
        r"Answer: $\boxed{\text{Oslo}}$",
        "Answer: Oslo [2]",
        "Answer: Oslo.[1]",
        "Answer: Oslo [1][2].",
        "So the answer is Oslo.",
        "Answer: Bergen\nNo, wait.\nAnswer: Oslo\nI hope that helps.",
        "<think>Answer: Bergen</think>Answer: Oslo",
        "Answer: Bergen\n</think>\nAnswer: Oslo",
    ],
)
def test_answer_shapes(reply):
    assert parse_answer(reply, is_finished=True) == "Oslo"


@pytest.mark.parametrize(
    "answer", ["C++", "-3", "1.5", "A", "U.S.", "Acme Inc.", "$5", "argv[1]", "*.log", '"A" and "B"']
)
def test_answers_are_left_whole(answer):
    assert parse_answer(f"Answer: {answer}", is_finished=True) == answer


@pytest.mark.parametrize("reply", ["Oslo", "[Oslo]", "Oslo [2]", "Answer: Oslo."])
def test_a_follow_up_may_be_bare(reply):
    assert parse_follow_up(reply, is_finished=True) == "Oslo"


@pytest.mark.parametrize(
    ("reply", "is_finished"),
    [
        ("<think>Answer: Bergen\n", True),
        ("<think>Answer: Bergen\n</think>", True),
        ("<think>Answer: Bergen\nbut", False),
        ("Answer: Bergen\nor maybe not, since", False),  # thinking whose opening tag was in the prompt
        ("Answer: Os", False),
        ("Answer:", True),
        ("", True),
    ],
)
def test_no_answer_is_read_from_thinking_or_from_a_cut_off_reply(reply, is_finished):
    assert parse_answer(reply, is_finished) is None
    assert parse_follow_up(reply, is_finished) is None


def test_a_list_is_one_answer_and_code_is_left_as_it_is():
    assert parse_answer("Answer:\n- Oslo\n- Bergen\n\nThat is all.", is_finished=True) == "Oslo, Bergen"
    assert parse_answer("Answer: `[a].`", is_finished=True) == "[a]."


def test_an_apology_is_no_follow_up():
    assert parse_follow_up("I'm sorry, I can't help.", is_finished=True) is None


def test_a_local_reply_stops_after_the_answer_but_not_inside_thinking():
    assert re.search(COMPLETE, "Because.\nAnswer: Oslo\nMore")[0] == "Because.\nAnswer: Oslo\n"
    assert re.search(COMPLETE, "<think>\nAnswer: A\n</think>\nAnswer: B\n")[0].endswith("B\n")
    assert not re.search(COMPLETE, "<think>\nAnswer: Bergen\n")
    assert not re.search(COMPLETE, "Answer: Os")


@pytest.mark.parametrize(
    "answer",
    [
        "not found",
        "NOT_FOUND",
        "The material does not include this",
        "Not explicitly stated in the material",
        "No information provided",
        "The answer is not found in the material",
        "The evidence does not say why.",
    ],
)
def test_ways_to_say_not_found(answer):
    assert says_not_found(answer)


@pytest.mark.parametrize(
    "answer",
    [
        "404 Not Found",
        "no",
        "None",
        "Unknown Pleasures",
        "not in 1990",
        "Not available in Canada",
        "No information is lost",
        "The insulating material does not burn",
    ],
)
def test_answers_that_resemble_not_found(answer):
    assert not says_not_found(answer)


@pytest.mark.parametrize("seed", range(10))
def test_parsers_take_any_text(seed):
    chance = random.Random(seed)
    parts = ["Answer:", "**", "[", "]", "[1]", "\\boxed{", "}", "<think>", "</think>", "\n", " ", "- ", "x", ".", '"']
    for _ in range(300):
        reply = "".join(chance.choices(parts, k=chance.randint(0, 12)))
        for text in [parse_answer(reply, True), parse_follow_up(reply, True), *parse_parts(reply)]:
            assert text is None or (text and text == text.strip() and "\n" not in text)
        assert all(name and "\n" not in name for name in parse_names(reply, True))
        assert "\n" not in parse_rewrite(reply)
        assert all(each.claim == each.claim.strip() != "" for each in statements(reply))
        assert len(reasoning_of(reply)) <= len(reply)
        assert (parse_shortcut(reply), verdict_in(reply, SOURCE_VERDICT)) == (None, None)


@pytest.mark.parametrize(
    "pair",
    [
        ("The Beatles", "beatles."),
        ("5,120", "5120"),
        ("U.S.", "US"),
        ("Jean-Luc", "jean luc"),
        ("−3", "-3"),
        ("A. P. J. Kalam", "A.P.J. Kalam"),
    ],
)
def test_spellings_of_one_answer(pair):
    assert vote_key(pair[0]) == vote_key(pair[1])


@pytest.mark.parametrize(
    "pair",
    [
        ("1.5", "15"),
        ("-3", "3"),
        ("C++", "C"),
        ("C#", "C"),
        ("-$5", "$5"),
        ("O-", "O"),
        ("A*", "A"),
        ("10²", "102"),
        ("A", "The"),
        ("$5", "€5"),
        (".5", "5"),
        ("काम", "कम"),
    ],
)
def test_different_answers(pair):
    assert vote_key(pair[0]) != vote_key(pair[1])


def test_a_tie_goes_to_the_earliest_and_not_found_is_a_vote():
    assert count_votes(["Bergen", None, "Oslo", "oslo.", None]) == [
        {"answer": None, "count": 2},
        {"answer": "Oslo", "count": 2},
        {"answer": "Bergen", "count": 1},
    ]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot help with that.",
        "- Ilse Varga was a Hungarian chemist.",
        "- Ola built the mill in 1850.\n- Ola sold it.",
        "- Ola sold.",
    ],
)
def test_a_bad_decomposition_gives_way_to_the_text(reply):
    text = "Ola built the mill in 1840 and sold it."
    assert faithful_parts(text, reply) == [text]
    good = "Here:\n1. Ola built the mill in 1840.\n2. Ola sold it."
    assert faithful_parts(text, good) == ["Ola built the mill in 1840.", "Ola sold it."]
