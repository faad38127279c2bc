import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest
from parts import wait_until

from igfd.cancellation import stopped_by
from igfd.models.engine.batching import Batcher


def queued(calls, work):
    """The futures of calls that all arrive while the model is busy."""
    merger, started, release = Batcher(), threading.Event(), threading.Event()
    with ThreadPoolExecutor(len(calls) + 1) as pool:
        pool.submit(merger.run, "first", [0], lambda _: [started.set(), release.wait()])
        started.wait()
        futures = [pool.submit(merger.run, kind, items, work) for kind, items in calls]
        wait_until(lambda: len(merger._waiting) == len(calls))
        release.set()
    return futures


def test_calls_of_a_kind_share_a_batch_and_get_their_own_outputs():
    batches = []

    def doubled(items):
        batches.append(sorted(items))
        return [2 * item for item in items]

    futures = queued([("a", [1, 2]), ("b", [3]), ("a", [4])], doubled)
    assert [future.result() for future in futures] == [[2, 4], [6], [8]]
    assert sorted(batches) == [[1, 2, 4], [3]]


def test_a_faulty_call_fails_alone():
    good, bad, other = queued([("a", [1]), ("a", [0]), ("a", [2])], lambda items: [4 // item for item in items])
    assert (good.result(), other.result()) == ([4], [2])
    assert isinstance(bad.exception(), ZeroDivisionError)


def test_a_cancelled_call_does_not_wait_for_the_model():
    merger = Batcher()

    def give_up():
        with stopped_by(gone := threading.Event()):
            gone.set()
            return merger.run("a", [1], list)

    def busy(items):
        with ThreadPoolExecutor() as pool, pytest.raises(CancelledError):
            pool.submit(give_up).result()
        return items

    assert merger.run("a", [0], busy) == [0]
    assert merger._waiting == []
