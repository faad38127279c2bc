"""`igfd eval`, `igfd fit` and `igfd score`."""

import json
import os
import re
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.live import Live
from rich.table import Table
from typer.core import TyperCommand

from igfd.cli import terminal
from igfd.cli.options import READER_OPTIONS, Options, setting_value, with_options
from igfd.cli.terminal import err, plain, reported_errors, shown_warnings
from igfd.fitted import FITTED_SETTINGS
from igfd.settings import unknown

if TYPE_CHECKING:
    from igfd.eval.report import Report
    from igfd.eval.runner import Progress

LOG_SECONDS = 30  # between lines of progress, where they cannot be redrawn
UNBOUNDED = 10_000  # columns


def _questions(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Questions")


Half = Annotated[Literal["first", "second"] | None, _questions("One half of each file: tune on one, report on one.")]
Paper = Annotated[str | None, _questions("A paper's questions: igfd-paper or decot-paper.")]
Hops = Annotated[list[int] | None, _questions("Only questions with this many hops. Repeatable.")]
Balance = Annotated[bool, _questions("Half of the questions have three hops or more.", "--balance-hops")]
Limit = Annotated[int | None, _questions("At most this many questions of each data set.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]


class SeveralMethods(TyperCommand):
    """Reads `--method cot igfd` as `--method cot --method igfd`, since an option takes only one word."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            if words[-2:-1] == ["--method"] and not word.startswith("-") and not _is_data(word):
                words.append("--method")
            words.append(word)
        return super().parse_args(ctx, words)


def _is_data(word: str) -> bool:
    from igfd.eval.hub import HUB

    name = word.partition(":")[0]
    return name.lower() in HUB or "." in name or os.path.isfile(word)


def _read_config(context: typer.Context, path: Path | None) -> None:
    """Makes a TOML file's entries the defaults of the flags with their names."""
    from igfd.documents.text import read_text

    if path is None:
        return
    with reported_errors():
        try:
            entries = {name.replace("-", "_"): value for name, value in tomllib.loads(read_text(path)).items()}
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"{path} is not valid TOML: {error}.") from None
        known = {str(parameter.name): parameter for parameter in context.command.params}
        context.default_map = {}
        for name, value in entries.items():
            if name not in known:
                raise ValueError(f"{path}: {unknown('option', name, known)}")
            is_repeatable = known[name].multiple or known[name].nargs == -1
            context.default_map[name] = [value] if is_repeatable and not isinstance(value, list) else value


@with_options()
def evaluate(
    data: Annotated[list[str], typer.Argument(help="Data files, or names such as hotpotqa or sciq:train.")],
    out: Annotated[Path, typer.Option(help="The run's folder. The same command resumes it.")],
    options: Options,
    method: Annotated[
        list[str] | None, typer.Option(help="The rows of the table, such as: cot igfd igfd:samples=3")
    ] = None,
    evidence_only: Annotated[bool, typer.Option("--evidence-only", help="Measure evidence, not answers.")] = False,
    size: Annotated[
        list[int] | None, typer.Option(help="Measure the top this many sentences. Repeatable; 5 and 10 if left out.")
    ] = None,
    baseline: Annotated[str | None, typer.Option(help="The row that the others are compared with.")] = None,
    sweep: Annotated[str | None, typer.Option(help="A setting and its values, such as top_percent=3,7,15.")] = None,
    concurrency: Annotated[int, typer.Option(help="Questions at a time.")] = 1,
    config: Annotated[
        Path | None, typer.Option(help="A TOML file of these options.", callback=_read_config, is_eager=True)
    ] = None,
    as_json: AsJson = False,
    half: Half = None,
    subset: Paper = None,
    hops: Hops = None,
    balance_hops: Balance = False,
    limit: Limit = None,
    strip_titles: Annotated[bool, _questions("Remove the documents' titles.", "--strip-titles")] = False,
) -> None:
    """Run methods on a data set, resume the run, and tabulate it."""
    import igfd.eval

    with _shown_progress() as on_progress:
        report = igfd.eval.evaluate(
            data,
            [_choice(text) for text in method or []],
            out=out,
            evidence_only=evidence_only,
            subset=igfd.eval.Subset(half, subset, hops or (), balance_hops, limit, strip_titles),
            sweep=_sweep(sweep) if sweep else None,
            sizes=size or igfd.eval.evaluation.USUAL_SIZES,
            baseline=baseline,
            concurrency=concurrency,
            on_progress=on_progress,
            **options.graph_arguments(),
        )
    if as_json:
        print(json.dumps(asdict(report)))
    else:
        _print_report(report)
    err.print(plain(f"The run is in {out}.", "dim"), soft_wrap=True)
    if any(row.failed == row.n for row in report.rows):
        raise typer.Exit(1)


@with_options(READER_OPTIONS, ("instructions", "samples", "temperature", "seed", "max_tokens"))
def fit(
    method: Annotated[str, typer.Argument(help="cal or causal-prompting.")],
    data: Annotated[str, typer.Argument(help="A data file with answers, or a name such as hotpotqa:train.")],
    out: Annotated[Path, typer.Option(help="The file to write, for --bias-patterns or --demonstrations.")],
    options: Options,
    concurrency: Annotated[int, typer.Option(help="Questions at a time.")] = 8,
    half: Half = None,
    hops: Hops = None,
    limit: Limit = None,
) -> None:
    """Learn from labelled data what cal and causal-prompting put in their prompts."""
    import igfd.eval

    with _shown_progress() as on_progress:
        learnt = igfd.eval.fit(
            method,
            data,
            out=out,
            llm=options.graph_arguments()["llm"],
            preset=options.preset,
            subset=igfd.eval.Subset(half, hops=hops or (), limit=limit),
            concurrency=concurrency,
            on_progress=on_progress,
            **options.settings,
        )
    terminal.out.print(plain(f"Wrote {len(learnt)} {FITTED_SETTINGS[method]} to {out}."), soft_wrap=True)


def score(
    data: Annotated[str, typer.Argument(help="A data file, or a name such as hotpotqa.")],
    predictions: Annotated[Path, typer.Argument(help='Lines of {"id", "answer"}.')],
    as_json: AsJson = False,
    half: Half = None,
    subset: Paper = None,
    hops: Hops = None,
    balance_hops: Balance = False,
    limit: Limit = None,
) -> None:
    """EM and F1 of answers that were made elsewhere."""
    import igfd.eval

    with reported_errors(), shown_warnings():
        scores = igfd.eval.score(data, predictions, igfd.eval.Subset(half, subset, hops or (), balance_hops, limit))
    print(json.dumps(scores) if as_json else f"EM {scores['em']:.2f}  F1 {scores['f1']:.2f}")


def _choice(text: str) -> tuple[str, dict[str, Any]]:
    name, *changes = re.split(r":(?=[\w-]+=)", text)
    return name, {setting: setting_value(setting, value) for setting, value in map(_assignment, changes)}


def _sweep(text: str) -> tuple[str, list[Any]]:
    setting, values = _assignment(text)
    return setting, [setting_value(setting, value.strip()) for value in values.split(",") if value.strip()]


def _assignment(text: str) -> tuple[str, str]:
    setting, _, value = text.partition("=")
    return setting.strip().replace("-", "_"), value


@contextmanager
def _shown_progress() -> Iterator[Callable[["Progress"], None]]:
    logged, failing = time.monotonic(), set()

    def show(progress: "Progress") -> None:
        nonlocal logged
        if progress.error and progress.row not in failing:
            failing.add(progress.row)
            terminal.warn(f"A question failed in {progress.row}: {progress.error:.300}")
        left = f", {timedelta(seconds=round(progress.seconds_left))} left" if progress.seconds_left else ""
        line = plain(f"{progress.row}: {progress.done} of {progress.total}{left}")
        if err.is_terminal and progress.done < progress.total:
            live.update(line, refresh=True)
        elif progress.done == progress.total or time.monotonic() - logged > LOG_SECONDS:
            logged = time.monotonic()
            live.update("", refresh=True)
            err.print(line, soft_wrap=True)

    with Live("Loading", console=err, transient=True, auto_refresh=False, redirect_stdout=False) as live:
        yield show


def _print_report(report: "Report") -> None:
    from igfd.eval.tables import notes, tables

    console = terminal.out
    for table in tables(report):
        grid = Table(box=None, pad_edge=False)
        for index, heading in enumerate(table.header):
            grid.add_column(plain(heading), justify="right" if index else "left")
        for cells in table.cells:
            grid.add_row(*map(plain, cells))
        # A table that is squeezed to the terminal's width loses digits.
        grid.width = console.measure(grid, options=console.options.update_width(UNBOUNDED)).maximum
        console.print(plain(table.title, "bold cyan"), soft_wrap=True)
        console.print(grid, crop=False)
        console.print()
    for note in notes(report):
        console.print(plain(note, "dim"), soft_wrap=True)
