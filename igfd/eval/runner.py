"""Runs the questions that a folder still lacks, several at a time."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event
from typing import Self

from langchain_core.runnables.config import ContextThreadPoolExecutor

from igfd.eval.examples import DataSet, Example
from igfd.eval.methods import Method
from igfd.eval.run_folder import Line, RunFolder
from igfd.eval.systems import System
from igfd.models.cancellation import cancelled


@dataclass(frozen=True)
class Job:
    """What is left of one row of the table."""

    data: DataSet
    method: Method
    examples: Sequence[Example]

    @classmethod
    def left(cls, folder: RunFolder, data: DataSet, method: Method) -> Self:
        done = folder.succeeded(data.name, method.label)
        return cls(data, method, [example for example in data.examples if example.id not in done])


@dataclass(frozen=True)
class Progress:
    """Where one row stands. Methods differ too much in cost for one row's pace to foretell another's."""

    row: str
    done: int
    total: int
    seconds_left: float | None
    error: str | None = None  # of the question that has just finished


def run_jobs(
    jobs: Sequence[Job],
    systems: Mapping[Method, System],
    folder: RunFolder,
    concurrency: int,
    redacted: Callable[[str], str],
    on_progress: Callable[[Progress], None],
) -> None:
    def run(job: Job, example: Example, stopping: Event) -> Line:
        cancelled.set(stopping)
        line: Line = {"id": example.id, "question": example.question, "gold": example.answers}
        started = time.perf_counter()
        try:
            line |= systems[job.method].run(example)
        except Exception as error:
            if stopping.is_set():
                raise
            line |= {"answer": None, "status": "failed", "error": redacted(f"{type(error).__name__}: {error}")}
        line |= {"seconds": time.perf_counter() - started, "concurrency": min(concurrency, len(job.examples))}
        folder.append(job.data.name, job.method.label, line)  # before this thread takes another question
        return line

    with _threads(concurrency) as (pool, stopping):
        for number, job in enumerate(jobs, start=1):
            folder.reopen(job.data.name, job.method.label)
            row, total = f"{job.method.label} on {job.data.name} (row {number} of {len(jobs)})", len(job.data.examples)
            on_progress(Progress(row, total - len(job.examples), total, None))
            started = time.perf_counter()
            futures = [pool.submit(run, job, example, stopping) for example in job.examples]
            for count, future in enumerate(as_completed(futures), start=1):
                left, pace = len(futures) - count, (time.perf_counter() - started) / count
                on_progress(Progress(row, total - left, total, left * pace, future.result().get("error")))


@contextmanager
def _threads(count: int) -> Iterator[tuple[ContextThreadPoolExecutor, Event]]:
    pool, stopping = ContextThreadPoolExecutor(count), Event()
    try:
        yield pool, stopping
    finally:
        stopping.set()  # after Ctrl-C, a local model stops at its next forward pass
        pool.shutdown(cancel_futures=True)
