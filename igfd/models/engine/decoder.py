"""Draws n continuations of each prompt from local weights."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, Literal

import torch

from igfd.models.engine.batching import Batcher
from igfd.models.engine.layouts import ContrastLayout, EncoderLayout, Layout, RowLayout
from igfd.models.engine.tree_layout import TreeLayout
from igfd.models.engine.trie import Tokens, shared_length
from igfd.models.engine.weights import Weights
from igfd.models.sampling import Sampling

# Every sequence of a trie is multiplied with all its keys, so the two are bounded together.
CPU_BATCH = (8192, 48)  # prompt tokens, sequences
ACCELERATOR_BATCH = (16384, 256)
KEPT_PREAMBLES = 4
THINK = "<think>"


@dataclass
class Completion:
    chance: random.Random  # its own, so that a draw depends on neither the batch nor any global seed
    room: int
    opening: str  # the start of the reply that the prompt holds
    tokens: list[int] = field(default_factory=list)
    text: str = ""
    finish_reason: Literal["stop", "length", "dropped"] | None = None


class Decoder:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        ends = weights.model.generation_config.eos_token_id
        self._end_tokens = {weights.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._prefilled = lru_cache(KEPT_PREAMBLES)(partial(_prefill, weights))
        self._batcher = Batcher[Tokens, list[Completion]]()

    def generate(
        self, prompts: Sequence[Tokens], sampling: Sampling, preamble: Tokens = ()
    ) -> Sequence[list[Completion]]:
        """`preamble` is a start that prompts have in every call, such as examples. Its keys are kept."""
        # A batch's rounding depends on all that is in it, so a call that must repeat shares it with no other.
        kind = (sampling, preamble) if sampling.seed is None else object()
        return self._batcher.run(kind, prompts, partial(self._generate, sampling=sampling, preamble=preamble))

    def _generate(self, prompts: Sequence[Tokens], sampling: Sampling, preamble: Tokens) -> list[list[Completion]]:
        completions = [self._begin(prompt, sampling) for prompt in prompts]
        for batch in self._batches(prompts, sampling):
            with self.weights.lock:
                for _ in self._steps([prompts[i] for i in batch], [completions[i] for i in batch], sampling, preamble):
                    pass
        return completions

    def stream(self, prompt: Tokens, sampling: Sampling, preamble: Tokens = ()) -> Iterator[Completion]:
        """One completion, after each of its tokens."""
        group = self._begin(prompt, sampling)[:1]
        return (group[0] for _ in self._steps([prompt], [group], sampling, preamble))

    def last_state(self, prompt: Tokens, preamble: Tokens = ()) -> list[float]:
        """The final hidden state from which the reply's first token is predicted."""
        states: list[torch.Tensor] = []
        head = self.weights.model.get_output_embeddings()
        with self.weights.lock, head.register_forward_pre_hook(lambda _, given: states.append(given[0][0, -1])):
            self._layout([prompt], Sampling(max_tokens=1), preamble)
        return states[-1].tolist()

    def _begin(self, prompt: Tokens, sampling: Sampling) -> list[Completion]:
        room = sampling.token_limit
        if self.weights.max_length:
            room = min(room, self.weights.max_length - len(prompt))
        if room < 1:
            raise ValueError(
                f"The prompt has {len(prompt)} tokens, and {self.weights.name} takes {self.weights.max_length}. "
                "Use a reader with a longer context or, for IGFD, lower context_tokens or evidence_count."
            )
        seeds = (None if sampling.seed is None else f"{sampling.seed} {i} {prompt}" for i in range(sampling.n))
        is_thinking = self.weights.decode(prompt[-6:], skip_special_tokens=False).rstrip().endswith(THINK)
        return [Completion(random.Random(seed), room, THINK * is_thinking) for seed in seeds]

    def _is_packable(self, prompts: Sequence[Tokens], sampling: Sampling) -> bool:
        return all(len(prompt) + sampling.token_limit <= self.weights.packable_length for prompt in prompts)

    def _batches(self, prompts: Sequence[Tokens], sampling: Sampling) -> Iterator[list[int]]:
        max_tokens, max_sequences = CPU_BATCH if self.weights.model.device.type == "cpu" else ACCELERATOR_BATCH
        is_packable = self._is_packable(prompts, sampling)
        batch: list[int] = []
        tokens = 0
        for index in sorted(range(len(prompts)), key=prompts.__getitem__):
            prompt = prompts[index]
            alone = len(prompt) * (1 if is_packable else sampling.n)  # off a trie, each sample has its own keys
            tokens += alone - (shared_length(prompts[batch[-1]], prompt) if batch and is_packable else 0)
            if batch and (tokens > max_tokens or (len(batch) + 1) * sampling.n > max_sequences):
                yield batch
                batch, tokens = [], alone
            batch.append(index)
        if batch:
            yield batch

    def _layout(self, prompts: list[Tokens], sampling: Sampling, preamble: Tokens) -> Layout:
        if not sampling.contrast:
            return self._plain_layout(prompts, sampling, preamble)
        twins = [each for prompt in prompts for each in (prompt, tuple(sampling.contrast_with))]
        return ContrastLayout(self._plain_layout(twins, sampling, preamble), sampling.contrast)

    def _plain_layout(self, prompts: list[Tokens], sampling: Sampling, preamble: Tokens) -> Layout:
        if self.weights.has_encoder:
            return EncoderLayout(self.weights, prompts)
        if not self._is_packable(prompts, sampling):
            return RowLayout(self.weights, prompts)
        common = preamble[: min(shared_length(preamble, prompt[:-1]) for prompt in prompts)]
        return TreeLayout(self.weights, prompts, self._prefilled(common) if common else None, not sampling.contrast)

    @torch.inference_mode()
    def _steps(
        self, prompts: list[Tokens], groups: list[list[Completion]], sampling: Sampling, preamble: Tokens
    ) -> Iterator[None]:
        layout = self._layout(prompts, sampling, preamble)
        ready = [(row, completion) for row, group in enumerate(groups) for completion in group]
        waiting: list[tuple[tuple[int, int], Completion]] = []
        while ready:
            logits = layout.logits[[row for row, _ in ready]]
            tokens = _choose(logits, sampling.temperature, [c.chance.random() for _, c in ready])
            for (_, completion), token in zip(ready, tokens, strict=True):
                self._append(completion, token, sampling.until)
            if sampling.settled_by and any(completion.finish_reason for _, completion in ready):
                for group in groups:
                    _drop_if_settled(group, sampling.settled_by)
                waiting = [(move, c) for move, c in waiting if not c.finish_reason]
            yield
            # Tokens are drawn as they would be without prompt lookup, so it changes only the speed.
            moves = [((row, c.tokens[-1]), c) for row, c in ready if not c.finish_reason]
            ready = [(layout.guessed[move], c) for move, c in moves if move in layout.guessed]
            waiting += ((move, c) for move, c in moves if move not in layout.guessed)
            if waiting and not ready:
                rows: dict[tuple[int, int], int] = {}  # samples that agree so far are one sequence
                ready, waiting = [(rows.setdefault(move, len(rows)), c) for move, c in waiting], []
                layout.extend([parent for parent, _ in rows], [token for _, token in rows])

    def _append(self, completion: Completion, token: int, until: str | None) -> None:
        completion.tokens.append(token)
        if token in self._end_tokens:
            completion.finish_reason = "stop"
            return
        completion.text = completion.opening + self.weights.decode(completion.tokens, skip_special_tokens=True)
        if until and (match := re.search(until, completion.text)):
            completion.text, completion.finish_reason = completion.text[: match.end()], "stop"
        elif len(completion.tokens) == completion.room:
            completion.finish_reason = "length"


def _drop_if_settled(group: list[Completion], pattern: str) -> None:
    matches = (re.search(pattern, each.text) for each in group if each.finish_reason == "stop")
    if 2 * max(Counter(match[0].casefold() for match in matches if match).values(), default=0) > len(group):
        for each in group:
            each.finish_reason = each.finish_reason or "dropped"


def _prefill(weights: Weights, preamble: Tokens) -> Any:
    return TreeLayout(weights, [preamble]).cache


def _choose(logits: torch.Tensor, temperature: float, draws: list[float]) -> list[int]:
    """A token for each row, from the whole distribution, by inverting its cumulative sum."""
    if temperature == 0:
        return logits.argmax(-1).tolist()
    cumulative = (logits.float() / temperature).softmax(-1).cumsum(-1)
    thresholds = cumulative[:, -1:] * (1 - torch.tensor(draws, device=logits.device))[:, None].clamp(min=1e-9)
    return torch.searchsorted(cumulative, thresholds)[:, 0].tolist()
