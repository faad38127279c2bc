"""Splits questions and sentences into atoms (Eq. 13 and 14)."""

from collections.abc import Sequence

from igfd.documents.words import words
from igfd.models.cached_replies import cached_replies
from igfd.models.reader import Request
from igfd.nodes.next_hop import Plan
from igfd.nodes.retrieve import with_sub_questions
from igfd.nodes.score import corpus_of
from igfd.prompts.decomposition import OF_QUESTION, OF_SENTENCE, Decomposition, parse_parts
from igfd.prompts.hops import OF_HOPS
from igfd.ranking.shortlist import Judges, shortlist
from igfd.records import StepUsage, Usage, total_usage
from igfd.roles import Models
from igfd.state import State, Update, settings_of, spent

MAX_PARTS = 12
MIN_SHARED_WORDS = 0.5
TEXTS_PER_CALL = 256  # what an error can cost before it is cached


def decompose_question(state: State, models: Models) -> Update:
    settings, question = settings_of(state), state["asked"]
    if not settings.decomposes_question(has_retriever=bool(models.retriever)):
        return {}
    kind = OF_HOPS if settings.max_hops > 1 else OF_QUESTION
    [parts], usage = _decompose([question], kind, models, settings.seed)
    used = Usage(steps={"decompose_question": usage})
    if kind is OF_QUESTION:
        return with_sub_questions(state, models, parts, used)
    plan = parts if len(parts) > 1 else []
    return with_sub_questions(state, models, [question, *Plan(question, plan, {}).resolved], used) | {"plan": plan}


def decompose_sentences(state: State, models: Models) -> Update:
    settings = settings_of(state)
    if not settings.decompose_sentences:
        return {}
    chosen = shortlist(state["asked"], corpus_of(state, models), settings.shortlist, Judges())
    texts = [state["sentences"][index]["text"] for index in chosen]
    parts, usage = _decompose(texts, OF_SENTENCE, models, settings.seed)
    decomposed = dict(zip(chosen, parts, strict=True))
    atoms = [decomposed.get(index, []) for index in range(len(state["sentences"]))]
    return {"atoms": atoms} | spent("decompose_sentences", usage)


def _decompose(
    texts: Sequence[str], kind: Decomposition, models: Models, seed: int | None
) -> tuple[list[list[str]], StepUsage]:
    atoms: list[list[str]] = []
    usage = StepUsage(calls=0)
    for start in range(0, len(texts), TEXTS_PER_CALL):
        chunk = texts[start : start + TEXTS_PER_CALL]
        request = Request(seed=seed, enough_tokens=64 + 4 * max(models.reader.count_tokens(chunk)))
        replies, more = cached_replies(list(map(kind.prompt, chunk)), request, models.reader, models.cache)
        atoms += map(faithful_parts, chunk, replies)
        usage = total_usage(usage, more)
    return atoms, usage


def faithful_parts(text: str, reply: str) -> list[str]:
    """The reply's parts, or the text itself if they are missing, made up or far from complete."""
    parts = parse_parts(reply)
    given, written = set(words(text)), set(words(" ".join(parts)))
    is_faithful = (
        0 < len(parts) <= MAX_PARTS
        and len(given & written) >= MIN_SHARED_WORDS * max(len(given), len(written))
        and not any(word.isdigit() for word in written - given if len(word) > 1)
    )
    return parts if is_faithful else [text]
