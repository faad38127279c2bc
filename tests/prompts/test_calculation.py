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
        ("50 / 5% = 1,100", "$1,100", "$1,000"),
        ("2 x $1,000 + $150 = $2,250", "$2,250", "$2,150"),
        ("2020 - 1990 = 31", "31 years", "30 years"),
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


@pytest.mark.parametrize(
    "equation",
    [
        "1,000 * (1 + 10%) = 1,100",
        "1,000 + 10% = 1,100",
        "5% * 200 = 10",
        "50 / 200 * 100% = 25%",
        "50 / 200 × 100% = 25 percent",
        "Total: 3 x 0.5 = 90 minutes",
        "$5 million * 10% = $500,000",
        "7.5% - 5% = 2.5%",
        "1,200,000 + 800,000 = $2 million",
        "Revenue growth 2020-2021 = $350 million",
        "2019 / 2018 = 1.12",
        "1.500 + 500 = 2.000",
        "500 + (150) = 350",
        "March 6 + 30 = 5 April",
        "3 months at 100 + 50 = 350",
        "2.5 + 0.625 = 3.125%",
        "25 / 2 = $12.50",
    ],
)
def test_a_right_answer_is_never_changed(equation):
    answer = equation.partition("= ")[2]
    assert recalculated(answer, equation) in (answer, None)
