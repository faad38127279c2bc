"""What goes into a graph, what comes out, and what the steps pass between them."""

from operator import add
from typing import Annotated, Any, NotRequired

from langchain_core.documents import Document
from langgraph.channels import EphemeralValue
from typing_extensions import TypedDict

from igfd.prompts.reading import Reading
from igfd.records import Chain, Evidence, Scored, Sentence, Status, Usage, Vote, total_usage


def add_usage(old: Usage, new: Usage) -> Usage:
    steps = dict(old.get("steps", {}))
    for name, usage in new.get("steps", {}).items():
        steps[name] = total_usage(steps.get(name, {}), usage)
    return Usage(steps=steps, sentences=old.get("sentences", {}) | new.get("sentences", {}))


class Input(TypedDict):
    # Ephemeral, or a reused thread would fill in what a call leaves out from the call before.
    question: Annotated[str, EphemeralValue]
    documents: NotRequired[Annotated[list[Document | str], EphemeralValue]]
    settings: NotRequired[Annotated[dict[str, Any], EphemeralValue]]  # for this call only


class EvidenceResult(TypedDict):
    sub_questions: list[str]
    evidence: list[Evidence]
    sources: list[Document]
    usage: Annotated[Usage, add_usage]


class Result(EvidenceResult):
    answer: str | None
    status: Status
    votes: list[Vote]
    chains: Annotated[list[Chain], add]


class State(Input, Result):
    asked: str  # the question, kept for the run
    run_settings: dict[str, Any]
    sentences: list[Sentence]
    atoms: list[list[str]]  # for each sentence, if they were decomposed
    scores: list[list[Scored]]  # for each sub-question
    ranking: list[int]  # the scored sentences, best first
    reading: Reading
    ballots: Annotated[list[str | None], add]
    drawn: int  # samples asked for, failed ones too
