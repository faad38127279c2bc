"""Checks and then times scoring and sampling on the default models' shapes and on Qwen3-8B's, with random weights.

It needs torch, transformers and about 30 GB on a GPU, and downloads nothing. --tiny runs the same code on a CPU.
"""

import argparse
import random
from functools import partial
from statistics import median

import torch
from peers import best_batches, compare, one_pair_at_a_time, timed
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from igfd.models.engine.architectures import PACKABLE
from igfd.models.engine.decoder import Decoder
from igfd.models.sampling import Sampling
from igfd.scorers import HFScorer

SIZES = "vocab_size hidden_size intermediate_size num_hidden_layers num_attention_heads num_key_value_heads head_dim"
SHAPES = {
    "SmolLM2-135M": ("llama", 49152, 576, 1536, 30, 9, 3, 64),
    "SmolLM3-3B": ("smollm3", 128256, 2048, 11008, 36, 16, 4, 128),
    "Qwen3-8B": ("qwen3", 151936, 4096, 12288, 36, 32, 8, 128),
}
TINY = (1000, 32, 64, 2, 4, 2, 8)
CHAINS = 5


def random_scorer(device, dtype, architecture, *sizes, **fields):
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(WordLevel({"x": 0}, unk_token="x")))
    fields |= dict(zip(SIZES.split(), sizes, strict=True), max_position_embeddings=8192)
    config = AutoConfig.for_model(architecture, bos_token_id=None, eos_token_id=None, pad_token_id=0, **fields)
    with torch.device(device):
        return HFScorer(AutoModelForCausalLM.from_config(config, dtype=dtype), tokenizer=tokenizer)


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


def check(scorer, length):
    model, pairs, prompt = scorer.weights.model, question_pairs(12), random_tokens(40)
    bits = torch.tensor(list(map(sum, scorer.encoded_nll(pairs))))
    torch.testing.assert_close(bits, torch.tensor(one_pair_at_a_time(model, pairs)), atol=0.01, rtol=0)
    prompts = [prompt, prompt[:30] + random_tokens(5), random_tokens(9)]
    groups = Decoder(scorer.weights).generate(prompts, Sampling(max_tokens=length))
    for each, [completion] in zip(prompts, groups, strict=True):
        assert [completion.tokens] == stock_chains(model, each, length, 1, do_sample=False), model.config.model_type


def time_scoring(name, scorer, sentences, side):
    model, jobs = scorer.weights.model, [question_pairs(sentences) for _ in range(3)]
    ways = {
        "one forward pass for each pair": partial(one_pair_at_a_time, model),
        "length-sorted padded batches": best_batches(model, question_pairs(sentences)),
        "HFScorer": lambda pairs: list(map(sum, scorer.encoded_nll(pairs))),
    }
    seconds = compare(f"Scoring with {name}", ways, jobs)["HFScorer"] * len(jobs)
    # Only what cannot be avoided counts: each distinct prefix once, and logits where a token is predicted.
    pairs = [pair for job in jobs for pair in job]
    prefixes = {(a + b)[:end] for a, b in pairs for end in range(1, len(a + b))}
    predicting = {a + b[:end] for a, b in pairs for end in range(len(b))}
    layers = sum(weight.numel() for weight in model.model.layers.parameters())
    rate = 2 * (layers * len(prefixes) + model.lm_head.weight.numel() * len(predicting)) / seconds
    square = torch.randn(side, side, device=model.device, dtype=model.dtype)
    peak = 2 * side**3 / min(timed(torch.matmul, square, square)[1] for _ in range(10))
    print(f"\nScoring ran at {rate / peak:.0%} of the measured matrix rate, {peak / 1e12:.2f} TFLOP/s.")


def time_sampling(name, weights, prompt_tokens, length):
    decoder, sampling = Decoder(weights), Sampling(n=CHAINS, temperature=1, max_tokens=length)
    ways = {
        "one stock call, for one chain": lambda prompt: stock_chains(weights.model, prompt, length, 1),
        "stock batched generate": lambda prompt: stock_chains(weights.model, prompt, length, CHAINS),
        "igfd": lambda prompt: decoder.generate([prompt], sampling),
    }
    print(f"\n| {name}, {CHAINS} chains of {length} tokens after about {prompt_tokens} | Seconds |\n|---|---|")
    for way, draw in ways.items():
        # The first warms up. Each prompt has another length, as in use.
        _, *times = (timed(draw, random_tokens(prompt_tokens + random.randrange(200)))[1] for _ in range(4))
        print(f"| {way} | {median(times):.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true")
    is_tiny = parser.parse_args().tiny
    if not (is_tiny or torch.cuda.is_available()):
        parser.error("There is no CUDA device. Try --tiny.")
    random.seed(0)
    torch.manual_seed(0)
    device, shapes = ("cpu", {"a tiny model": ("qwen3", *TINY)}) if is_tiny else ("cuda", SHAPES)
    checked = ["qwen3"] if is_tiny else sorted(PACKABLE)
    for architecture in checked:
        # With large weights, a wrong mask or position changes the result.
        check(random_scorer(device, torch.float32, architecture, *TINY, initializer_range=0.3), 24)
    print(f"In float32, the scores and greedy replies equal the stock ones for {', '.join(checked)}.")
    for name, shape in shapes.items():
        scorer = random_scorer(device, torch.bfloat16, *shape)
        time_scoring(name, scorer, *((4, 64) if is_tiny else (85, 8192)))
        time_sampling(name, scorer.weights, *((20, 4) if is_tiny else (1500, 64)))


if __name__ == "__main__":
    main()
