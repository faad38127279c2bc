"""Scores text with a local Hugging Face model, computing each shared prefix once."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import torch

from igfd.models.loading import Device, Source, load_weights
from igfd.models.memory import is_out_of_memory
from igfd.models.trie import Tokens, Trie, visibility
from igfd.scorers.base import Pair, Scorer
from igfd.scorers.encoding import Encoded, encode
from igfd.scorers.packing import batches, pack, unpacked

CPU_BATCH_TOKENS = 768  # larger batches fall out of the processor's cache
ACCELERATOR_BATCH_TOKENS = 8192
SOFTMAX_POSITIONS = {"cpu": 16}  # at a time, to stay in that cache; other devices take 1024


class HFScorer(Scorer):
    """A scorer over a Hugging Face name, a folder or a loaded causal model. Safe from several threads.

    `device` is a torch device or a `device_map`, `dtype` a name such as "float32", and `quantize` "8bit" or
    "4bit". `batch_tokens` bounds a forward pass, and is halved after an out-of-memory error.
    """

    def __init__(
        self,
        model: Source,
        *,
        device: Device | None = None,
        dtype: str | None = None,
        quantize: str | None = None,
        tokenizer: Any = None,
        batch_tokens: int | None = None,
    ) -> None:
        if batch_tokens is not None and batch_tokens < 1:
            raise ValueError(f"batch_tokens must be at least 1, not {batch_tokens}.")
        self.weights = load_weights(model, device=device, dtype=dtype, quantize=quantize, tokenizer=tokenizer)
        self.identity = self.weights.identity
        on_cpu = self.weights.model.device.type == "cpu"
        self.batch_tokens = batch_tokens or (CPU_BATCH_TOKENS if on_cpu else ACCELERATOR_BATCH_TOKENS)

    def token_nll(self, pairs: Sequence[Pair]) -> list[list[float]]:
        encoded = self._encode(list(pairs))
        bits: dict[Encoded, list[float]] = {pair: [] for pair in encoded if not pair[1]}
        while pending := set(encoded) - bits.keys():
            self._score_until_out_of_memory(pending, bits)
        return [list(bits[pair]) for pair in encoded]

    def _encode(self, pairs: Sequence[Pair]) -> list[Encoded]:
        with self.weights.tokenizer_lock:
            encoded = encode(pairs, self.weights.tokenizer)
        longest = max((len(a) + len(b) for a, b in encoded), default=0)
        if self.weights.max_length and longest > self.weights.max_length:
            raise ValueError(
                f"A pair has {longest} tokens, and {self.weights.name} takes {self.weights.max_length}. "
                "Shorten the text, or use a scorer with a longer context."
            )
        return encoded

    def _score_until_out_of_memory(self, pending: set[Encoded], bits: dict[Encoded, list[float]]) -> None:
        # The last token is only predicted, so pairs that differ in it alone are one sequence.
        readers: dict[Tokens, list[Encoded]] = defaultdict(list)
        for context, continuation in sorted(pending):
            readers[context + continuation[:-1]].append((context, continuation))
        # Sorting also makes the scores independent of the pairs' order, whatever the rounding.
        sequences, limit = sorted(readers), self.weights.packable_length
        packed = pack((s for s in sequences if len(s) <= limit), self.batch_tokens)
        plain = unpacked(s for s in sequences if len(s) > limit)
        for rows in batches(packed, self.batch_tokens) + batches(plain, self.batch_tokens):
            try:
                bits.update(self._score_batch(rows, readers))
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error) or sum(len(row.paths) for row in rows) == 1:
                    raise
                self.batch_tokens = len(rows) * len(rows[0]) // 2
                return

    def _score_batch(self, rows: list[Trie], readers: Mapping[Tokens, list[Encoded]]) -> dict[Encoded, list[float]]:
        width = len(rows[0])
        pairs: list[Encoded] = []
        positions: list[int] = []
        for number, row in enumerate(rows):
            for path in row.paths:
                for pair in readers[tuple(row.tokens[index] for index in path)]:
                    pairs.append(pair)
                    positions += (number * width + index for index in path[len(pair[0]) - 1 :])
        wanted, origins = torch.tensor(positions).unique(return_inverse=True)
        logits = self._logits(rows, wanted)
        targets = torch.tensor([token for _, continuation in pairs for token in continuation])
        values = iter(self._bits(logits, origins.to(logits.device), targets.to(logits.device)))
        return {pair: list(islice(values, len(pair[1]))) for pair in pairs}

    def _logits(self, rows: list[Trie], wanted: torch.Tensor) -> torch.Tensor:
        width = len(rows[0])

        def padded(lists: list[list[int]], filler: int = 0) -> torch.Tensor:
            return self.weights.tensor([values + [filler] * (width - len(values)) for values in lists])

        tokens = padded([row.tokens for row in rows])
        if all(len(row.paths) == 1 for row in rows):
            # In a causal model, padding on the right is seen by nothing.
            return self.weights.logits(tokens, wanted, attention_mask=torch.ones_like(tokens))
        mask = self.weights.additive_mask(visibility(padded([row.subtree_ends() for row in rows], width)))
        depths = padded([row.depths for row in rows])
        return self.weights.logits(tokens, wanted, attention_mask=mask, position_ids=depths)

    def _bits(self, logits: torch.Tensor, origins: torch.Tensor, targets: torch.Tensor) -> list[float]:
        chunks = logits.split(SOFTMAX_POSITIONS.get(logits.device.type, 1024))
        totals = torch.cat([chunk.float().logsumexp(-1) for chunk in chunks])
        bits = (totals[origins] - logits[origins, targets].float()) / math.log(2)
        if not bits.isfinite().all():
            raise ValueError(f"{self.weights.name} overflowed in {logits.dtype}. Use dtype='float32'.")
        return bits.tolist()
