"""How sentences and passages are put before a model."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from igfd.records import Evidence, Sentence, locate

GAP = "…"


def presented(sentence: Sentence, titles: bool, text: str | None = None) -> str:
    """A sentence, or an atom of it, with what it needs to be understood alone."""
    labels = (sentence["title"], sentence["lead"].removesuffix(":")) if titles else ()
    parts = (*labels, sentence["header"], text or sentence["text"])
    return (sentence["details"] and f"({sentence['details']}) ") + ": ".join(filter(None, parts))


def presented_evidence(evidence: Sequence[Evidence], sentences: Sequence[Sentence], titles: bool) -> list[str]:
    return [
        item["text"] if index is None else presented(sentences[index], titles, item["text"])
        for item, index in zip(evidence, locate(evidence, sentences), strict=True)
    ]


def paragraphs(chosen: Iterable[int], sentences: Sequence[Sentence], titles: bool) -> list[str]:
    """The paper's layout: the chosen sentences in document order, a paragraph's on one line."""
    shown = (sentences[index] for index in sorted(chosen))
    lines = []
    for _, run in groupby(shown, key=lambda sentence: (sentence["paragraph"], sentence["header"])):
        first, *rest = run
        lines.append(" ".join([presented(first, titles), *(sentence["text"] for sentence in rest)]))
    return lines


def passages(chosen: Iterable[int], sentences: Sequence[Sentence], titles: bool) -> list[str]:
    """The chosen sentences in document order. Each section is one text, with a line for each paragraph, item or row."""
    places = sorted(chosen)
    shown = set(places)
    places = [index for index in places if sentences[index]["copy_of"] not in shown]
    sections = groupby(places, key=lambda index: itemgetter("document", "title")(sentences[index]))
    return [_section(list(run), sentences, titles) for _, run in sections]


def _section(places: list[int], sentences: Sequence[Sentence], titles: bool) -> str:
    first, lines = sentences[places[0]], section_lines(places, sentences, titles)
    heading = presented(first | {"lead": "", "header": "", "text": ""}, titles).strip()
    joint = ":\n" if len(lines) > 1 else ": " if first["title"] and titles else " "
    return joint.join(filter(None, [heading, "\n".join(lines)]))


def section_lines(places: list[int], sentences: Sequence[Sentence], titles: bool) -> list[str]:
    """A lead-in or a header that was not chosen is put back, and a gap is marked."""
    # The title and the rows' header stand for the labels.
    places = [index for index in places if not (titles and sentences[index]["is_label"])]
    lines: list[str] = []
    labels: set[str] = set()
    for before, index in zip([None, *places], places, strict=False):
        sentence = sentences[index]
        is_next = before is not None and index == before + 1 + (sentences[index - 1]["is_label"] and index > before + 1)
        if lines and not is_next:
            lines.append(GAP)
        own = [label for label in (sentence["lead"] * titles, sentence["header"]) if label]
        above = " ".join(lines[-3:])
        missing = [label for label in own if label not in labels and label.removeprefix(f"{GAP} ") not in above]
        labels = set(own)
        if is_next and not (sentence["opens_line"] or missing):
            lines[-1] += f" {sentence['text']}"
        else:
            lines += [*missing, sentence["text"]]
    return lines
