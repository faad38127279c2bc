"""The plain records that the steps exchange and that a result holds."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, Literal, NotRequired, cast

from pydantic import BaseModel
from typing_extensions import TypedDict  # typing's has no JSON schema on Python 3.11

Status = Literal["answered", "not_found", "no_valid_chain"]
NO_ANSWER = {
    "not_found": "The documents do not give the answer.",
    "no_valid_chain": "No answer: every reply was cut off or unreadable. Raise max_tokens, or use another reader.",
}
TITLE_SEPARATOR = " > "


class Sentence(TypedDict):
    document: int  # index into the sources
    start: int
    end: int
    text: str  # on one line, as a model sees it
    title: str  # the document's title, then the headings down to the nearest, then the term that is being defined
    details: str  # the metadata fields that the user chose to show
    lead: str  # what introduces it: a list's lead-in, a table's caption, a clause's name or a speaker
    header: str  # a table row's column names
    paragraph: int  # the paragraph, list or table that holds it, counted over all the sources
    passage: int  # a few short paragraphs or a part of a long one, counted likewise
    opens_line: bool  # it begins a paragraph, a list item, a row or a turn of speech
    is_label: bool  # a heading or a table's header, which the sentences under it carry with them
    copy_of: int | None  # the earlier sentence that is the same place of a source, in an overlapping chunk


class Scored(TypedDict):
    """One sentence under one sub-question."""

    sentence: int
    gain: float  # bits
    token_bits: list[float]  # what each token of the sub-question costs, given the sentence
    relevance: NotRequired[dict[str, float]]  # what the index and the other models make of it and of its passage


class Evidence(TypedDict):
    text: str  # sources[document].page_content[start:end]
    document: int
    id: str | None
    metadata: dict[str, Any]
    start: int
    end: int
    gain: float  # bits


class Chain(TypedDict):
    text: str
    answer: str | None
    is_calculated: NotRequired[bool]  # Code worked the answer out from the figures and operations in the text.
    ace: NotRequired[float]  # DeCoT's average causal effect
    probability: NotRequired[float]  # DeCoT's: the geometric mean over its tokens
    replaced: NotRequired[dict[str, str]]  # CFDP's: the entities that were changed in the context that it read


class Vote(TypedDict):
    answer: str | None  # None is "not in the documents"
    count: int
    weight: NotRequired[float]  # in the baselines that weigh their votes


class Entity(TypedDict):
    entity: str
    replacements: list[str]


class Demonstration(BaseModel, frozen=True, extra="forbid"):
    """A question with a wrong chain and a corrected one."""

    question: str
    material: tuple[str, ...] = ()
    wrong: str
    corrected: str


class StepUsage(TypedDict, total=False):
    calls: int
    input_tokens: int
    output_tokens: int
    failed: int  # samples lost to an error
    pairs: int  # scored
    cached: int  # scores or decompositions that cost nothing


class SentenceCounts(TypedDict, total=False):
    total: int
    scored: int
    shown: int


class Usage(TypedDict, total=False):
    steps: dict[str, StepUsage]
    sentences: SentenceCounts


def total_usage(*parts: StepUsage) -> StepUsage:
    total: Counter[str] = Counter()
    for part in parts:
        total.update(cast(dict[str, int], part))
    return cast(StepUsage, dict(total))


def locate(evidence: Sequence[Evidence], sentences: Sequence[Sentence]) -> list[int | None]:
    """Each item's sentence, by its place. One that a person added while the run was paused may have none."""
    place_of = itemgetter("document", "start")

    def index_of(place: tuple[object, object]) -> int | None:
        index = bisect_left(sentences, place, key=place_of) if all(isinstance(part, int) for part in place) else None
        return index if index is not None and place in map(place_of, sentences[index : index + 1]) else None

    return [index_of((item.get("document"), item.get("start"))) for item in evidence]
