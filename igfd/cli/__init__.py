"""The `igfd` command. Its modules import the graph and the models only once a command runs."""

import typer

from igfd.cli.evaluate import SeveralMethods, evaluate, score
from igfd.cli.questions import ask, evidence

app = typer.Typer(
    help="Answer questions from documents full of distraction, with the sentences that prove it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(ask)
app.command()(evidence)
app.command("eval", cls=SeveralMethods)(evaluate)
app.command()(score)
