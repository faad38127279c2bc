"""The forward passes that score a set of pairs, for each kind of model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch

from igfd.models.engine.kv_cache import new_cache
from igfd.models.engine.tree_layout import read_trie
from igfd.models.engine.trie import Tokens, Trie, visibility
from igfd.models.engine.weights import Weights
from igfd.scorers.encoding import Encoded
from igfd.scorers.packing import batches, pack, unpacked


class Pass(NamedTuple):
    pairs: Sequence[Encoded]
    logits: torch.Tensor
    origins: torch.Tensor  # for each token of the continuations in turn, the row of logits that predicts it


def causal_passes(weights: Weights, pairs: Sequence[Encoded], budget: int) -> Iterator[Pass]:
    # The last token is only predicted, so pairs that differ in it alone are one sequence.
    readers: dict[Tokens, list[Encoded]] = defaultdict(list)
    for context, continuation in pairs:
        readers[context + continuation[:-1]].append((context, continuation))
    packable = sorted(sequence for sequence in readers if len(sequence) <= weights.packable_length)
    short, long = [s for s in packable if 2 * len(s) <= budget], [s for s in packable if 2 * len(s) > budget]
    plain = unpacked(sorted(readers.keys() - packable))
    for rows in batches(pack(short, budget), budget) + batches(plain, budget):
        scored, wanted, origins = _places(rows, readers)
        yield Pass(scored, _logits(weights, rows, wanted), origins)
    # These leave no room in a row for what shares their prefix, so their trie is read in parts, into a KV cache.
    for row in pack(long, 2 * max(map(len, long), default=0) + budget):
        scored, wanted, origins = _places([row], readers)
        yield Pass(scored, read_trie(weights, new_cache(weights.model.config), row, wanted, budget), origins)


def encoder_passes(weights: Weights, pairs: Sequence[Encoded], budget: int) -> Iterator[Pass]:
    """Each distinct context is encoded once."""
    readers: dict[Tokens, list[Encoded]] = defaultdict(list)
    for pair in pairs:
        readers[pair[0]].append(pair)
    for contexts in batches(list(readers), budget):
        states, mask = weights.encoded(contexts)
        places = {context: place for place, context in enumerate(contexts)}
        waiting = [pair for context in contexts for pair in readers[context]]
        for scored in batches(waiting, budget, size=lambda pair: sum(map(len, pair))):
            rows = [places[context] for context, _ in scored]
            tokens = weights.padded([(weights.decoder_start, *continuation[:-1]) for _, continuation in scored])
            [wanted] = weights.padded([[1] * len(pair[1]) for pair in scored]).flatten().nonzero(as_tuple=True)
            logits = weights.logits(tokens, wanted, encoder_outputs=(states[rows],), attention_mask=mask[rows])
            yield Pass(scored, logits, torch.arange(len(wanted)))


def _places(
    rows: list[Trie], readers: Mapping[Tokens, list[Encoded]]
) -> tuple[list[Encoded], torch.Tensor, torch.Tensor]:
    """The rows' pairs, the distinct places that predict their continuations, and each token's among those."""
    pairs: list[Encoded] = []
    places: list[int] = []
    for number, row in enumerate(rows):
        offset = number * len(rows[0])
        for path in row.paths:
            for pair in readers[tuple(row.tokens[index] for index in path)]:
                pairs.append(pair)
                places += (offset + index for index in path[len(pair[0]) - 1 :])
    wanted, origins = torch.tensor(places).unique(return_inverse=True)
    return pairs, wanted, origins


def _logits(weights: Weights, rows: list[Trie], wanted: torch.Tensor) -> torch.Tensor:
    tokens = weights.padded([row.tokens for row in rows])
    if all(len(row.paths) == 1 for row in rows):
        # In a causal model, padding on the right is seen by nothing.
        return weights.logits(tokens, wanted, attention_mask=torch.ones_like(tokens))
    mask = weights.additive_mask(visibility(weights.padded([row.subtree_ends() for row in rows], len(rows[0]))))
    return weights.logits(tokens, wanted, attention_mask=mask, position_ids=weights.padded([r.depths for r in rows]))
