"""Ranks sentences by what each adds to those before it, following links to the next hop."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from igfd.nodes.words import words
from igfd.records import Scored, Sentence

OWN_GAIN, LINK, OPENING, LINK_DECAY, LINKING_PICKS = 0.5, 0.6, 0.15, 0.8, 4


def by_links(question: str, scores: Sequence[Scored], sentences: Sequence[Sentence]) -> list[Scored]:
    chosen = [sentences[scored["sentence"]] for scored in scores]
    bits = np.array([scored["token_bits"] for scored in scores])
    gains = np.maximum(-np.log2(np.exp2(-bits).mean(0)) - bits, 0)
    gains /= gains.sum(1).max() or 1
    frequency = Counter(word for s in chosen for word in set(words(s["title"] + " " + s["text"])))
    titles = [{w: math.log(1 + len(chosen) / frequency[w]) for w in words(s["title"])} for s in chosen]
    opens = np.array([i == 0 or s["passage"] != chosen[i - 1]["passage"] for i, s in enumerate(chosen)])
    base = OWN_GAIN * gains.sum(1) + OPENING * opens - 9.0 * np.array([s["is_label"] for s in chosen])
    covered, links, order = np.zeros(bits.shape[1]), np.zeros(len(chosen)), []
    for turn in range(len(chosen)):
        pick = int(np.argmax(base + np.maximum(gains - covered, 0).sum(1) + LINK * links))
        order.append(scores[pick])
        base[pick], covered = -np.inf, np.maximum(covered, gains[pick])
        if turn < LINKING_PICKS:
            named = set(words(chosen[pick]["text"]))
            for index, title in enumerate(titles):
                if title and chosen[index]["title"] != chosen[pick]["title"]:
                    share = sum(weight for word, weight in title.items() if word in named) / sum(title.values())
                    links[index] = max(links[index], LINK_DECAY**turn * share**3)
    return order
