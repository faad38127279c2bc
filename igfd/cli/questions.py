"""`igfd ask` and `igfd evidence`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from igfd.cli.options import Options, with_options
from igfd.cli.terminal import print_answer, print_evidence
from igfd.settings import EVIDENCE_SETTINGS

if TYPE_CHECKING:
    from igfd.state import State

Question = Annotated[str, typer.Argument(help="The question, in quotes.")]
Paths = Annotated[
    list[Path], typer.Argument(help="Files (PDF, Office, HTML, email, CSV, text), folders, or - for standard input.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON, and nothing else.")]
Html = Annotated[Path | None, typer.Option(help="Also write a page that shows the evidence in its documents.")]
Brief = Annotated[bool, typer.Option("--brief", help="Print JSON without the documents' text and the chains.")]


@with_options()
def ask(
    question: Question,
    paths: Paths,
    options: Options,
    as_json: AsJson = False,
    brief: Brief = False,
    html: Html = None,
    method: Annotated[str, typer.Option(help="igfd, rag, decot or a baseline such as cot-sc.")] = "igfd",
) -> None:
    """The answer, its votes and its evidence."""
    _show(_run(question, paths, options, html, method=method), as_json, brief, html)


@with_options(settings=EVIDENCE_SETTINGS)
def evidence(
    question: Question, paths: Paths, options: Options, as_json: AsJson = False, brief: Brief = False, html: Html = None
) -> None:
    """The evidence alone."""
    _show(_run(question, paths, options, html, answers=False), as_json, brief, html)


def _run(question: str, paths: list[Path], options: Options, html: Path | None, **kind: Any) -> "State":
    from igfd.cli.inquiry import Inquiry
    from igfd.nodes.inputs import checked_question

    if html:
        _check_output(html, paths)
    checked_question(question)
    inquiry = Inquiry(paths, options, **kind)
    state = inquiry.ask(question)
    inquiry.suggest_a_cache()
    return state


def _check_output(html: Path, paths: list[Path]) -> None:
    """A name that cannot be written shows before the slow part."""
    from igfd.documents.files import is_answer_page

    if html.is_dir() or not html.resolve().parent.is_dir():
        raise ValueError(f"--html needs the name of a file in a folder that exists, not {html}.")
    is_input = html.is_file() and any(html.resolve().is_relative_to(path.resolve()) for path in paths)
    if is_input and not is_answer_page(html):
        raise ValueError(f"--html would overwrite {html}, which is one of the documents. Give another name.")


def _show(state: "State", as_json: bool, brief: bool, html: Path | None) -> None:
    from igfd.adapters.page import page_of
    from igfd.state import result_of

    result = result_of(state)
    try:
        if brief:
            print(json.dumps({key: value for key, value in result.items() if key not in ("sources", "chains")}))
        elif as_json:
            fields = {"id", "page_content", "metadata"}
            print(json.dumps(result | {"sources": [each.model_dump(include=fields) for each in result["sources"]]}))
        else:
            if "status" in result:
                print_answer(result)
            print_evidence(state)
    finally:
        if html:  # The page is written even when a pipe closed early, as `| head` does.
            page_of(state).save(html)
