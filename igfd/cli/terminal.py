"""Writes to the terminal. Text from a document or a model is never markup or an escape sequence."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from igfd.adapters.display import ShownEvidence, cited_first, printable
from igfd.records import NO_ANSWER, Vote, total_usage

out = Console(highlight=False)
err = Console(stderr=True, highlight=False)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def warn(message: str) -> None:
    err.print(plain(message, "yellow"), soft_wrap=True)


@contextmanager
def shown_warnings() -> Iterator[None]:
    def show(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        # igfd's own are all of this class. A library's notes on its deprecations are nothing that a user can act on.
        if category is UserWarning or os.environ.get("IGFD_DEBUG"):
            warn(str(message))

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield


@contextmanager
def reported_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if os.environ.get("IGFD_DEBUG") or isinstance(error, typer.Exit):
            raise
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}."
        elif type(error) in (ValueError, TypeError, OSError, ImportError):
            message = str(error)
        else:
            message = f"{type(error).__name__}: {error} (Set IGFD_DEBUG=1 for the traceback.)"
        err.print(Text("Error: ", "bold red") + plain(message), soft_wrap=True)
        raise typer.Exit(1) from error


def tally(vote: Vote) -> str:
    return f"{vote['count']}, weight {vote['weight']:.3f}" if "weight" in vote else str(vote["count"])


def print_answer(result: Mapping[str, Any]) -> None:
    if result["answer"] is None:
        out.print(Text(NO_ANSWER[result["status"]], "bold yellow"))
    else:
        out.print(Text("Answer: ", "bold") + plain(result["answer"], "bold green"))
    if sum(vote["count"] for vote in result["votes"]) > 1:
        votes = (f"{vote['answer'] or 'not in the documents'} ({tally(vote)})" for vote in result["votes"])
        out.print(Text("Votes: ", "bold") + plain(", ".join(votes)))
    for entity in result.get("entities", []):
        out.print(Text("Replaced: ", "bold") + plain(f"{entity['entity']} by {', '.join(entity['replacements'])}"))
    for chain in (chain for chain in result["chains"] if "ace" in chain):
        out.print(Text(f"ACE {chain['ace']:+.3f}: ", "bold") + plain(chain["answer"] or "not in the documents"))
    if failed := total_usage(*result["usage"]["steps"].values()).get("failed"):
        out.print(Text(f"Samples or checks lost to an error: {failed}", "yellow"))
    out.print()


def print_evidence(state: Mapping[str, Any], only_cited: bool = False) -> None:
    """The cited sentences come first, and keep the numbers that the answer cites them by."""
    if not state["evidence"]:
        if not state["usage"]["sentences"]["total"]:  # Otherwise it is a baseline, which selects nothing.
            out.print("The documents hold no text.")
        return
    if len(state["sub_questions"]) > 1:
        out.print(Text("Sub-questions: ", "bold") + plain(" | ".join(state["sub_questions"])), end="\n\n")
    cited, others = cited_first(state)
    if cited:
        _print_rows("Cited", cited)
    if only_cited:
        return
    if others:
        out.print(end="\n" * bool(cited))
        _print_rows("Other evidence" if cited else "Evidence", others)
    counts = state["usage"]["sentences"]
    shown = f", {counts['shown']} shown to the reader" if counts["shown"] else ""
    out.print(Text(f"\nSentences: {counts['total']} in all, {counts['scored']} scored{shown}.", "dim"))


def _print_rows(heading: str, rows: Sequence[ShownEvidence]) -> None:
    table = Table(box=None, pad_edge=False)
    table.add_column("#", justify="right", style="dim")
    table.add_column("Bits", justify="right")
    table.add_column(heading, overflow="fold")
    for row in rows:
        above = plain(row.context and f"{row.context}\n", "dim")
        text = above + plain(" ".join(row.text.split())) + plain(f" {row.place}", "dim cyan")
        table.add_row(str(row.number), f"{row.gain:.1f}", text)
    out.print(table)
