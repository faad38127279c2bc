"""Scores text on a vLLM or SGLang server, with only the tokenizer held locally."""

import math
import os
import threading
from collections.abc import Sequence
from typing import Any

from openai import APIError, OpenAI
from transformers import AutoTokenizer

from igfd.cancellation import in_threads
from igfd.models.secrets import hide_keys
from igfd.models.transport import guarded
from igfd.scorers.base import Pair, Scorer
from igfd.scorers.encoding import Encoded, encode

PAIRS_PER_REQUEST = 64
CONCURRENT_REQUESTS = 8
ABLE_SERVERS = "vLLM and SGLang can; llama.cpp, Ollama and OpenAI cannot."


class ServerScorer(Scorer):
    """`base_url` ends in /v1. `tokenizer` is a Hugging Face name or folder, if `model` is not one."""

    def __init__(
        self,
        base_url: str,
        model: str,
        *,
        api_key: str | None = None,
        tokenizer: str | None = None,
        timeout: float | None = None,
    ) -> None:
        self.base_url, self.model = base_url, model
        self.identity = f"{model} with the tokenizer {tokenizer or model} at {base_url}"
        api_key = api_key or os.environ.get("IGFD_SCORER_API_KEY") or "none"
        self._client = OpenAI(base_url=base_url, api_key=api_key.strip(), timeout=timeout or None)
        self._tokenizer = AutoTokenizer.from_pretrained(tokenizer or model, trust_remote_code=False)
        self._tokenizing = threading.Lock()

    def token_nll(self, pairs: Sequence[Pair]) -> list[list[float]]:
        with self._tokenizing:
            encoded = encode(list(pairs), self._tokenizer)
        distinct = sorted(set(encoded))
        batches = [distinct[start : start + PAIRS_PER_REQUEST] for start in range(0, len(distinct), PAIRS_PER_REQUEST)]
        scored = in_threads(self._score, batches, CONCURRENT_REQUESTS)
        bits = {pair: values for batch in scored for pair, values in batch.items()}
        return [list(bits[pair]) for pair in encoded]

    def _score(self, pairs: list[Encoded]) -> dict[Encoded, list[float]]:
        prompts = [[*context, *continuation] for context, continuation in pairs]
        # The prompt is echoed with its log-probabilities. Not every server allows a reply of no tokens.
        body = {"model": self.model, "prompt": prompts, "echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}
        try:
            with guarded(self._client):
                reply: Any = self._client.post("/completions", body=body, cast_to=object)
        except APIError as error:
            hide_keys(error, [self._client.api_key])
            if getattr(error, "status_code", None) not in (400, 404, 405, 422, 501):
                raise
            raise ValueError(
                f"The server refused to score with {self.model}: {error.message:.300}. Unless that is about the "
                f"model's name or length, this server cannot score given text. {ABLE_SERVERS}"
            ) from error
        choices = reply.get("choices") or [] if isinstance(reply, dict) else []
        echoed = {choice["index"]: (choice.get("logprobs") or {}).get("token_logprobs") for choice in choices}
        bits = {}
        for index, (pair, prompt) in enumerate(zip(pairs, prompts, strict=True)):
            values = echoed.get(index) or []
            if len(values) - len(prompt) not in (0, 1):
                raise ValueError(
                    f"The server gave {len(values)} log-probabilities for {len(prompt)} tokens, so it cannot score "
                    f"given text. {ABLE_SERVERS}"
                )
            bits[pair] = [-value / math.log(2) for value in values[len(pair[0]) : len(prompt)]]
        return bits
