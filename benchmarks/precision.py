"""Compares the reader in int8 with the reader in floats: its speed, and how often it predicts the same token."""

import argparse
from collections import Counter

import torch
from peers import timed

from igfd import LocalChatModel
from igfd.eval import Subset, load_data
from igfd.models.engine.kv_cache import new_cache
from igfd.models.engine.tree_layout import TreeLayout, read_trie
from igfd.models.engine.trie import Trie
from igfd.roles import DEFAULT_READER

TOKENS = 384
STEPS = 8
CHAINS = 5


def predictions(weights, tokens):
    trie = Trie()
    trie.add(tokens)
    return read_trie(weights, new_cache(weights.model.config), trie, torch.arange(len(tokens)), TOKENS).float()


def speeds(weights, tokens):
    """The seconds to read these tokens, and to take a step of five chains after them."""
    layout, reading = timed(TreeLayout, weights, [tokens])
    layout.extend([0] * CHAINS, tokens[:CHAINS])
    return reading, sum(timed(layout.extend, range(CHAINS), tokens[:CHAINS])[1] for _ in range(STEPS)) / STEPS


@torch.inference_mode()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--limit", type=int, default=4, help="Texts from each data set.")
    parser.add_argument("--llm", default=DEFAULT_READER)
    parser.add_argument("--dtype", default="float", help="What int8 is compared with.")
    arguments = parser.parse_args()

    both = [LocalChatModel(arguments.llm, dtype=dtype).weights for dtype in (arguments.dtype, "int8")]
    documents = (
        each.passages
        for source in arguments.data
        for each in load_data(source, Subset(half="second", limit=arguments.limit)).examples
    )
    texts = ("\n".join(text for _, text in passages) for passages in documents)
    samples = [tuple(both[0].tokenizer(text).input_ids[:TOKENS]) for text in texts]
    totals = Counter()
    for tokens in samples:
        exact, rounded = (predictions(weights, tokens).log_softmax(-1) for weights in both)
        is_same, is_sure = exact.argmax(-1) == rounded.argmax(-1), exact.amax(-1).exp() > 0.5
        totals.update(tokens=len(tokens), same=int(is_same.sum()), sure=int(is_sure.sum()))
        totals.update(
            same_if_sure=int(is_same[is_sure].sum()), divergence=float((exact.exp() * (exact - rounded)).sum())
        )
    print(
        f"Of {totals['tokens']} tokens, the likeliest is the same for {totals['same'] / totals['tokens']:.1%}, and for "
        f"{totals['same_if_sure'] / max(totals['sure'], 1):.1%} of the {totals['sure']} with a probability over a "
        f"half. The mean KL divergence is {totals['divergence'] / totals['tokens']:.3f} nats."
    )
    for weights in both:
        reading, step = map(sum, zip(*(speeds(weights, tokens) for tokens in samples[:3]), strict=True))
        read = sum(map(len, samples[:3]))
        print(f"{weights.identity}: {read / reading:.0f} tokens a second, {len(samples[:3]) / step:.1f} steps a second")


if __name__ == "__main__":
    main()
