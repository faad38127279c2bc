import random

import bm25s
import pytest

from igfd.cache import Cache
from igfd.documents.words import terms
from igfd.ranking import word_counts
from igfd.ranking.index import LexicalIndex

WORDS = ["inventory", "Inventories", "mill", "mills", "2019", "工厂", "仓库里", "厂", "Mühle", "the", "a", "!"]


def random_texts(chance, count):
    return [" ".join(chance.choices(WORDS, k=chance.randrange(12))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(10))
def test_the_scores_are_those_of_bm25s(seed):
    chance = random.Random(seed)
    texts, reference = random_texts(chance, chance.randint(1, 30)), bm25s.BM25()
    reference.index([terms(text) or ["_"] for text in texts], show_progress=False)
    for query in random_texts(chance, 5):
        expected = reference.get_scores([*dict.fromkeys(terms(f"{query} absent"))])
        assert LexicalIndex(texts).scores(query) == pytest.approx(expected, abs=1e-5)


def test_texts_with_no_word_score_nothing():
    assert list(LexicalIndex(["!", ""]).scores("mill")) == [0, 0]


def test_a_cached_index_reads_no_word_again(tmp_path, monkeypatch):
    texts = random_texts(random.Random(0), 20)
    expected = list(LexicalIndex(texts).scores("mill 工厂"))
    LexicalIndex(texts, Cache(tmp_path))
    monkeypatch.delattr(word_counts, "words")
    assert list(LexicalIndex(texts, Cache(tmp_path)).scores("mill 工厂")) == expected
