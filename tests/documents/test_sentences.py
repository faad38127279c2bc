import random
import re

import pytest
from langchain_core.documents import Document

from igfd.documents.sentences import MAX_SENTENCE_BYTES, split_documents
from igfd.prompts.material import presented


def split(text, **metadata):
    return split_documents([Document(text, metadata=metadata)])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("pieces", "between"),
    [
        (["Dr. Ada M. Okoro joined the U.S. Navy in 1990.", "She left at no. 4 in rank."], " "),
        (["The audit was signed by the\nexternal firm in May.", "It found nothing."], " "),
        (["It was signed by\nErnst and Young in the month of May of last year.", "It found nothing."], " "),
        (["The bridge, after some delay, was opened in\n1990.", "It cost little."], " "),
        (["The bridge was begun in 1988 and finished in late\n89.", "It cost little."], " "),
        (["Risks", "- late parts", "- one supplier"], "\n"),
        (["1. Open the valve.", "2. Wait until the gauge\n   reads zero.", "(a) Then close it."], "\n"),
        (["4.1 The tenant pays monthly.", "4.2 The landlord repairs."], "\n"),
        (["Supplier: Norrel Dyes", "Amount due: 5,120", "Date: 4 May"], "\n"),
        (["Summary", "The plant ran at full capacity for the whole of the year."], "\n"),
        (["Alice Smith 4410", "Bob Jones 4411", "Carl Eide 4412"], "\n"),
        (["10:01 The pump in the north hall was started", "10:02 The valve in the south hall was opened"], "\n"),
        (["```", "Still prose.", "And more."], "\n\n"),
        (
            ["Name Role Office Start", "Ada Okoro Chief Financial Officer Oslo 1998", "Lars Vik Chief Engineer 2004"],
            "\n",
        ),
        (
            ["name,role,office,started in the year", "Ada Okoro,chief of finance,Oslo,1998", "lars,clerk,Bergen,2004"],
            "\n",
        ),
        (["THE GOODS ARE SOLD AS THEY ARE, WITHOUT ANY\nWARRANTY OF ANY KIND, EXPRESS OR\nIMPLIED."], " "),
        (["Open on weekdays from nine until four o'clock", "Closed on all public holidays"], "  \n"),
        (["**Ada signed.**", "Lars left.[^1]", "Ines came."], " "),
        (["# Pumps", "They need oil."], "\n"),
        (["Pumps", "They need oil."], "\n=====\n"),
        (['The 5" pipe broke.', "We left.", 'The 6" pipe held.'], " "),
        (['She said "Stop. Now." and left.', "Nobody stopped."], " "),
        (["工厂建于1998年。", "它位于宁波。"], ""),
        (["A lone \ud83d surrogate.", "It is kept."], " "),
    ],
)
def test_where_sentences_end(pieces, between, line_end):
    text = between.join(pieces).replace("\n", line_end)
    assert [text[s["start"] : s["end"]] for s in split(text)] == [piece.replace("\n", line_end) for piece in pieces]


def test_a_table_row_is_one_unit_and_carries_its_header():
    text = (
        "# Prices\n| Part | Cost excl. VAT |\n|---|--:|\n| Pump no. 2. Large | 5,120 |\n| Valve | 80 |\n\nAll in euros."
    )
    assert [presented(sentence, titles=True) for sentence in split(text) if not sentence["is_label"]] == [
        "Prices: | Part | Cost excl. VAT |: | Pump no. 2. Large | 5,120 |",
        "Prices: | Part | Cost excl. VAT |: | Valve | 80 |",
        "Prices: All in euros.",
    ]


def test_a_title_runs_down_to_the_nearest_heading():
    text = "Intro.\n\n# K20\n## Warranty\nTwo years.\n# K40\n```sh\n# no heading\n```\n"
    text += "    # nor this\n## Warranty ##\nThree years."
    assert [(s["title"], s["text"]) for s in split(text, title="Manual") if not s["is_label"]] == [
        ("Manual", "Intro."),
        ("Manual > K20 > Warranty", "Two years."),
        ("Manual > K40", "```sh"),
        ("Manual > K40", "# no heading"),
        ("Manual > K40", "# nor this"),
        ("Manual > K40 > Warranty", "Three years."),
    ]


@pytest.mark.parametrize("unit", ["and then we went on ", "工厂建于宁波", "x"])
def test_text_with_no_punctuation_is_cut_to_fit(unit):
    text = unit * (50_000 // len(unit))
    pieces = [sentence["text"] for sentence in split(text)]
    assert max(len(piece.encode()) for piece in pieces) <= MAX_SENTENCE_BYTES
    assert (" " if " " in unit else "").join(pieces) == text.strip()


@pytest.mark.parametrize("seed", range(100))
def test_sentences_are_ordered_slices_that_lose_no_word(seed):
    chance = random.Random(seed)
    parts = ["Word", "word", "Dr.", "3.5", ". ", "! ", "。", "工厂", " ", "\n", "\n\n", "\r\n", "# ", "- ", "1. ", "|"]
    parts += ["|---|\n", "```", "===\n", '"', "(", ")", "\t", "\ufeff", "😀", "\ud800", "\x00", "\x1c", "long " * 90]
    text = "".join(chance.choices(parts, k=chance.randint(0, 80)))
    end, left_out = 0, ""
    for sentence in split(text):
        assert end <= sentence["start"] < sentence["end"]
        assert sentence["text"]
        left_out += text[end : sentence["start"]]
        end = sentence["end"]
    assert not re.search(r"[\w😀]", left_out + text[end:])
