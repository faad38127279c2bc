"""Scores text with a local Hugging Face model, computing each shared prefix once."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

import torch

from igfd.models.engine.loading import Device, Source, load_weights
from igfd.models.engine.memory import is_out_of_memory
from igfd.scorers.base import Pair, Scorer
from igfd.scorers.encoding import Encoded, encode
from igfd.scorers.passes import Pass, causal_passes, encoder_passes

CPU_BATCH_TOKENS = 768  # larger batches fall out of the processor's cache
ACCELERATOR_BATCH_TOKENS = 8192
SOFTMAX_POSITIONS = {"cpu": 16}  # at a time, to stay in that cache; other devices take 1024


class HFScorer(Scorer):
    """A scorer over a Hugging Face name, a folder or a loaded model. Safe from several threads.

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
        with self.weights.tokenizer_lock:
            encoded = encode(list(pairs), self.weights.tokenizer)
        return self.encoded_nll(encoded)

    def encoded_nll(self, pairs: Sequence[Encoded]) -> list[list[float]]:
        """`token_nll` for pairs that are tokens already."""
        self._check_length(max((len(a) + len(b) for a, b in pairs), default=0))
        passes = encoder_passes if self.weights.has_encoder else causal_passes
        bits: dict[Encoded, list[float]] = {pair: [] for pair in pairs if not pair[1]}
        budget = self.batch_tokens
        # Sorting makes the scores independent of the pairs' order, whatever the rounding.
        while pending := sorted(set(pairs) - bits.keys()):
            try:
                for done in passes(self.weights, pending, budget):
                    bits.update(self._bits(done))
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error) or budget == 1:
                    raise
                budget //= 2
        self.batch_tokens = min(self.batch_tokens, budget)
        return [list(bits[pair]) for pair in pairs]

    def _check_length(self, longest: int) -> None:
        if self.weights.max_length and longest > self.weights.max_length:
            raise ValueError(
                f"A pair has {longest} tokens, and {self.weights.name} takes {self.weights.max_length}. "
                "Shorten the text, or use a scorer with a longer context."
            )

    def _bits(self, done: Pass) -> dict[Encoded, list[float]]:
        logits, origins = done.logits, done.origins.to(done.logits.device)
        targets = torch.tensor([token for _, tokens in done.pairs for token in tokens], device=logits.device)
        chunks = logits.split(SOFTMAX_POSITIONS.get(logits.device.type, 1024))
        totals = torch.cat([chunk.float().logsumexp(-1) for chunk in chunks])
        bits = ((totals[origins] - logits[origins, targets].float()) / math.log(2)).cpu()
        if not bits.isfinite().all():
            raise ValueError(f"{self.weights.name} overflowed in {logits.dtype}. Use dtype='float32'.")
        values = iter(bits.tolist())
        return {pair: list(islice(values, len(pair[1]))) for pair in done.pairs}
