"""The reference selectors, which rank the same sentences as IGFD does, each with its title."""

import random
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from igfd.eval.examples import Example, Span, as_documents
from igfd.nodes.material import presented
from igfd.nodes.sentences import split_documents
from igfd.nodes.shortlist import LexicalIndex, distinct

Relevance = Callable[[str, Sequence[str]], Sequence[float]]  # of each text to a question

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
BATCH_PAIRS = 16


def ranked_spans(example: Example, relevance: Relevance) -> list[Span]:
    sentences = split_documents(as_documents(example.passages))
    texts = [presented(sentence, titles=True) for sentence in sentences]
    kept = distinct(texts)
    values = relevance(example.question, [texts[index] for index in kept]) if kept else []
    ranked = (sentences[index] for _, index in sorted(zip(values, kept, strict=True), key=lambda pair: -pair[0]))
    return [Span(sentence["document"], sentence["start"], sentence["end"]) for sentence in ranked]


def by_chance(seed: int | None, question: str, texts: Sequence[str]) -> list[float]:
    chance = random.Random(f"{seed} {question}")
    return [chance.random() for _ in texts]


def by_bm25(question: str, texts: Sequence[str]) -> list[float]:
    return list(LexicalIndex(texts).scores(question))


class CrossEncoder:
    def __init__(self, device: str | None) -> None:
        from huggingface_hub import try_to_load_from_cache
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from igfd.models.loading import DEVICE_MAPS, best_device

        if device is None or device in DEVICE_MAPS:  # it is too small to spread over several GPUs
            device = "cuda" if best_device() in DEVICE_MAPS else best_device()
        self._model = AutoModelForSequenceClassification.from_pretrained(CROSS_ENCODER, dtype="float32")
        self._model.to(device).requires_grad_(False)
        self._tokenizer = AutoTokenizer.from_pretrained(CROSS_ENCODER)
        self._lock = threading.Lock()  # a fast tokenizer is not safe from several threads
        revision = Path(str(try_to_load_from_cache(CROSS_ENCODER, "config.json"))).parent.name
        self.identity = f"{CROSS_ENCODER}@{revision} float32"

    def __call__(self, question: str, texts: Sequence[str]) -> list[float]:
        by_length = sorted(texts, key=len)  # so that little of a batch is padding
        values: dict[str, float] = {}
        for start in range(0, len(texts), BATCH_PAIRS):
            batch = by_length[start : start + BATCH_PAIRS]
            with self._lock:
                pairs = self._tokenizer(
                    [question] * len(batch), batch, padding=True, truncation=True, return_tensors="pt"
                )
                logits = self._model(**pairs.to(self._model.device)).logits
            values.update(zip(batch, logits[:, 0].tolist(), strict=True))
        return [values[text] for text in texts]
