"""Every setting, and the presets."""

from collections.abc import Mapping
from difflib import get_close_matches
from itertools import takewhile
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from igfd.fitted import with_files_read
from igfd.prompts.scoring import Template
from igfd.records import Demonstration

MAX_INSTRUCTION_CHARACTERS = 10_000


def _bounded(text: str) -> str:
    """Pydantic's own `max_length` would refuse a lone surrogate."""
    if len(text) > MAX_INSTRUCTION_CHARACTERS:
        raise ValueError(f"text of at most {MAX_INSTRUCTION_CHARACTERS:,} characters")
    return text


class Settings(BaseModel):
    """The values here are the `default` preset."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False)

    decompose_question: bool | Literal["auto"] = Field(
        default="auto", description="Split the question into sub-questions. auto does so when there is a retriever."
    )
    max_hops: int = Field(default=4, ge=1, le=9, description="The longest chain of sub-questions that is resolved.")
    decompose_sentences: bool = Field(default=False, description="Split each scored sentence into atomic ones.")

    passages: bool = Field(default=True, description="Search, rerank and read whole passages, not lone sentences.")
    ranked_documents: bool = Field(default=False, description="The documents are in a retriever's order, best first.")
    titles: bool = Field(default=True, description="Give each sentence its title and headings.")
    template: Template = Field(default="passage", description="The text around a scored pair.")
    shortlist: int | None = Field(default=120, ge=1, description="The most sentences scored for a sub-question.")
    random_gains: bool = Field(default=False, description="Select by random values in place of gains.")

    selection: Literal["linked", "gain"] = Field(
        default="linked", description="Weigh every signal, or rank by gain alone."
    )
    top_percent: float = Field(default=7, gt=0, le=100, description="Each sub-question's share of scored sentences.")
    min_evidence: int = Field(default=8, ge=1, description="The floor under top_percent.")
    evidence_count: int | None = Field(default=None, ge=1, description="This many sentences; overrides top_percent.")

    context_tokens: Annotated[int, Field(ge=0)] | Literal["auto"] | None = Field(
        default="auto", description="The room for sentences beside the evidence. None is all of them."
    )
    answer_style: Literal["auto", "short", "long"] = Field(
        default="auto", description="short is a voted phrase, long is prose with citations, and auto picks one."
    )
    instructions: Annotated[str, AfterValidator(_bounded)] = Field(
        default="", description="Your own words, added to the reader's instructions."
    )
    show_metadata: tuple[str, ...] = Field(default=(), strict=False, description="The fields that the models see.")

    samples: int = Field(default=5, ge=1, le=128, description="The chains to draw.")
    temperature: float = Field(default=0.5, ge=0, le=2, description="For the chains; every other call is greedy.")
    seed: int | None = Field(default=None, description="Makes a local run repeat.")
    max_tokens: int | None = Field(default=None, ge=1, description="The longest chain.")
    check_answers: bool = Field(default=True, description="Refuse an answer that the material does not support.")
    stop_when_settled: bool = Field(default=True, description="Skip samples that could not change the vote.")

    entities: int = Field(default=5, ge=0, le=10, description="decot, cfdp: the entities to replace (T).")
    replacements: int = Field(default=3, ge=0, le=10, description="decot: the replacements for each entity (P).")
    contrast: float = Field(default=1, ge=0, description="cad: the weight against the logits with no context (a).")
    clusters: int = Field(default=8, ge=1, description="causal-prompting, cfdp: the clusters of chains (K).")
    resamples: int = Field(
        default=10, ge=1, le=128, description="causal-prompting, cfdp: the chains for each cluster or altered context."
    )
    similarity: float = Field(default=0.85, ge=-1, le=1, description="cfdp: the cosine at which two chains are alike.")
    demonstrations: tuple[Demonstration, ...] = Field(
        default=(), strict=False, description="causal-prompting: a file from igfd fit."
    )
    bias_patterns: tuple[str, ...] = Field(default=(), strict=False, description="cal: a file from igfd fit.")

    @model_validator(mode="before")
    @classmethod
    def _names_are_known(cls, values: Any) -> Any:
        for name in values if isinstance(values, Mapping) else ():
            if name not in cls.model_fields:
                raise ValueError(unknown("setting", name, cls.model_fields))
        return values

    @property
    def least_evidence(self) -> int:
        return self.evidence_count or self.min_evidence

    def decomposes_question(self, has_retriever: bool) -> bool:
        return has_retriever if self.decompose_question == "auto" else self.decompose_question

    def changed(self, changes: Mapping[str, Any]) -> Self:
        try:
            return self.model_validate(self.model_dump() | dict(changes))
        except ValidationError as error:
            raise ValueError(_explained(error)) from None


# Only these bear on the evidence. The others are about the answer.
EVIDENCE_SETTINGS = (*takewhile(lambda name: name != "context_tokens", Settings.model_fields), "show_metadata", "seed")

PRESETS = {
    "default": Settings(),
    "fast": Settings(decompose_question=False, samples=1, temperature=0),
    "paper": Settings(
        decompose_question=True,
        max_hops=1,
        decompose_sentences=True,
        passages=False,
        titles=False,
        template="paper",
        shortlist=None,
        selection="gain",
        min_evidence=1,
        context_tokens=None,
        answer_style="short",
        temperature=1,
        check_answers=False,
        stop_when_settled=False,
    ),
}


def settings_for(preset: str | Settings, changes: Mapping[str, Any]) -> Settings:
    changes = with_files_read(changes)
    if isinstance(preset, Settings):
        return preset.changed(changes)
    if preset not in PRESETS:
        raise ValueError(unknown("preset", preset, PRESETS))
    return PRESETS[preset].changed(changes)


def unknown(kind: str, name: object, known: Mapping[str, Any]) -> str:
    hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(str(name), known, n=1))
    return f"Unknown {kind} {name!r}.{hint} The {kind}s are: {', '.join(known)}."


def _explained(error: ValidationError) -> str:
    problems = error.errors()
    if not (place := problems[0]["loc"]):
        return str(problems[0]["ctx"]["error"])
    if len(place) > 1 and isinstance(place[1], int):
        return f"In the setting {place[0]}, at {'.'.join(map(str, place[1:]))}: {problems[0]['msg']}."
    needs = [
        problem["msg"].removeprefix("Input should be ").removeprefix("Value error, ")
        for problem in problems
        if problem["loc"][0] == place[0]
    ]
    needed = " or ".join(needs).replace("tuple", "list")
    return f"The setting {place[0]} should be {needed}, not {problems[0]['input']!r:.80}."
