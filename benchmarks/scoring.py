"""Times scoring on the last MuSiQue questions of three or more hops, beside a loop and padded batches."""

import argparse
import json
import re
from functools import partial
from pathlib import Path

import torch
from langchain_core.documents import Document
from peers import best_batches, compare, one_pair_at_a_time
from transformers import AutoModelForCausalLM

from igfd.documents.sentences import split_documents
from igfd.prompts.scoring import scoring_pair
from igfd.roles import DEFAULT_SCORER
from igfd.scorers import HFScorer
from igfd.scorers.encoding import encode

DECOT_PARAGRAPHS = 8


def sentence_pairs(record, questions):
    sentences = split_documents([Document(paragraph["paragraph_text"]) for paragraph in record["paragraphs"]])
    return [scoring_pair("paper", sentence["text"], question) for question in questions for sentence in sentences]


def with_sub_questions(record):
    hops = record["question_decomposition"]
    filled = (re.sub(r"#(\d)", lambda match: hops[int(match[1]) - 1]["answer"], hop["question"]) for hop in hops)
    return sentence_pairs(record, list(filled))


def with_one_question(record):
    return sentence_pairs(record, [record["question"]])


def as_decot(record):
    """Five chains under 16 contexts. These differ from their first word, which is the worst case."""
    texts = [paragraph["paragraph_text"] for paragraph in record["paragraphs"]]
    context = " ".join([*texts[:DECOT_PARAGRAPHS], record["question"]])
    chains = [f" {number}. {texts[-1 - number % len(texts)][:160]}\nAnswer:" for number in range(5)]
    return [(f"{number} {context}{chain}", f" {record['answer']}") for number in range(16) for chain in chains]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="MuSiQue's JSON Lines.")
    parser.add_argument("--questions", type=int, default=6)
    parser.add_argument("--scorer", default=DEFAULT_SCORER)
    parser.add_argument("--device")
    parser.add_argument("--dtype")
    parser.add_argument("--decot", action="store_true", help="Time DeCoT's 80 pairs instead.")
    arguments = parser.parse_args()

    with arguments.data.open(encoding="utf-8") as lines:
        records = [record for record in map(json.loads, lines) if len(record["question_decomposition"]) >= 3]
    scorer = HFScorer(arguments.scorer, device=arguments.device, dtype=arguments.dtype)
    ours = scorer.weights.model
    stock = AutoModelForCausalLM.from_pretrained(arguments.scorer, dtype=ours.dtype).to(ours.device)
    ways = {"one forward pass for each pair": partial(one_pair_at_a_time, stock)}
    if not arguments.decot:  # where no two contexts fit one batch
        trial = encode(with_one_question(records[0]), scorer.weights.tokenizer)
        ways["length-sorted padded batches"] = best_batches(stock, trial)
        ways["the same with igfd's CPU kernels"] = best_batches(ours, trial)
    ways["HFScorer"] = lambda pairs: list(map(sum, scorer.encoded_nll(pairs)))
    print(f"{scorer.identity} on {ours.device}, {torch.get_num_threads()} threads")
    for pairs_of in [as_decot] if arguments.decot else [with_sub_questions, with_one_question]:
        jobs = [encode(pairs_of(record), scorer.weights.tokenizer) for record in records[-arguments.questions :]]
        compare(pairs_of.__name__.replace("_", " "), ways, jobs)


if __name__ == "__main__":
    main()
