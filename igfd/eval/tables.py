"""Lays a report out as tables of text, and writes them as Markdown."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from igfd.eval.report import Report, Row

Columns = Mapping[str, Callable[[Row], str]]

MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
COMMIT = re.compile(r"(?<=@[0-9a-f]{8})[0-9a-f]{32}\b")
FEW_QUESTIONS = 30


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    cells: Sequence[Sequence[str]]


def headline_metrics(report: Report) -> dict[str, str]:
    """Each metric's key and its heading."""
    if report.evidence_only:
        return {f"complete@{size}": f"Top {size}" for size in report.sizes}
    return {"em": "EM", "f1": "F1"}


def tables(report: Report) -> list[Table]:
    found = []
    for data in report.data:
        rows = report.rows_of(data)
        found += _evidence_tables(report, rows)
        found.append(_main_table(report, rows))
    return [*found, _overview(report)] if len(report.data) > 1 else found


def notes(report: Report) -> list[str]:
    rows = report.rows
    said = {
        f"Each diff. is the difference from {report.baseline}, with its 95% paired bootstrap interval.": any(
            score.interval for row in rows for score in row.scores.values()
        ),
        f"With fewer than {FEW_QUESTIONS} questions, the intervals are too narrow to trust.": any(
            score.interval and row.n < FEW_QUESTIONS for row in rows for score in row.scores.values()
        ),
        "Seconds, calls and tokens are means for one question, and leave out loading the models.": True,
        "(c) The cache lowered this cost.": any(row.cached for row in rows),
        "(o) Questions overlapped, so these seconds include waiting for each other.": any(
            row.concurrent for row in rows
        ),
        "paper-no-decomposition is the paper's ablation without decomposition, not its full method.": any(
            row.family.startswith("paper-no-decomposition") for row in rows
        ),
    }
    users: dict[str, dict[str, None]] = {}
    for row in rows:
        for role, model in row.models.items():
            users.setdefault(f"The {role} is {COMMIT.sub('', model)}", {})[row.family] = None
    return [
        *(note for note, applies in said.items() if applies),
        *(f"{model} for {', '.join(methods)}." for model, methods in users.items()),
        *(
            f"Failed and counted as wrong: {row.failed} of {row.n} for {row.method} on {row.data}. "
            f"The same command tries them again. The first error: {row.first_error:.300}"
            for row in rows
            if row.failed
        ),
    ]


def markdown(report: Report) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(_escaped, cells))} |"

    parts = []
    for table in tables(report):
        rule = "|---|" + "---:|" * (len(table.header) - 1)
        parts += [f"### {_escaped(table.title)}", "\n".join([line(table.header), rule, *map(line, table.cells)])]
    return "\n\n".join([*parts, "\n".join(f"- {_escaped(note)}" for note in notes(report))]) + "\n"


def _main_table(report: Report, rows: Sequence[Row]) -> Table:
    metrics = headline_metrics(report)
    columns = {heading: _value(key) for key, heading in metrics.items()}
    columns |= {f"{heading} diff.": _difference(key) for key, heading in metrics.items()}
    if unanswerable := rows[0].scores.get("not_found_if_unanswerable"):
        columns[f"Not found, of {unanswerable.n} unanswerable"] = _value("not_found_if_unanswerable")
        columns["Not found, of the rest"] = _value("not_found_if_answerable")
    columns["Seconds"] = _seconds
    if any(row.input_tokens or row.output_tokens for row in rows):
        columns["Calls"] = lambda row: _number(row.calls)
        columns["Tokens in/out"] = _tokens
    columns["Failed"] = lambda row: str(row.failed)
    subject = "complete evidence" if report.evidence_only else "answers"
    return _table(f"{rows[0].data}: {subject}, n = {rows[0].n}", rows, columns)


def _evidence_tables(report: Report, rows: Sequence[Row]) -> list[Table]:
    """At the size that each method chose, and without answers also at each fixed size."""
    views = {"": "as selected"} | {f"@{size}": f"in the top {size}" for size in report.sizes if report.evidence_only}
    headings = {"precision": "Precision", "recall": "Recall", "evidence_f1": "F1", "complete": "Complete"}
    found = []
    for at, title in views.items():
        if measured := [row for row in rows if f"complete{at}" in row.scores]:
            columns = {} if at else {"Sentences": lambda row: _number(row.sentences)}
            columns |= {heading: _value(key + at) for key, heading in headings.items()}
            columns["Complete diff."] = _difference(f"complete{at}")
            if not at:
                columns |= {"Shown": _value("shown"), "Shown diff.": _difference("shown")}
            n = measured[0].scores[f"complete{at}"].n
            found.append(_table(f"{rows[0].data}: evidence {title}, n = {n}", measured, columns))
    return found


def _overview(report: Report) -> Table:
    """The papers' shape: a row for each method, and the data sets side by side."""
    metrics = headline_metrics(report)
    cells = []
    for rows in zip(*map(report.rows_of, report.data), strict=True):
        values = [[row.scores[key].value for key in metrics] for row in rows]
        values.append([fmean(column) for column in zip(*values, strict=True)])
        cells.append([rows[0].method, *(" / ".join(map(_number, group)) for group in values)])
    header = ["Method", *(f"{data} (n = {report.rows_of(data)[0].n})" for data in report.data), "Average"]
    subject = "Complete evidence" if report.evidence_only else "Answers"
    return Table(f"{subject}: {' / '.join(metrics.values())}", header, cells)


def _table(title: str, rows: Sequence[Row], columns: Columns) -> Table:
    filled = {heading: cell for heading, cell in columns.items() if any(map(cell, rows))}
    return Table(title, ["Method", *filled], [[row.method, *(cell(row) for cell in filled.values())] for row in rows])


def _value(key: str) -> Callable[[Row], str]:
    return lambda row: _number(row.scores[key].value) if key in row.scores else ""


def _difference(key: str) -> Callable[[Row], str]:
    def cell(row: Row) -> str:
        if not ((score := row.scores.get(key)) and score.interval):
            return ""
        return f"{score.difference:+.1f} ({score.interval[0]:+.1f}, {score.interval[1]:+.1f})"

    return cell


def _seconds(row: Row) -> str:
    digits = 3 if (row.seconds or 0) < 0.1 else 2
    return _number(row.seconds, digits) + " (c)" * row.cached + " (o)" * row.concurrent


def _tokens(row: Row) -> str:
    return f"{_number(row.input_tokens, 0)}/{_number(row.output_tokens, 0)}" + " (c)" * row.cached_tokens


def _number(value: float | None, digits: int = 1) -> str:
    return "" if value is None else f"{value:.{digits}f}"


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", printable(text))
