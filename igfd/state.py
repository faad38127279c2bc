"""What goes into a graph, what comes out, and what the steps pass between them."""

from collections.abc import Mapping
from functools import lru_cache
from operator import add
from typing import Annotated, Any, NotRequired, cast

from langchain_core.documents import Document
from langgraph.channels import EphemeralValue
from langgraph.types import Overwrite
from typing_extensions import TypedDict

from igfd.checkpoints import CompressedDocuments, decompressed
from igfd.documents.packing import unpacked
from igfd.prompts.forms import Form, evident_form
from igfd.prompts.reading import Reading
from igfd.records import Chain, Evidence, Scored, Sentence, Status, StepUsage, Usage, Vote, total_usage
from igfd.settings import Settings

Update = dict[str, Any]


def add_usage(old: Usage, new: Usage) -> Usage:
    steps = dict(old.get("steps", {}))
    for name, usage in new.get("steps", {}).items():
        steps[name] = total_usage(steps.get(name, {}), usage)
    return Usage(steps=steps, sentences=old.get("sentences", {}) | new.get("sentences", {}))


class Input(TypedDict):
    # Ephemeral, or a reused thread would fill in what a call leaves out from the call before.
    question: Annotated[str, EphemeralValue]
    documents: NotRequired[Annotated[list[Document | str], EphemeralValue]]
    chat_history: NotRequired[Annotated[list[Any], EphemeralValue]]  # messages, in any form that LangChain takes
    settings: NotRequired[Annotated[dict[str, Any], EphemeralValue]]  # for this call only


class EvidenceResult(TypedDict):
    sub_questions: list[str]
    evidence: list[Evidence]
    sources: Annotated[list[Document], CompressedDocuments]
    usage: Annotated[Usage, add_usage]


class Result(EvidenceResult):
    answer: str | None
    status: Status
    citations: list[int]  # the indices into the evidence that the answer rests on
    votes: list[Vote]
    chains: Annotated[list[Chain], add]


class Workings(TypedDict):
    """How a result came about. The adapters, the page and evaluations ask for it beside the result."""

    asked: str  # the question as it stands alone
    run_settings: dict[str, Any]
    sentences: list[Sentence]  # In a graph with a checkpointer they are packed between the steps.
    scores: list[list[Scored]]  # for each sub-question
    ranking: list[int]  # the scored sentences, best first
    selected: int  # how many of those became evidence
    shown: list[int]  # the sentences that the reader is given
    form: Form
    reading: Reading


class State(Input, Result, Workings):
    overridden: dict[str, Any]  # the graph's own value of each setting that the call changed
    history: list[tuple[str, str]]  # each recent message's role and text, until the question is rewritten
    retrieval_ranks: list[int | None]  # each source's place in a retriever's results, if it has one
    plan: list[str]  # the question's steps, in which #1 is the first one's answer
    hop_answers: dict[str, str]  # by sub-question
    hop: int
    atoms: list[list[str]]  # for each sentence, if they were decomposed
    ballots: Annotated[list[str | None], add]
    drawn: int  # samples asked for, failed ones too


def new_run(question: str, settings: Settings, sources: list[Document], sentences: list[Sentence]) -> Update:
    """Sets every key, so that nothing of a thread's last run is left."""
    lists = ("history", "plan", "atoms", "scores", "ranking", "shown", "evidence", "citations", "votes")
    return {name: [] for name in lists} | {
        "asked": question,
        "sources": sources,
        "sentences": sentences,
        "retrieval_ranks": [rank if settings.ranked_documents else None for rank in range(len(sources))],
        "run_settings": settings.model_dump(),
        "sub_questions": [question],
        "overridden": {},
        "hop_answers": {},
        "hop": 1,
        "selected": 0,
        "form": "phrase",
        "reading": None,
        "chains": Overwrite([]),
        "ballots": Overwrite([]),
        "drawn": 0,
        "answer": None,
        "status": "not_found",
        "usage": Overwrite({"steps": {}, "sentences": {"total": len(sentences), "scored": 0, "shown": 0}}),
    }


def restored(state: Mapping[str, Any]) -> State:
    """The state as the nodes take it, in whatever form a checkpoint held it."""
    if "documents" in state:
        state = {**state, "documents": decompressed(state["documents"])}
    if isinstance(sentences := state.get("sentences"), str):
        state = {**state, "sentences": _unpacked(sentences, tuple(each.page_content for each in state["sources"]))}
    return _upgraded(cast(State, state))


_unpacked = lru_cache(2)(unpacked)


def _upgraded(state: State) -> State:
    """Fills in what a checkpoint of 0.1.0 lacks. Its paragraphs serve as passages."""
    if "run_settings" not in state or "passages" in state["run_settings"]:
        return state
    added: Any = {"lead": "", "opens_line": False, "copy_of": None}
    sentences = [added | {"paragraph": sentence["passage"]} | sentence for sentence in state["sentences"]]
    settings = {"passages": state["run_settings"]["template"] != "paper"} | state["run_settings"]
    filled: Any = {"history": [], "shown": [], "retrieval_ranks": [None] * len(state["sources"])}
    style = settings["answer_style"]
    is_long = style == "long" or (style == "auto" and evident_form(state["asked"]) in ("prose", "overview"))
    filled["form"] = "prose" if is_long else "phrase"
    return cast(State, filled | state | {"sentences": sentences, "run_settings": settings})


def spent(step: str, usage: StepUsage) -> Update:
    return {"usage": {"steps": {step: usage}}}


def settings_of(state: State) -> Settings:
    return Settings(**state["run_settings"])


def checks_answers(state: State) -> bool:
    """The checks are IGFD's own, and no part of a baseline."""
    return settings_of(state).check_answers and state["reading"]["layout"] in ("passages", "causal")


def result_of(state: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in state.items() if key not in Workings.__annotations__}
