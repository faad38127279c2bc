"""The record of each data set, in its official and its Hugging Face form."""

import json
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from igfd.eval.examples import Example, Passage
from igfd.eval.gold import answering_fact, numbered_fact, quoted_fact

Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]
Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _as_list(value: Any) -> Any:
    return value if value is None or isinstance(value, list) else [value]


def _as_pairs(value: Any) -> Any:
    """The hub's copies hold a list of pairs as two columns, as a list of objects, or as JSON text."""

    def halves(item: Mapping[str, Any]) -> list[Any]:
        return [item[name] for name in ("title", "sentences", "content", "sent_id") if name in item]

    if isinstance(value, str):
        value = json.loads(value)
    if isinstance(value, Mapping) and all(isinstance(column, list) for column in value.values()):
        return list(zip(*halves(value), strict=True))
    if isinstance(value, list):
        return [halves(item) if isinstance(item, Mapping) else item for item in value]
    return value


class Fields(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class Format(Fields):
    id: Filled = Field(validation_alias=AliasChoices("id", "_id", "position"))
    question: Filled = Field(validation_alias=AliasChoices("question", "query"))

    @abstractmethod
    def example(self) -> Example: ...


class HotpotQA(Format):
    answer: str
    context: Annotated[list[tuple[str, list[Trimmed]]], BeforeValidator(_as_pairs)]
    supporting_facts: Annotated[list[tuple[str, int]], BeforeValidator(_as_pairs)]

    def example(self) -> Example:
        passages = [Passage(title, " ".join(sentences)) for title, sentences in self.context]
        facts = [numbered_fact(self.context, *fact) for fact in dict.fromkeys(self.supporting_facts)]
        return Example(self.id, self.question, passages, [self.answer], facts)


class Paragraph(Fields):
    idx: int
    title: str
    paragraph_text: str


class Hop(Fields):
    answer: str
    paragraph_support_idx: int | None


class MuSiQue(Format):
    answer: str
    answer_aliases: list[str] = []
    answerable: bool = True
    paragraphs: list[Paragraph]
    question_decomposition: list[Hop]

    def example(self) -> Example:
        passages = [Passage(paragraph.title, paragraph.paragraph_text) for paragraph in self.paragraphs]
        places: dict[int | None, int] = {paragraph.idx: place for place, paragraph in enumerate(self.paragraphs)}
        hops = self.question_decomposition if self.answerable else []
        if any(hop.paragraph_support_idx not in places for hop in hops):
            raise ValueError("a hop's paragraph_support_idx is not the idx of any paragraph.")
        facts = [answering_fact(passages, places[hop.paragraph_support_idx], hop.answer) for hop in hops]
        answers = [self.answer, *self.answer_aliases]
        return Example(
            self.id, self.question, passages, answers, facts, self.answerable, len(self.question_decomposition)
        )


class WikiHop(Format):
    answer: str
    supports: list[str]

    def example(self) -> Example:
        return Example(self.id, self.question, [Passage("", text) for text in self.supports], [self.answer])


class SciQ(Format):
    correct_answer: str
    support: str = ""

    def example(self) -> Example:
        return Example(self.id, self.question, [Passage("", self.support)], [self.correct_answer])


class FaithEval(Format):
    answer: str
    context: str
    choices: Annotated[list[str], BeforeValidator(lambda c: c.get("text") if isinstance(c, Mapping) else c)]

    def example(self) -> Example:
        # Many of its questions, such as "Which of these is a metal?", mean nothing without their choices.
        question = f"{self.question} Choices: {' | '.join(self.choices)}"
        return Example(self.id, question, [Passage("", self.context)], [self.answer])


class OwnDocument(Fields):
    title: str | None = None
    text: str


class Own(Format):
    answer: Annotated[list[Filled] | None, BeforeValidator(_as_list)] = []
    answerable: bool = True
    documents: Annotated[
        list[Annotated[OwnDocument, BeforeValidator(lambda d: d if isinstance(d, Mapping) else {"text": d})]],
        BeforeValidator(_as_list),
    ] = Field(validation_alias=AliasChoices("documents", "context"))
    evidence: Annotated[list[Filled] | None, BeforeValidator(_as_list)] = None
    hops: int | None = None

    def example(self) -> Example:
        is_answerable = self.answerable and self.answer is not None
        if is_answerable and not (self.answer or self.evidence):
            raise ValueError("answer is missing. If the documents give none, set answerable to false.")
        passages = [Passage(document.title or "", document.text) for document in self.documents]
        facts = [quoted_fact(passages, quote) for quote in dict.fromkeys(self.evidence or [])]
        return Example(self.id, self.question, passages, self.answer or [], facts, is_answerable, self.hops)


# Each with the fields that give it away, in the order in which they are tried.
FORMATS: dict[str, tuple[type[Format], set[str]]] = {
    "own": (Own, {"documents"}),
    "2wiki": (HotpotQA, {"evidences"}),
    "hotpotqa": (HotpotQA, {"supporting_facts", "level"}),
    "musique": (MuSiQue, {"paragraphs", "question_decomposition"}),
    "wikihop": (WikiHop, {"supports"}),
    "sciq": (SciQ, {"correct_answer", "support"}),
    "faitheval": (FaithEval, {"answerKey"}),
}


def format_of(record: Mapping[str, Any]) -> str:
    return next((name for name, (_, marks) in FORMATS.items() if marks & record.keys()), "own")


def example_of(format: str, record: Mapping[str, Any], position: int, place: str) -> Example:
    try:
        return FORMATS[format][0].model_validate({**record, "position": position}).example()
    except ValueError as error:
        raise ValueError(f"{place}: {explained(error)}") from None


def explained(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    problem = error.errors()[0]
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"]).lstrip(".")
    if problem["type"] == "missing":
        return f"{field} is missing."
    if problem["type"] == "string_too_short":
        return f"{field} is empty."
    return f"{field} is {problem['input']!r:.40}. {problem['msg']}."
