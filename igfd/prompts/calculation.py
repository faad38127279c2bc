"""Redoes the arithmetic that a chain writes out. A reader picks the right figures far oftener than it divides them."""

import ast
import math
import operator
import re
from collections.abc import Iterator, Mapping

from simpleeval import InvalidExpression, SimpleEval

NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
FIGURE = re.compile(rf"(?<![\w.,]){NUMBER}(?![.,]?\d)")
SIGNED_FIGURE = re.compile(rf"((?<!\w)-)?([$£€¥]?)({FIGURE.pattern})")
# The result is not consumed, since it may begin the next step, as in "(9 - 6) / 6 = 3 / 6 = 0.5".
EQUATION = re.compile(
    rf"(?:^|(?<=[:;=≈])|(?<=[^\W\d] ))([-+*/()\d.,% ]{{3,200}}?)[=≈] ?"
    rf"(?=(-?{NUMBER})(?![.,]?\d| ?%? ?[-+*/)] ?[\d(])( ?%)?)",
    re.MULTILINE,
)
RESTATED = re.compile(r"([-+*/()\d.,% ]{3,99})= ?([-+*/()\d.,% ]{3,99})(?=[=≈])")
WORKING = re.compile(r"^[-($£€¥\d][^=]*[-+*/×÷][^=]*\d.*[=≈] *")  # before the result, in "Answer: 3 + 4 = 7"
SYMBOLS = str.maketrans("×÷−–", "*/--", "$£€¥")
UNIT = re.compile(r"(?<=\d) (?:thousand|million|billion)\b")
TIMES = re.compile(r"(?<=[\d)%] )x(?= [\d(])")
YEAR = re.compile(r"(?:19|20)\d\d")
CLAUSE_END = re.compile(r"[:;=≈\n]|[.,] ")
PERCENTAGE = re.compile(rf"({NUMBER}) ?%")
BRACKETED = re.compile(rf"\( ?{NUMBER} ?\)")  # Accountants write a negative figure as (150).
CONSTANTS = {*range(13), 24, 52, 60, 100, 360, 365, 1e3, 1e6}
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}


def recalculated(answer: str, reasoning: str) -> str | None:
    """The answer with the true result in place of the reader's, or None if no calculation gave its figure."""
    results: dict[float, float] = {}  # what the reader wrote, and what is right
    for equation in _equations(reasoning):
        value, stated = _evaluated(equation[1], results), _number(equation[2])
        is_percent = bool(equation[3]) or "%" in equation[1]
        if value is not None and _is_plain(equation, value := _in_stated_unit(value, stated, is_percent)):
            results[stated] = value
    answer = WORKING.sub("", answer)
    for match in SIGNED_FIGURE.finditer(answer.replace("−", "-")):
        stated = _number((match[1] or "") + match[3])
        # "A fall of 4%" leaves out the sign, and "14.2%" may stand for a ratio of 0.142.
        for factor in (1, -1, 100, -100) if "%" in answer else (1, -1):
            if known := [right for written, right in results.items() if _rounds_to(written * factor, stated, match[3])]:
                return answer[: match.start()] + _written(known[-1] * factor, match) + answer[match.end() :]
    return None


def calculates_from(material: str, reasoning: str) -> bool:
    """Whether each equation works on the material's figures or earlier results, with only constants beside them."""
    known = set(map(_number, FIGURE.findall(material)))
    for equation in _equations(reasoning):
        figures = set(map(_number, FIGURE.findall(equation[1])))
        if not (figures & known and figures <= known | CONSTANTS):
            return False
        known.add(abs(_number(equation[2])))
    return True


def _equations(reasoning: str) -> Iterator[re.Match[str]]:
    text = TIMES.sub("*", reasoning.translate(SYMBOLS))
    # A sum of millions and billions would be wrong without its units.
    text = UNIT.sub("", text) if len(set(UNIT.findall(text))) == 1 else text
    return EQUATION.finditer(RESTATED.sub(_without_a_slip, text))


def _is_plain(equation: re.Match[str], value: float) -> bool:
    """Whether a gap between the reader's result and ours can only be its slip, and not our misreading of its words."""
    expression, stated = equation[1], _number(equation[2])
    if all(map(YEAR.fullmatch, FIGURE.findall(expression))):  # "2020-2021 = 350" names a period.
        return "-" in expression and abs(value - stated) <= 2
    opening = CLAUSE_END.split(equation.string[: equation.start()])[-1]
    if BRACKETED.search(expression) or not all(map(YEAR.fullmatch, FIGURE.findall(opening))):
        return False  # In "3 months at 100 + 50 = 350", the words are part of the sum.
    return abs(stated) / 2 <= abs(value) <= 2 * abs(stated)  # A wider gap is oftener a change of units.


def _without_a_slip(match: re.Match[str]) -> str:
    """In "(2 + 3) / 4 = 6 / 4 = 1.5" only the first counts. If the two are far apart, it is a formula of years."""
    first, second = (_evaluated(expression, {}) for expression in match.groups())
    return match[1] if first and second and math.isclose(first, second, rel_tol=0.25) else match[0]


def _evaluated(expression: str, results: Mapping[float, float]) -> float | None:
    """An earlier step's result is used at its true value."""
    plain = FIGURE.sub(lambda match: repr(results.get(_number(match[0]), _number(match[0]))), expression)
    figures = len(FIGURE.findall(expression))
    is_mixed = expression.count("%") < figures
    # "1,000 + 10%" means a tenth more, which is not what it says.
    if figures < 2 or (is_mixed and re.search(rf"[-+] ?{NUMBER} ?%", expression)):
        return None
    plain = PERCENTAGE.sub(r"(\1 / 100)", plain) if is_mixed else plain
    try:
        value = SimpleEval(OPERATORS, {}, {}).eval(plain.replace("%", "").strip())
    except (InvalidExpression, SyntaxError, ArithmeticError, TypeError):
        return None
    return value if isinstance(value, float) and math.isfinite(value) else None


def _in_stated_unit(value: float, stated: float, is_percent: bool) -> float:
    """The reader may give a ratio as a percentage, or millions as billions, without writing that step."""
    if not (value and stated):
        return value
    exact = (
        scale for scale in (1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9, 1e-2) if math.isclose(value * scale, stated, rel_tol=0.05)
    )
    scales = (1, 100, *exact) if is_percent else (1, *exact)
    return value * min(scales, key=lambda scale: abs(math.log(abs(value * scale / stated))))


def _rounds_to(value: float, stated: float, digits: str) -> bool:
    decimals = len(digits.partition(".")[2])
    return abs(value - stated) <= min(0.5 * 10**-decimals, 0.05 * abs(stated)) + 1e-9


def _written(value: float, like: re.Match[str]) -> str:
    decimals = 2 if abs(value) >= 1 or not value else 3 - math.floor(math.log10(abs(value)))
    written = len(like[3].partition(".")[2])
    digits = f"{abs(value):{',' * (',' in like[3])}.{max(decimals, written)}f}"
    digits = digits if written >= decimals else digits.rstrip("0").removesuffix(".")
    return "-" * (value < 0) + like[2] + digits


def _number(text: str) -> float:
    return float(text.replace(",", ""))
