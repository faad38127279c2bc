"""Checks and then times scoring and sampling on a model of Qwen3-8B's shape, with random weights and tokens.

It needs torch, transformers and about 40 GB on a GPU, and downloads nothing. --tiny runs the same code on a CPU.
"""

import argparse
import random
from functools import partial

import torch
from peers import best_batches, compare, one_pair_at_a_time, timed
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast, Qwen3Config

from igfd.models.engine.decoder import Decoder
from igfd.models.sampling import Sampling
from igfd.scorers import HFScorer

QWEN3_8B = {"hidden_size": 4096, "intermediate_size": 12288, "num_attention_heads": 32, "num_key_value_heads": 8}
TINY = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 8}
CHAINS = 5


def random_scorer(device, dtype, **shape):
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(WordLevel({"x": 0}, unk_token="x")))
    with torch.device(device):
        model = AutoModelForCausalLM.from_config(Qwen3Config(eos_token_id=None, pad_token_id=0, **shape), dtype=dtype)
    return HFScorer(model, tokenizer=tokenizer)


def random_tokens(count):
    return tuple(random.choices(range(1, 1000), k=count))


def question_pairs(sentences):
    """With the lengths of a MuSiQue question of three hops, in the paper's template."""
    opening, closing = random_tokens(2), random_tokens(6)
    contexts = [opening + random_tokens(random.randint(10, 50)) + closing for _ in range(sentences)]
    return [(context, question) for question in map(random_tokens, (8, 10, 13)) for context in contexts]


def stock_chains(model, prompt, length, count, **options):
    tokens = torch.tensor([prompt], device=model.device)
    options = {"do_sample": True, "max_new_tokens": length, "num_return_sequences": count} | options
    return model.generate(tokens, attention_mask=torch.ones_like(tokens), **options)[:, len(prompt) :].tolist()


def check(scorer):
    model, pairs, prompt = scorer.weights.model, question_pairs(12), random_tokens(40)
    bits = torch.tensor(list(map(sum, scorer.encoded_nll(pairs))))
    torch.testing.assert_close(bits, torch.tensor(one_pair_at_a_time(model, pairs)), atol=0.01, rtol=0)
    [[completion]] = Decoder(scorer.weights).generate([prompt], Sampling(max_tokens=12))
    assert [completion.tokens] == stock_chains(model, prompt, 12, 1, do_sample=False)
    print("In float32, on two layers, the scores and a greedy reply equal the stock ones.")


def time_scoring(scorer, sentences, side):
    model, jobs = scorer.weights.model, [question_pairs(sentences) for _ in range(3)]
    ways = {
        "one forward pass for each pair": partial(one_pair_at_a_time, model),
        "length-sorted padded batches": best_batches(model, question_pairs(sentences)),
        "HFScorer": lambda pairs: list(map(sum, scorer.encoded_nll(pairs))),
    }
    seconds = compare("Scoring", ways, jobs)["HFScorer"] * len(jobs)
    # Only what cannot be avoided counts: each distinct prefix once, and logits where a token is predicted.
    pairs = [pair for job in jobs for pair in job]
    prefixes = {(a + b)[:end] for a, b in pairs for end in range(1, len(a + b))}
    predicting = {a + b[:end] for a, b in pairs for end in range(len(b))}
    layers = sum(weight.numel() for weight in model.model.layers.parameters())
    rate = 2 * (layers * len(prefixes) + model.lm_head.weight.numel() * len(predicting)) / seconds
    square = torch.randn(side, side, device=model.device, dtype=model.dtype)
    peak = 2 * side**3 / min(timed(torch.matmul, square, square)[1] for _ in range(10))
    print(f"\nScoring ran at {rate / peak:.0%} of the measured matrix rate, {peak / 1e12:.2f} TFLOP/s.")


def time_sampling(weights, prompt_tokens, length):
    decoder, sampling = Decoder(weights), Sampling(n=CHAINS, temperature=1, max_tokens=length)
    ways = {
        "five stock calls": lambda prompt: [stock_chains(weights.model, prompt, length, 1) for _ in range(CHAINS)],
        "stock batched generate": lambda prompt: stock_chains(weights.model, prompt, length, CHAINS),
        "igfd": lambda prompt: decoder.generate([prompt], sampling),
    }
    print(f"\n| {CHAINS} chains of {length} tokens after {prompt_tokens} | Seconds |\n|---|---|")
    for name, draw in ways.items():
        _, *times = (timed(draw, random_tokens(prompt_tokens))[1] for _ in range(3))  # the first warms up
        print(f"| {name} | {sum(times) / len(times):.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true")
    is_tiny = parser.parse_args().tiny
    if not (is_tiny or torch.cuda.is_available()):
        parser.error("There is no CUDA device. Try --tiny.")
    random.seed(0)
    torch.manual_seed(0)
    device, shape = ("cpu", TINY | {"vocab_size": 1000}) if is_tiny else ("cuda", QWEN3_8B)
    check(random_scorer(device, torch.float32, num_hidden_layers=2, **shape))
    scorer = random_scorer(device, torch.bfloat16, num_hidden_layers=2 if is_tiny else 36, **shape)
    time_scoring(scorer, *((4, 64) if is_tiny else (85, 8192)))
    time_sampling(scorer.weights, *((20, 4) if is_tiny else (2000, 64)))


if __name__ == "__main__":
    main()
