"""The documents and the graph of one command, with its progress on the terminal."""

import asyncio
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from langchain_core.documents import Document
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from igfd.cli.options import Options
from igfd.cli.terminal import err, plain, warn
from igfd.documents.files import read_documents
from igfd.documents.notices import collected_notices
from igfd.graph.compiled import with_workings
from igfd.graph.factory import build_graph, models_for, roles_of, settings_of_method
from igfd.nodes.inputs import checked_documents
from igfd.state import State, restored

ACTIVITIES = {
    "split": "Splitting sentences",
    "classify": "Reading the question",
    "decompose_question": "Decomposing",
    "score": "Finding the evidence",
    "next_hop": "Finding the next hop",
    "causal_prompt": "Preparing the reader",
    "sample": "Answering",
}
QUICK_READING_SECONDS = 1  # A wrong path shows within this time, before any model is downloaded.
SLOW_SECONDS = 10
LARGE_CHARACTERS = 200_000


class Inquiry:
    def __init__(
        self, paths: list[Path], options: Options, method: str = "igfd", answers: bool = True, loads_all: bool = False
    ) -> None:
        """Files that take a while are converted while the models load."""
        self._began, self._has_cache = time.monotonic(), bool(options.cache or os.environ.get("IGFD_CACHE"))
        choices = options.models()
        models = models_for(options.preset, choices.pop("llm"), choices.pop("scorer"), **choices)
        settings = settings_of_method(method, options.preset, options.settings)
        with _progress() as progress:
            reading = _in_background(lambda: _read(paths, options.cache, progress))
            if is_read := bool(wait([reading], QUICK_READING_SECONDS).done):
                reading.result()
            progress.add_task("Loading models")
            self._graph = build_graph(method, models, settings, answers=answers)
            if loads_all or not is_read:
                models.identities(roles_of(method, models, settings, answers))
            self.documents = reading.result()

    def ask(self, question: str, history: Any = None, write: Callable[[str], object] | None = None) -> State:
        """`write` is given the pieces of a long answer as they come."""
        inputs: Any = {"question": question, "documents": self.documents, "chat_history": history}

        async def follow(progress: Progress) -> State:
            task, state = progress.add_task("Loading models"), {}
            modes: Any = ["tasks", "values", *["messages"] * bool(write)]
            events: Any = self._graph.astream(inputs, stream_mode=modes)
            async for mode, event in events:
                if mode == "values":
                    state = event
                elif mode == "messages" and write:
                    progress.stop()
                    write(event[0].content)
                elif event["name"] in ACTIVITIES:
                    progress.update(task, description=ACTIVITIES[event["name"]])
            return restored({key: state[key] for key in with_workings(self._graph).output_channels if key in state})

        with _progress() as progress:
            return asyncio.run(follow(progress))  # Here Ctrl-C cancels the steps in every thread.

    def suggest_a_cache(self) -> None:
        is_large = sum(len(document.page_content) for document in self.documents) > LARGE_CHARACTERS
        if is_large and not self._has_cache and time.monotonic() - self._began > SLOW_SECONDS:
            advice = "With --cache FOLDER or IGFD_CACHE, the next command would not convert and index these again."
            err.print(plain(advice, "dim"), soft_wrap=True)


def _read(paths: list[Path], cache: str | None, progress: Progress) -> list[Document]:
    def track(files: list[Path]) -> Iterator[Path]:
        task = progress.add_task("")
        for number, file in enumerate(files, start=1):
            progress.update(task, description=f"Reading file {number} of {len(files)}")
            yield file
        progress.remove_task(task)

    with collected_notices() as notices:
        try:
            return checked_documents(read_documents(paths, cache=cache, track=track))
        finally:
            for notice in notices:
                warn(notice)


def _in_background(work: Callable[[], list[Document]]) -> Future[list[Document]]:
    """An executor's thread would keep the process alive after an error elsewhere."""
    future = Future[list[Document]]()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


@contextmanager
def _progress() -> Iterator[Progress]:
    columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False) as shown:
        yield shown
