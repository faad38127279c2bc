"""Times scoring on MuSiQue questions of three or more hops, beside a loop and padded batches.

Every sentence is scored against every gold sub-question, in the paper's template. The three ways share one
model, take turns on each question, and include tokenisation.
"""

import argparse
import json
import math
import re
import time
from collections import Counter
from pathlib import Path

import torch
from langchain_core.documents import Document

from igfd.graph.models import DEFAULT_SCORER
from igfd.nodes.sentences import split_documents
from igfd.prompts.scoring import scoring_pair
from igfd.scorers import HFScorer


def pairs_of(record):
    hops = record["question_decomposition"]
    questions = [re.sub(r"#(\d)", lambda match: hops[int(match[1]) - 1]["answer"], hop["question"]) for hop in hops]
    sentences = split_documents([Document(paragraph["paragraph_text"]) for paragraph in record["paragraphs"]])
    return [scoring_pair("paper", sentence["text"], question) for question in questions for sentence in sentences]


@torch.inference_mode()
def one_pair_at_a_time(weights, pairs):
    """LongLLMLingua's way, though with logits only for the question, which it computes for every token."""
    bits = []
    for context, question in pairs:
        before = weights.tokenizer(context).input_ids
        after = weights.tokenizer(question, add_special_tokens=False).input_ids
        output = weights.model(weights.tensor([before + after[:-1]]), logits_to_keep=len(after), use_cache=False)
        loss = torch.nn.functional.cross_entropy(output.logits[0].float(), weights.tensor(after), reduction="sum")
        bits.append(loss.item() / math.log(2))
    return bits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="MuSiQue's JSON Lines. The last questions in it are used.")
    parser.add_argument("--questions", type=int, default=6)
    parser.add_argument("--scorer", default=DEFAULT_SCORER)
    parser.add_argument("--device")
    parser.add_argument("--dtype")
    arguments = parser.parse_args()

    with arguments.data.open(encoding="utf-8") as lines:
        records = [record for record in map(json.loads, lines) if len(record["question_decomposition"]) >= 3]
    jobs = [pairs_of(record) for record in records[-arguments.questions :]]
    packed = HFScorer(arguments.scorer, device=arguments.device, dtype=arguments.dtype)
    padded = HFScorer(packed.weights.model, tokenizer=packed.weights.tokenizer)
    padded.weights.packable_length = 0  # which leaves length-sorted padded batches, UPR's way
    ways = {"loop": lambda pairs: one_pair_at_a_time(packed.weights, pairs), "padded": padded.nll, "packed": packed.nll}

    for score in ways.values():
        score(pairs_of(records[0])[:30])  # warm-up
    seconds, gaps = Counter(), Counter()
    for pairs in jobs:
        bits = {}
        for name, score in ways.items():
            start = time.perf_counter()
            bits[name] = score(pairs)
            seconds[name] += time.perf_counter() - start
            gaps[name] = max(gaps[name], *(abs(a - b) for a, b in zip(bits[name], bits["loop"], strict=True)))

    print(f"{packed.identity} on {packed.weights.model.device}, {torch.get_num_threads()} threads")
    print(f"{len(jobs)} questions, {sum(map(len, jobs))} pairs\n")
    print("| Way | Seconds a question | Times as long as packed | Largest gap from the loop, bits |\n|---|---|---|---|")
    for name, total in seconds.items():
        print(f"| {name} | {total / len(jobs):.2f} | {total / seconds['packed']:.1f} | {gaps[name]:.4f} |")


if __name__ == "__main__":
    main()
