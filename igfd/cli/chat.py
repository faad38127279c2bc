"""`igfd chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from igfd.cli import terminal
from igfd.cli.options import Options, with_options
from igfd.cli.questions import Paths
from igfd.cli.terminal import err, plain, print_answer, print_evidence, reported_errors

if TYPE_CHECKING:
    from igfd.cli.inquiry import Inquiry

History = list[tuple[str, str]]


@with_options()
def chat(paths: Paths, options: Options) -> None:
    """Load the documents once, then answer questions and follow-ups."""
    from igfd.cli.inquiry import Inquiry

    if Path("-") in paths:
        raise ValueError("igfd chat reads your questions from standard input, so it cannot read a document there.")
    inquiry, history = Inquiry(paths, options, loads_all=True), History()
    err.print(plain("Ask a question. Ctrl-C stops an answer, and exit or Ctrl-D leaves.", "dim"))
    for question in _questions():
        # A failed or stopped answer must not cost the loaded models and the conversation.
        with suppress(typer.Exit, KeyboardInterrupt), reported_errors():
            history += _answer(inquiry, question, history)
        terminal.out.print()


def _questions() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  It gives `input` line editing, where the system has it.
    with suppress(EOFError):
        while (line := input("> " if sys.stdin.isatty() else "").strip()).lower() not in ("exit", "quit"):
            if line:
                yield line


def _answer(inquiry: "Inquiry", question: str, history: History) -> History:
    pieces: list[str] = []

    def write(piece: str) -> None:
        pieces.append(piece)
        terminal.out.print(plain(piece, "green"), end="", soft_wrap=True)

    state = inquiry.ask(question, history, write)
    if state["form"] == "small_talk":
        terminal.out.print("Ask me anything about the documents.")
        return []
    if pieces:
        terminal.out.print("\n")
    if not (pieces and state["answer"]):
        print_answer(state)
    print_evidence(state, only_cited=True)
    return [("user", state["asked"]), ("assistant", state["answer"] or "Not found.")]
