import random

import pytest
import torch

from igfd.models.engine.trie import visibility
from igfd.scorers.packing import batches, pack, unpacked


def random_sequences(chance):
    # Three tokens, so that prefixes are often shared and one sequence is often the start of another.
    return sorted({tuple(chance.choices(range(3), k=chance.randint(1, 12))) for _ in range(chance.randint(1, 40))})


@pytest.mark.parametrize("seed", range(50))
def test_each_token_sees_exactly_its_own_prefix(seed):
    chance = random.Random(seed)
    sequences, max_tokens = random_sequences(chance), chance.randint(1, 80)
    rows = pack(sequences, max_tokens, row_tokens=chance.randint(1, 60))

    assert [tuple(row.tokens[index] for index in path) for row in rows for path in row.paths] == sequences
    for row in rows:
        visible = visibility(torch.tensor(row.subtree_ends()))
        prefixes = set()
        for path in row.paths:
            for depth, index in enumerate(path):
                assert row.depths[index] == depth
                assert visible[index].nonzero().flatten().tolist() == path[: depth + 1]
                prefixes.add(tuple(row.tokens[i] for i in path[: depth + 1]))
        assert len(row) == len(prefixes)
        assert len(row) <= max_tokens or len(row.paths) == 1


@pytest.mark.parametrize("seed", range(20))
def test_batches_hold_every_row_once_within_the_budget(seed):
    chance = random.Random(seed)
    sequences, max_tokens = random_sequences(chance), chance.randint(1, 80)
    grouped = batches(unpacked(sequences), max_tokens)

    assert sorted(tuple(row.tokens) for batch in grouped for row in batch) == sequences
    for batch in grouped:
        assert len(batch) == 1 or len(batch) * max(map(len, batch)) <= max_tokens


def test_a_prefix_longer_than_a_row_is_not_repeated():
    context = tuple(range(300))
    [row] = pack([(*context, 1000 + n, 7) for n in range(5)], max_tokens=768, row_tokens=100)
    assert len(row) == 300 + 5 * 2
