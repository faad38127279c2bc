"""`igfd ask` and `igfd evidence`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

import igfd
from igfd.cli.options import Options, with_options
from igfd.cli.terminal import err, print_answer, print_evidence

Question = Annotated[str, typer.Argument(help="The question, in quotes.")]
Paths = Annotated[list[Path], typer.Argument(help="Text or Markdown files.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON, and nothing else.")]

ACTIVITIES = {
    "split": "Splitting sentences",
    "decompose_question": "Decomposing",
    "score": "Scoring sentences",
    "causal_prompt": "Preparing the reader",
    "sample": "Drawing chains of thought",
}


@with_options
def ask(question: Question, paths: Paths, options: Options, as_json: AsJson = False) -> None:
    """The answer, its votes and its evidence."""
    _print(_run(igfd.create_graph, question, paths, options), as_json, print_answer, print_evidence)


@with_options
def evidence(question: Question, paths: Paths, options: Options, as_json: AsJson = False) -> None:
    """The evidence alone."""
    _print(_run(igfd.create_evidence_graph, question, paths, options), as_json, print_evidence)


def _run(create: Callable[..., Any], question: str, paths: list[Path], options: Options) -> dict[str, Any]:
    import asyncio

    from igfd.cli.files import read_document
    from igfd.graph.inputs import checked_question

    inputs = {"question": checked_question(question), "documents": [read_document(path) for path in paths]}
    columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        task = progress.add_task("Loading models")
        graph = create(**options.graph_arguments())

        async def follow() -> dict[str, Any]:
            result: dict[str, Any] = {}
            events = graph.astream(inputs, stream_mode=["tasks", "values"], output_keys=graph.output_channels)
            async for mode, event in events:
                if mode == "values":
                    result = event
                elif event["name"] in ACTIVITIES:
                    progress.update(task, description=ACTIVITIES[event["name"]])
            return result

        return asyncio.run(follow())  # where Ctrl-C cancels the steps in every thread


def _print(result: dict[str, Any], as_json: bool, *printers: Callable[[dict[str, Any]], None]) -> None:
    if as_json:
        fields = {"id", "page_content", "metadata"}
        print(json.dumps(result | {"sources": [source.model_dump(include=fields) for source in result["sources"]]}))
        return
    for printer in printers:
        printer(result)
