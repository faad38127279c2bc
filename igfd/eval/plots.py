"""Draws quality against cost, and a sweep over one setting."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from igfd.eval.methods import SELECTORS, spelled
from igfd.eval.report import Report, Row
from igfd.eval.tables import headline_metrics, printable

MARKERS = "osD^vPX<>"
COLOURS = [colormaps["tab10"](index) for index in range(10)]
PANEL_INCHES = (4.4, 3.4)
LOG_RANGE = 30  # costs further apart than this get a logarithmic axis


def save_plots(report: Report, folder: Path) -> None:
    with rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        cost_figure(report).savefig(folder / "cost.png", dpi=150)
        if any(row.swept for row in report.rows):
            sweep_figure(report).savefig(folder / "sweep.png", dpi=150)


def cost_figure(report: Report) -> Figure:
    key, heading = [*headline_metrics(report).items()][-1]
    has_tokens = any(row.input_tokens for row in report.rows)
    figure, panels = _panels(report, 1 + has_tokens)
    legend: dict[str, Line2D] = {}
    for data, line in panels.items():
        rows = report.rows_of(data)
        for axes, unit in zip(line, ("Seconds", "Reader tokens"), strict=False):
            costs = [row.seconds if unit == "Seconds" else _tokens(row) for row in rows]
            for row, cost, colour, marker in zip(rows, costs, cycle(COLOURS), cycle(MARKERS)):
                legend[row.method] = Line2D([], [], color=colour, marker=marker, linestyle="")
                if cost is not None:
                    is_skewed = (row.cached or row.concurrent) if unit == "Seconds" else row.cached_tokens
                    fill = "none" if is_skewed else colour
                    axes.plot(cost, row.scores[key].value, marker, color=colour, markerfacecolor=fill, markersize=8)
            _scale_costs(axes, [cost for cost in costs if cost is not None])
            axes.set_xlabel(f"{unit} a question")
            axes.set_ylabel(f"Complete evidence, {heading.lower()} (%)" if report.evidence_only else f"{heading} (%)")
    if any(row.cached or row.concurrent for row in report.rows):
        legend["hollow: cached or overlapped"] = Line2D([], [], color="grey", marker="o", fillstyle="none", ls="")
    return _with_legend(figure, legend)


def sweep_figure(report: Report) -> Figure:
    """A method that the setting does not touch is a level line."""
    [setting] = {name for row in report.rows for name in row.swept}
    metrics = {"em": "EM", "f1": "F1", "average": "Average of EM and F1"}
    if report.evidence_only:
        metrics = {"complete": "Complete evidence", "evidence_f1": "Evidence F1"}
    figure, panels = _panels(report, len(metrics))
    legend: dict[str, Line2D] = {}
    for data, line in panels.items():
        families: dict[str, list[Row]] = {}
        for row in report.rows_of(data):
            if row.family not in SELECTORS:  # whose size is that of one point alone
                families.setdefault(row.family, []).append(row)
        for axes, (key, heading) in zip(line, metrics.items(), strict=True):
            for (family, rows), colour, marker in zip(families.items(), cycle(COLOURS), cycle(MARKERS)):
                if rows[0].swept:
                    points = zip(*_sweep_points(rows, setting, key), strict=True)
                    [legend[family]] = axes.plot(*points, color=colour, marker=marker)
                else:
                    legend[family] = axes.axhline(_quality(rows[0], key), color=colour, linestyle="--")
            axes.set(xlabel=setting, ylabel=f"{heading} (%)")
    return _with_legend(figure, legend)


def _sweep_points(rows: Sequence[Row], setting: str, key: str) -> list[tuple[float | str, float]]:
    points = [(row.swept[setting], _quality(row, key)) for row in rows]
    if all(type(value) in (int, float) for value, _ in points):
        return sorted(points)
    return [(printable(spelled(value)), quality) for value, quality in points]


def _quality(row: Row, key: str) -> float:
    return (_quality(row, "em") + _quality(row, "f1")) / 2 if key == "average" else row.scores[key].value


def _tokens(row: Row) -> float | None:
    return None if row.input_tokens is None else row.input_tokens + (row.output_tokens or 0)


def _scale_costs(axes: Axes, costs: Sequence[float]) -> None:
    if costs and 0 < min(costs) < max(costs) / LOG_RANGE:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, 1.08 * max(costs, default=0) or 1)


def _panels(report: Report, each: int) -> tuple[Figure, dict[str, list[Axes]]]:
    """A line of panels for each data set."""
    width, height = PANEL_INCHES
    figure = Figure(figsize=(width * each + 2.6, height * len(report.data)), layout="constrained")
    panels = dict(zip(report.data, map(list, figure.subplots(len(report.data), each, squeeze=False)), strict=True))
    for data, line in panels.items():
        for axes in line:
            axes.set_title(f"{printable(data)}, n = {report.rows_of(data)[0].n}")
            axes.grid(alpha=0.3)
            axes.margins(0.08)
    return figure, panels


def _with_legend(figure: Figure, legend: dict[str, Line2D]) -> Figure:
    figure.legend(
        legend.values(), [printable(label)[:60] for label in legend], loc="outside right upper", frameon=False
    )
    return figure
