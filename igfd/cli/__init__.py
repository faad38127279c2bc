"""The `igfd` command. Its modules import the graph and the models only once a command runs."""

import os

import typer

from igfd.cli.chat import chat
from igfd.cli.evaluate import SeveralMethods, evaluate, fit, score
from igfd.cli.questions import ask, evidence

INTERRUPTED = 130

app = typer.Typer(
    help="Answer questions from documents full of distraction, with the sentences that prove it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(ask)
app.command()(chat)
app.command()(evidence)
app.command("eval", cls=SeveralMethods)(evaluate)
app.command()(fit)
app.command()(score)


def main() -> None:
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")  # Its notes on loading are no concern of our users.
    try:
        app()
    except SystemExit as leaving:
        if leaving.code == INTERRUPTED:
            os._exit(INTERRUPTED)  # or Python would wait for the threads that are still in a request
        raise
