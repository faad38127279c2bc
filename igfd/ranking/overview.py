"""Picks passages that stand for a whole document, for a summary that cannot read all of it."""

import math
from collections import Counter
from collections.abc import Iterator

from igfd.ranking.corpus import Corpus
from igfd.ranking.support import content_terms

OPENING_PASSAGES = 3  # A document mostly begins by saying what it is.
MAX_WEIGHED_PASSAGES = 2000
MAX_PARTS = 256


def spread(corpus: Corpus) -> Iterator[list[int]]:
    """The opening, then the most typical passage of each half, each quarter and so on, for any budget to be even."""
    yield from corpus.passages[:OPENING_PASSAGES]
    passages = corpus.passages[:: math.ceil(len(corpus.passages) / MAX_WEIGHED_PASSAGES)]
    bags = [content_terms(" ".join(corpus.sentences[index]["text"] for index in run)) for run in passages]
    counts = Counter(term for bag in bags for term in bag)
    # A word that recurs without being everywhere names a theme.
    weights = {term: math.log(count) * math.log(len(bags) / count) for term, count in counts.items()}
    worth = [math.fsum(map(weights.__getitem__, bag)) / math.sqrt(len(bag) + 10) for bag in bags]
    left = set(range(len(passages)))
    for parts in (2**level for level in range(1, MAX_PARTS.bit_length())):
        stretches = (range(len(bags) * part // parts, len(bags) * (part + 1) // parts) for part in range(parts))
        picks = [max(own, key=worth.__getitem__) for each in stretches if (own := sorted(left.intersection(each)))]
        left.difference_update(picks)
        yield from (passages[pick] for pick in sorted(picks, key=lambda pick: -worth[pick]))
