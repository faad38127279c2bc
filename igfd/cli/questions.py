"""`igfd ask` and `igfd evidence`."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn, track

import igfd
from igfd.cli.options import Options, with_options
from igfd.cli.terminal import err, print_answer, print_evidence
from igfd.settings import EVIDENCE_SETTINGS

Question = Annotated[str, typer.Argument(help="The question, in quotes.")]
Paths = Annotated[
    list[Path], typer.Argument(help="Files (PDF, Office, HTML, email, CSV, text), folders, or - for standard input.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON, and nothing else.")]
Html = Annotated[Path | None, typer.Option(help="Also write a page that shows the evidence in its documents.")]

ACTIVITIES = {
    "split": "Splitting sentences",
    "decompose_question": "Decomposing",
    "score": "Scoring sentences",
    "next_hop": "Finding the next hop",
    "causal_prompt": "Preparing the reader",
    "sample": "Drawing chains of thought",
}


@with_options()
def ask(
    question: Question,
    paths: Paths,
    options: Options,
    as_json: AsJson = False,
    html: Html = None,
    method: Annotated[str, typer.Option(help="igfd, decot or a baseline such as cot-sc.")] = "igfd",
) -> None:
    """The answer, its votes and its evidence."""
    create = partial(igfd.create_graph, method=method)
    _show(_run(create, question, paths, options, html), as_json, html, print_answer, print_evidence)


@with_options(settings=EVIDENCE_SETTINGS)
def evidence(question: Question, paths: Paths, options: Options, as_json: AsJson = False, html: Html = None) -> None:
    """The evidence alone."""
    _show(_run(igfd.create_evidence_graph, question, paths, options, html), as_json, html, print_evidence)


def _run(
    create: Callable[..., Any], question: str, paths: list[Path], options: Options, html: Path | None
) -> dict[str, Any]:
    import asyncio

    from igfd.documents.files import read_documents
    from igfd.graph.compiled import with_workings
    from igfd.nodes.inputs import checked_documents, checked_question

    if html:
        _check_output(html, paths)
    bar = partial(track, description="Reading files", console=err, transient=True, disable=not err.is_terminal)
    inputs = {
        "question": checked_question(question),
        "documents": checked_documents(read_documents(paths, track=bar)),
    }
    columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        task = progress.add_task("Loading models")
        graph = create(**options.graph_arguments())

        async def follow() -> dict[str, Any]:
            result: dict[str, Any] = {}
            events = graph.astream(inputs, stream_mode=["tasks", "values"])
            async for mode, event in events:
                if mode == "values":
                    result = event
                elif event["name"] in ACTIVITIES:
                    progress.update(task, description=ACTIVITIES[event["name"]])
            return {key: result[key] for key in with_workings(graph).output_channels if key in result}

        return asyncio.run(follow())  # where Ctrl-C cancels the steps in every thread


def _check_output(html: Path, paths: list[Path]) -> None:
    """A name that cannot be written shows before the slow part."""
    from igfd.documents.files import is_answer_page

    if html.is_dir() or not html.resolve().parent.is_dir():
        raise ValueError(f"--html needs the name of a file in a folder that exists, not {html}.")
    is_input = html.is_file() and any(html.resolve().is_relative_to(path.resolve()) for path in paths)
    if is_input and not is_answer_page(html):
        raise ValueError(f"--html would overwrite {html}, which is one of the documents. Give another name.")


def _show(state: dict[str, Any], as_json: bool, html: Path | None, *printers: Callable[[dict[str, Any]], None]) -> None:
    from igfd.adapters.page import page_of
    from igfd.state import result_of

    result = result_of(state)
    try:
        if as_json:
            fields = {"id", "page_content", "metadata"}
            print(json.dumps(result | {"sources": [each.model_dump(include=fields) for each in result["sources"]]}))
        else:
            for printer in printers:
                printer(result)
    finally:
        if html:  # even when a pipe closed early, as `| head` does
            page_of(state).save(html)
