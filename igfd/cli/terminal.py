"""Writes to the terminal. Text from a document or a model is never markup or an escape sequence."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from igfd.adapters.display import place_of, printable
from igfd.records import NO_ANSWER, Vote, total_usage

out = Console(highlight=False)
err = Console(stderr=True, highlight=False)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def warn(message: str) -> None:
    err.print(plain(message, "yellow"), soft_wrap=True)


@contextmanager
def shown_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: warn(str(message))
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
    if len(result["chains"]) > 1 and result["votes"]:
        votes = (f"{vote['answer'] or 'not in the documents'} ({tally(vote)})" for vote in result["votes"])
        out.print(Text("Votes: ", "bold") + plain(", ".join(votes)))
    for entity in result.get("entities", []):
        out.print(Text("Replaced: ", "bold") + plain(f"{entity['entity']} by {', '.join(entity['replacements'])}"))
    for chain in (chain for chain in result["chains"] if "ace" in chain):
        out.print(Text(f"ACE {chain['ace']:+.3f}: ", "bold") + plain(chain["answer"] or "not in the documents"))
    if failed := total_usage(*result["usage"]["steps"].values()).get("failed"):
        out.print(Text(f"Samples lost to an error: {failed}", "yellow"))
    out.print()


def print_evidence(result: Mapping[str, Any]) -> None:
    if not result["evidence"]:
        if not result["usage"]["sentences"]["total"]:  # otherwise it is a baseline, which selects nothing
            out.print("The documents hold no text.")
        return
    if len(result["sub_questions"]) > 1:
        out.print(Text("Sub-questions: ", "bold") + plain(" | ".join(result["sub_questions"])), end="\n\n")
    table = Table(box=None, pad_edge=False)
    table.add_column("#", justify="right", style="dim")
    table.add_column("Bits", justify="right")
    table.add_column("Evidence", overflow="fold")
    for number, item in enumerate(result["evidence"], start=1):
        place = plain(f" {place_of(item, result['sources'])}", "dim cyan")
        table.add_row(str(number), f"{item['gain']:.1f}", plain(" ".join(item["text"].split())) + place)
    out.print(table)
    counts = result["usage"]["sentences"]
    shown = f", {counts['shown']} shown to the reader" if counts["shown"] else ""
    out.print(Text(f"\nSentences: {counts['total']} in all, {counts['scored']} scored{shown}.", "dim"))
