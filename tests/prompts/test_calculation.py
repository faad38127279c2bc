import random

import pytest

from igfd.prompts.calculation import recalculated


@pytest.mark.parametrize(
    ("reasoning", "answer", "right"),
    [
        ("(1,140 - 1,250) / 1,250 * 100 = -9.1", "-9.1%", "-8.8%"),
        ("(1140 - 1250) / 1250 = -9.1%", "a fall of 9.1%", "a fall of 8.8%"),
        ("The sum is $1,200 + $345 = $1,555", "$1,555", "$1,545"),
        ("12 + 30 = 43\n43 / 2 = 21.5", "21.5", "21"),
        ("(9 - 6) / 6 = 3 / 6 = 0.6", "0.6", "0.5"),
        ("(162.1 + 264.8 + 427.4) / 3 = 853.3 / 3 = 284.43 million", "$284.43 million", "$284.77 million"),
        ("(2007 - 2006) / 2006 = (43 - 45) / 45 = -6.67%", "-6.67%", "-4.44%"),
        (
            "Answer: 14 + 16 = 31 million; 31 / 2 = 15.5 million",
            "14 + 16 = 31 million; 31 / 2 = 15.5 million",
            "15 million",
        ),
        ("The fee is 85.", "85", None),
        ("4 / 0 = 4", "4", None),
        ("9 ** 9 ** 9 = 1", "1", None),
    ],
)
def test_an_answer_gets_the_true_result_of_its_equation(reasoning, answer, right):
    assert recalculated(answer, reasoning) == right


@pytest.mark.parametrize("seed", range(20))
def test_a_slip_in_any_ratio_is_mended(seed):
    chance = random.Random(seed)
    part, whole = chance.randint(100, 9999), chance.randint(100, 9999)
    slip = round(100 * part / whole * chance.uniform(0.8, 1.2), 1)
    answer = recalculated(f"{slip}%", f"{part:,} / {whole:,} * 100 = {slip}")
    assert float(answer.removesuffix("%")) == pytest.approx(100 * part / whole, abs=0.006)
