"""Sums up a run's lines."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from igfd.eval.bootstrap import paired_interval
from igfd.eval.examples import DataSet, Example, Span
from igfd.eval.methods import SELECTORS, Method
from igfd.eval.metrics import answer_scores, evidence_scores
from igfd.eval.run_folder import Line
from igfd.records import StepUsage, total_usage

Lines = Mapping[str, Line]  # by question
Values = dict[str, list[float]]  # each metric's value for every question that it applies to


@dataclass(frozen=True)
class Score:
    """In percent."""

    value: float
    n: int
    difference: float | None = None  # from the baseline
    interval: tuple[float, float] | None = None  # of the difference


@dataclass(frozen=True)
class Row:
    """One method on one data set. Costs are means over the questions that did not fail."""

    data: str
    method: str
    family: str  # the method, less the swept setting
    swept: dict[str, Any]
    models: Mapping[str, str]
    n: int
    failed: int
    first_error: str | None
    scores: dict[str, Score]
    sentences: float | None  # selected as evidence
    seconds: float | None
    cached: bool  # the cache shortened the seconds
    cached_tokens: bool  # and the tokens, since it held decompositions
    concurrent: bool  # questions overlapped in time
    calls: float | None  # of the reader and the scorer
    input_tokens: float | None
    output_tokens: float | None


@dataclass(frozen=True)
class Report:
    evidence_only: bool
    baseline: str
    sizes: Sequence[int]
    rows: Sequence[Row]

    @property
    def data(self) -> list[str]:
        return list(dict.fromkeys(row.data for row in self.rows))

    def rows_of(self, data: str) -> list[Row]:
        return [row for row in self.rows if row.data == data]


def summarise(
    data: DataSet,
    results: Mapping[Method, Lines],
    models: Mapping[str, Mapping[str, str]],
    baseline: Method,
    sizes: Sequence[int],
    evidence_only: bool,
) -> list[Row]:
    selections = _selections(results)
    values: dict[Method, Values] = {method: {} for method in results}
    for method, lines in results.items():
        for example in data.examples:
            line, scores = lines[example.id], dict[str, float]()
            if not evidence_only:
                scores |= answer_scores(example, data.format, line["answer"], line["status"] == "not_found")
            if method.ranks_sentences and example.facts:
                scores |= _evidence_scores(example, line, selections.get(method), sizes)
            for name, value in scores.items():
                values[method].setdefault(name, []).append(100 * value)

    def row(method: Method, lines: Lines) -> Row:
        others = {} if method == baseline else values[baseline]
        if baseline.name in SELECTORS and method.name == "igfd" and method != _sizing_row(results):
            others = {name: each for name, each in others.items() if "@" in name}  # the rest are at another size
        errors = [line["error"] for line in lines.values() if "error" in line]
        good = [line for line in lines.values() if "error" not in line]
        usages = [total_usage(*_steps(line).values()) for line in good]
        return Row(
            data=data.name,
            method=method.label,
            family=method.family,
            swept={method.swept: getattr(method.settings, method.swept)} if method.swept else {},
            models=models.get(method.label, {}),
            n=len(data.examples),
            failed=len(errors),
            first_error=next(iter(errors), None),
            scores={name: _score(own, others.get(name)) for name, own in values[method].items()},
            sentences=_mean(len(selections[method][line["id"]]) for line in good if method in selections),
            seconds=_mean(line["seconds"] for line in good),
            cached=any(usage.get("cached") for usage in usages),
            cached_tokens=any(
                usage.get("cached") for line in good for name, usage in _steps(line).items() if name != "score"
            ),
            concurrent=any(line["concurrency"] > 1 for line in good),
            calls=_mean(usage.get("calls", 0) for usage in usages),
            input_tokens=_mean(usage.get("input_tokens", 0) for usage in usages),
            output_tokens=_mean(usage.get("output_tokens", 0) for usage in usages),
        )

    return [row(method, lines) for method, lines in results.items()]


def _selections(results: Mapping[Method, Lines]) -> dict[Method, dict[str, list[Span]]]:
    """What each method selected. A reference selector has no size of its own, and takes the last IGFD row's."""
    selections = {
        method: {
            id: [Span(item["document"], item["start"], item["end"]) for item in line.get("evidence", [])]
            for id, line in lines.items()
        }
        for method, lines in results.items()
        if method.ranks_sentences and method.name not in SELECTORS
    }
    if not selections:
        return {}
    counts = {id: len(spans) for id, spans in selections[_sizing_row(results)].items() if spans}
    usual = round(_mean(counts.values()) or 0)  # where that row failed
    return selections | {
        method: {id: _top(line, counts.get(id, usual)) for id, line in lines.items()}
        for method, lines in results.items()
        if method.name in SELECTORS
    }


def _sizing_row(methods: Iterable[Method]) -> Method:
    return sorted(methods, key=lambda method: (method.name == "igfd", method.name == "rag"))[-1]


def _evidence_scores(
    example: Example, line: Line, selection: Mapping[str, list[Span]] | None, sizes: Sequence[int]
) -> dict[str, float]:
    scores = evidence_scores(example, selection[example.id]) if selection else {}
    if line.get("shown") is not None or ("error" in line and selection):
        scores["shown"] = evidence_scores(example, [Span(*span) for span in line.get("shown", [])])["complete"]
    for size in sizes:
        scores |= {f"{name}@{size}": value for name, value in evidence_scores(example, _top(line, size)).items()}
    return scores


def _steps(line: Line) -> Mapping[str, StepUsage]:
    steps: Mapping[str, StepUsage] = line.get("usage", {}).get("steps", {})
    return steps


def _top(line: Line, size: int) -> list[Span]:
    return [Span(*span) for span in line.get("ranking", [])[:size]]


def _score(values: Sequence[float], baseline: Sequence[float] | None) -> Score:
    if baseline is None or len(baseline) != len(values):  # An earlier release's lines lack the later metrics.
        return Score(fmean(values), len(values))
    differences = [value - other for value, other in zip(values, baseline, strict=True)]
    return Score(fmean(values), len(values), fmean(differences), paired_interval(differences))


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
