"""How sentences refer to each other and to the question, judged by their words alone."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

import numpy as np

from igfd.documents.words import names, stems
from igfd.records import TITLE_SEPARATOR, Sentence

# A title over more, such as a whole report's, does not tell one paragraph from another.
MAX_PARAGRAPHS_OF_A_SUBJECT = 3
QUALIFIER = re.compile(r"\s*\([^()]*\)$")  # as in "Mercury (planet)", which a mention leaves out
OPENING_PHRASE = re.compile(r"((?:[^\s(,]+ ){0,7}?[^\s(,]+)(?: ?[(,]| (?:is|was|are|were|means) )")


def subject_of(title: str, opening: str) -> set[str]:
    """What a paragraph is about: its nearest title, or else the name that it begins by defining."""
    if title:
        return stems(QUALIFIER.sub("", title.rpartition(TITLE_SEPARATOR)[2]))
    match = OPENING_PHRASE.match(opening)
    phrase = [word for word in match[1].split() if word not in ("The", "A", "An")] if match else []
    is_name = 2 * sum(not word.islower() for word in phrase) > len(phrase) and not phrase[-1].islower()
    return names(" ".join(phrase)) if is_name else set()


class Links:
    """Arrays over the chosen sentences, with values from 0 to 1. In a matrix, the row refers to the column."""

    def __init__(self, question: str, chosen: Sequence[int], sentences: Sequence[Sentence]) -> None:
        own = [sentences[index] for index in chosen]
        openings = np.array([_opening(index, sentences) for index in chosen])
        texts = [stems(sentence["text"]) for sentence in own]
        spread = Counter(title for title, _ in {(sentence["title"], sentence["paragraph"]) for sentence in sentences})
        titles = [s["title"] if spread[s["title"]] <= MAX_PARAGRAPHS_OF_A_SUBJECT else "" for s in own]
        subjects = [subject_of(title, sentences[at]["text"]) for title, at in zip(titles, openings, strict=True)]
        columns = {stem: column for column, stem in enumerate(sorted(set().union(*texts, *subjects)))}

        def table(rows: Sequence[set[str]]) -> np.ndarray:
            marks = np.zeros((len(rows), len(columns)), dtype=np.float32)
            for row, terms in zip(marks, rows, strict=True):
                row[[columns[term] for term in terms if term in columns]] = 1
            return marks

        text, subject, [asked] = table(texts), table(subjects), table([stems(question)])
        either = np.maximum(text, subject)
        new_names = table([names(sentence["text"]) for sentence in own]) * (1 - asked)

        self.same_paragraph = openings[:, None] == openings
        distances = abs(np.subtract.outer(chosen, chosen))
        self.neighbours, self.nearby = self.same_paragraph & (distances == 1), np.isin(distances, (1, 2))
        topics = np.unique(
            [title or f"\n{at}" for title, at in zip(titles, openings, strict=True)], return_inverse=True
        )[1]
        self.same_topic = topics[:, None] == topics
        self.is_titled = np.array(titles) != ""
        self.has_subject = subject.any(1)
        # How much the text is like an encyclopedia, whose paragraphs open by naming their subjects.
        opening = table([stems(sentences[at]["text"]) for at in openings])
        self.entry_share = float(np.mean(self.has_subject & (2 * (opening * subject).sum(1) >= subject.sum(1))))
        self.depth = np.asarray(chosen) - openings  # the sentences before it in its paragraph
        self.name_count = (new_names * (1 - subject)).sum(1)

        # A word's rarity is counted over paragraphs, since one paragraph repeats its own subject.
        paragraphs = self.same_paragraph[np.unique(openings, return_index=True)[1]] @ either > 0
        rarity = np.log((len(paragraphs) + 1) / (paragraphs.sum(0) + 0.5)) / np.log(len(paragraphs) + 1)
        rarity = rarity.astype(np.float32)
        shares = subject * rarity / np.maximum((subject * rarity).sum(1, keepdims=True), 1e-9)

        # A subject is named by all of its words or not at all, hence the cubes.
        self.asked_about = (shares @ asked) ** 3
        self.names_subject = (text @ shares.T) ** 2 * (text * (1 - asked) @ shares.T) * ~self.same_topic
        shared = np.tanh(new_names * rarity**2 @ either.T) * ~self.same_topic
        self.share_names = np.maximum(shared, shared.T)
        # A high power lets the rarest name decide.
        self.share_rare_name = np.minimum(new_names * rarity**8 @ either.T, 1) ** 0.25 * ~self.same_topic
        matched = (either * rarity)[:, asked > 0]
        self.question_words = matched / max(matched.sum(1).max(), 1e-9)  # a column for each


def _opening(index: int, sentences: Sequence[Sentence]) -> int:
    paragraph = sentences[index]["paragraph"]
    return bisect_left(sentences, paragraph, hi=index, key=lambda sentence: sentence["paragraph"])
