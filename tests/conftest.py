import pytest
from parts import SMALL

from igfd import LocalChatModel
from igfd.prompts import long_answers, reading
from igfd.scorers import HFScorer


@pytest.fixture(autouse=True)
def _no_cache_of_the_user(monkeypatch):
    monkeypatch.delenv("IGFD_CACHE", raising=False)


@pytest.fixture(autouse=True)
def _examples_for_a_tiny_reader(request, monkeypatch):
    """A reader of 135M parameters copies "not found" from the rules and examples that teach a real one to refuse."""
    if {"chat", "exact_chat", "real_server"} & set(request.fixturenames):
        monkeypatch.setattr(reading, "DOCUMENT_EXAMPLES", reading.EXAMPLES)
        monkeypatch.setitem(reading.SOURCES, "passages", reading.FROM_MAIN)
        monkeypatch.setattr(long_answers, "EXAMPLES", long_answers.EXAMPLES[-1:])


@pytest.fixture(scope="session")
def scorer():
    return HFScorer(SMALL, device="cpu", dtype="float32")


@pytest.fixture(scope="session")
def tokenizer(scorer):
    return scorer.weights.tokenizer


@pytest.fixture(scope="session")
def exact_chat(scorer):
    """For replies that must be the same on any processor."""
    return LocalChatModel(scorer.weights)


@pytest.fixture(scope="session")
def chat():
    """In the hardware's own precision, as users get it."""
    return LocalChatModel(SMALL)
