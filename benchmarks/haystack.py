"""Hides a question's passages among those of a data set's other questions."""

from itertools import count

from igfd.documents.sentences import split_documents
from igfd.eval.examples import Passage, as_documents


def distractors(examples, sentences):
    """Passages with about this many sentences. Once the data runs out, it repeats under other titles."""
    passages = list(dict.fromkeys(passage for example in examples for passage in example.passages))
    each = len(split_documents(as_documents(passages))) / len(passages)
    copies = (Passage(f"{title} ({n})" if n else title, text) for n in count() for title, text in passages)
    return [next(copies) for _ in range(max(round(sentences / each), 1))]
