"""How others score given text, on a model as transformers loads it. A pair is two tuples of tokens.

Both are stronger than the originals, which compute logits for every token.
"""

import math
import time
from functools import partial

import torch

BATCH_TOKENS = {"cpu": (192, 384, 768)}
ACCELERATOR_BATCH_TOKENS = (1024, 2048, 4096, 8192, 16384)


@torch.inference_mode()
def padded_batch(model, pairs):
    width, kept = max(len(a) + len(b) for a, b in pairs), max(len(b) for _, b in pairs)

    def on_the_left(rows, length, filler):
        return torch.tensor([[filler] * (length - len(row)) + list(row) for row in rows], device=model.device)

    tokens = on_the_left([a + b for a, b in pairs], width, -1)[:, :-1]
    mask = (tokens >= 0).long()
    inputs = {"attention_mask": mask, "position_ids": (mask.cumsum(1) - 1).clamp(min=0)} if len(pairs) > 1 else {}
    logits = model(tokens.clamp(min=0), logits_to_keep=kept, use_cache=False, **inputs).logits
    targets = on_the_left([b for _, b in pairs], kept, -100)
    losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), targets.flatten(), reduction="none")
    return (losses.view_as(targets).sum(1) / math.log(2)).tolist()


def one_pair_at_a_time(model, pairs):
    """LongLLMLingua's way."""
    return [padded_batch(model, [pair])[0] for pair in pairs]


def sorted_batches(model, tokens, pairs):
    """UPR's way."""
    waiting, bits = sorted(set(pairs), key=lambda pair: -sum(map(len, pair))), {}
    while waiting:
        size = max(tokens // sum(map(len, waiting[0])), 1)
        batch, waiting = waiting[:size], waiting[size:]
        bits.update(zip(batch, padded_batch(model, batch), strict=True))
    return [bits[pair] for pair in pairs]


def best_batches(model, trial):
    """`sorted_batches` at the size that is fastest on these pairs."""
    sizes = BATCH_TOKENS.get(model.device.type, ACCELERATOR_BATCH_TOKENS)
    ways = [partial(sorted_batches, model, tokens) for tokens in sizes]
    ways[0](trial[:8])  # warm-up
    return min(ways, key=lambda way: timed(way, trial)[1])


def timed(work, *arguments):
    start = time.perf_counter()
    output = work(*arguments)
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return output, time.perf_counter() - start


def compare(title, ways, jobs):
    """The ways take turns on each job. The first is the reference for the values, and the last for the time."""
    seconds, gaps = dict.fromkeys(ways, 0.0), dict.fromkeys(ways, 0.0)
    for score in ways.values():
        score(jobs[0][:8])  # warm-up
    for pairs in jobs:
        reference = None
        for name, score in ways.items():
            bits, taken = timed(score, pairs)
            reference = reference or bits
            seconds[name] += taken / len(jobs)
            gaps[name] = max(gaps[name], *(abs(a - b) for a, b in zip(bits, reference, strict=True)))
    print(f"\n{title}: {len(jobs)} questions, {sum(map(len, jobs))} pairs\n")
    print("| Way | Seconds a question | Times as long | Largest gap, bits |\n|---|---|---|---|")
    for name, taken in seconds.items():
        print(f"| {name} | {taken:.2f} | {taken / [*seconds.values()][-1]:.2f} | {gaps[name]:.4f} |", flush=True)
    return seconds
