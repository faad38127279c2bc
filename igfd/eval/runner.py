"""Runs the questions that a folder still lacks, several at a time."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from typing import Any, Self

from igfd.cancellation import stop_if_cancelled, stoppable_threads
from igfd.eval.examples import DataSet, Example
from igfd.eval.methods import Method
from igfd.eval.run_folder import Line, RunFolder
from igfd.eval.systems import System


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
    def run(job: Job, example: Example) -> Line:
        line: Line = {"id": example.id, "question": example.question, "gold": example.answers}
        started = time.perf_counter()
        try:
            line |= systems[job.method].run(example)
        except Exception as error:
            stop_if_cancelled()
            line |= {"answer": None, "status": "failed", "error": redacted(f"{type(error).__name__}: {error}")}
        line |= {"seconds": time.perf_counter() - started, "concurrency": min(concurrency, len(job.examples))}
        folder.append(job.data.name, job.method.label, line)  # before this thread takes another question
        return line

    with stoppable_threads(concurrency, joined=True) as pool:
        for number, job in enumerate(jobs, start=1):
            folder.reopen(job.data.name, job.method.label)
            row, total = f"{job.method.label} on {job.data.name} (row {number} of {len(jobs)})", len(job.data.examples)
            on_progress(Progress(row, total - len(job.examples), total, None))
            futures = [pool.submit(run, job, example) for example in job.examples]
            for done, (future, seconds_left) in enumerate(paced(futures), start=total - len(futures) + 1):
                on_progress(Progress(row, done, total, seconds_left, future.result().get("error")))


def paced(futures: Sequence[Future[Any]]) -> Iterator[tuple[Future[Any], float]]:
    """Each as it finishes, with the seconds that the rest should take."""
    started = time.perf_counter()
    for count, future in enumerate(as_completed(futures), start=1):
        yield future, (len(futures) - count) * (time.perf_counter() - started) / count
