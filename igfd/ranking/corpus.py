"""The passages of a question's documents, as they are searched and reranked."""

import re
import threading
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, takewhile

from cachetools import LRUCache, cached

from igfd.cache import Cache
from igfd.documents.memo import memoized
from igfd.documents.words import words
from igfd.prompts.material import presented
from igfd.ranking.index import PassageIndex
from igfd.records import TITLE_SEPARATOR, Sentence

KEPT_CORPORA = 2
NAME = re.compile(r" (\d?[A-Z]\w*)(?:['’]s)?")


class Corpus:
    def __init__(self, sentences: Sequence[Sentence], titles: bool, cache: Cache | None = None) -> None:
        self.sentences, self.titles, self._cache = sentences, titles, cache
        self.originals = [index for index, sentence in enumerate(sentences) if sentence["copy_of"] is None]
        runs = [list(run) for _, run in groupby(self.originals, key=lambda index: sentences[index]["passage"])]
        # A heading that has no text of its own beneath it is carried by the passages that follow.
        self.passages = [run for run in runs if not all(sentences[index]["is_label"] for index in run)] or runs
        paths = [title.split(TITLE_SEPARATOR) for title in {sentence["title"] for sentence in sentences}]
        shared = takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))
        self._title = "".join(parts[0] + TITLE_SEPARATOR for parts in shared)

    def text_of(self, run: Sequence[int]) -> str:
        """These sentences under their labels. A title that every sentence has would tell none apart, so it is cut."""
        own = [each for index in run if not (each := self.sentences[index])["is_label"]] or [self.sentences[run[0]]]
        first = own[0] | {"title": own[0]["title"][len(self._title) :]}
        return presented(first, self.titles, " ".join(each["text"] for each in own))

    def without_subject(self, question: str) -> str:
        """The question without the names in the title that all the sentences share.

        Costco's report says "we" where it gives facts, so "Costco" in a question would find only its cover page.
        """
        subject = "".join(words(self._title))

        def kept(name: re.Match[str]) -> str:
            return "" if (letters := "".join(words(name[1]))) in subject and len(letters) > 1 else name[0]

        return NAME.sub(kept, question)

    @cached_property
    def index(self) -> PassageIndex:
        return _indexed(tuple(map(self.text_of, self.passages)), self._cache)


@memoized
def _indexed(texts: tuple[str, ...], cache: Cache | None) -> PassageIndex:
    return PassageIndex(texts, cache)


_corpora = LRUCache[tuple[int, bool, Cache | None], Corpus](KEPT_CORPORA)


# A corpus keeps its list alive, so no other list can take that identity.
@cached(_corpora, key=lambda sentences, titles, cache: (id(sentences), titles, cache), lock=threading.Lock())
def corpus_for(sentences: Sequence[Sentence], titles: bool, cache: Cache | None) -> Corpus:
    return Corpus(sentences, titles, cache)
