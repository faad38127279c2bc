"""Replies from any LangChain chat model, whatever it makes of `n`, `temperature` and `seed`."""

import random
import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.exceptions import ContextOverflowError, ModelInvalidRequestError
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatGeneration

from igfd.cancellation import ContextThreadPool, in_threads
from igfd.models.reader import Prompt, Reader, Reply, Request, generate, has_field, reply_of, usage_of
from igfd.models.timeout import timeout_seconds
from igfd.records import StepUsage

CONCURRENT_REQUESTS = 8
OVERFLOW = re.compile(r"context (length|size|window)|maximum model length")  # in vLLM's, SGLang's and llama.cpp's words
PROOF = 2
SAMPLING_FIELDS = ("n", "temperature", "seed", "stream_usage")
LIMIT_FIELDS = ("max_tokens", "max_output_tokens", "num_predict")
NAME_FIELDS = ("model_name", "model", "model_id", "deployment_name", "openai_api_base", "base_url")
BYTES_PER_TOKEN = 3  # English has about 4, so a count errs on the high side
# `transformers serve` ignores n, and the temperature too unless it is told to sample.
DO_SAMPLE = {"generation_config": '{"do_sample": true}'}

Response = list[ChatGeneration]


class HostedReader(Reader):
    def __init__(self, llm: BaseChatModel) -> None:
        self.llm = llm
        names = [getattr(llm, name) for name in NAME_FIELDS if has_field(llm, name)]
        names += [str(client.base_url)] if (client := getattr(llm, "root_client", None)) else []
        self.identity = " ".join([type(llm).__name__, *(name for name in names if isinstance(name, str))])
        self.window = (llm.profile or {}).get("max_input_tokens")
        self.draws_together = has_field(llm, "n")
        # How often each field was rejected or ignored. Once is not proof, since a 400 can have other causes.
        self._refusals = Counter(n=0 if self.draws_together else PROOF)
        self._rejected_temperatures: set[float] = set()  # by value, since another may be within its range

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(text.encode()) // BYTES_PER_TOKEN + 1 for text in texts]

    def ask(self, prompts: Sequence[Prompt], request: Request) -> tuple[list[list[Reply]], StepUsage]:
        drawn = in_threads(lambda prompt: self._draw(prompt, request), prompts, CONCURRENT_REQUESTS)
        replies = [[reply_of(choice) for response in each for choice in response][: request.n] for each in drawn]
        usage = usage_of(response for each in drawn for response in each)
        if failed := sum(request.n - len(each) for each in replies):
            usage["failed"] = failed
        return replies, usage

    def _draw(self, prompt: Prompt, request: Request) -> list[Response]:
        """One request for all the samples where that works, and one for each that is still missing."""
        seed = request.seed_for(self.llm)
        if request.n == 1:
            return [self._send(prompt, request, seed=seed)]
        responses = [] if self._refusals["n"] >= PROOF else [self._send(prompt, request, n=request.n, seed=seed)]
        missing = request.n - sum(map(len, responses))
        self._refusals["n"] = self._refusals["n"] + 1 if missing > 0 else 0
        if missing <= 0:
            return responses
        # Equal requests would get equal replies from a seeded server or a caching proxy.
        seeds = random.Random(seed).sample(range(2**31), missing)
        with ContextThreadPool(CONCURRENT_REQUESTS) as pool:
            futures = [pool.submit(self._send, prompt, request, seed=seed, do_sample=True) for seed in seeds]
        responses += (future.result() for future in futures if not future.exception())
        return responses or [futures[0].result()]

    def _send(
        self, prompt: Prompt, request: Request, seed: int | None, n: int | None = None, do_sample: bool = False
    ) -> Response:
        wanted: dict[str, object] = {"n": n, "temperature": request.temperature, "seed": seed}
        if request.on_text:
            wanted["stream_usage"] = True
        if do_sample and isinstance(extra_body := getattr(self.llm, "extra_body", False), dict | None):
            wanted["extra_body"] = DO_SAMPLE | (extra_body or {})
        limits = dict.fromkeys(LIMIT_FIELDS, request.max_tokens) if request.max_tokens else {}
        rejected = {name for name in wanted if self._refusals[name] >= PROOF}
        rejected |= {"temperature"} if request.temperature in self._rejected_temperatures else set()
        while True:
            sent = {name: value for name, value in wanted.items() if value is not None and name not in rejected}
            try:
                fields = dict.fromkeys(SAMPLING_FIELDS) | sent | limits | _time_limit(self.llm)
                [response] = generate(self.llm, [prompt], request.on_text, **fields)
                break
            except Exception as error:
                if _is_overflow(error):
                    raise ContextOverflowError(
                        f"The prompt is too long for the reader: {error}\n"
                        "Use a reader with a longer context or, for IGFD, lower context_tokens or evidence_count."
                    ) from error
                if not (culprit := _rejected_field(error, sent)):
                    raise
                rejected.add(culprit)
        if not response:
            raise ValueError(f"{self.identity} sent a reply with no choices.")
        self._refusals.update(rejected - {"n", "temperature"})
        if "temperature" in rejected:
            self._rejected_temperatures.add(request.temperature)
            warnings.warn(f"The reader rejects temperature={request.temperature}, so it uses its own.", stacklevel=1)
        return response


def _time_limit(llm: Any) -> dict[str, Any]:
    """`ChatOpenAI` has none unless it is given one, and would wait for ever on a server that hangs."""
    if getattr(getattr(llm, "root_client", None), "timeout", 0) is not None:
        return {}
    return {"model_kwargs": {"timeout": timeout_seconds(), **llm.model_kwargs}}


def _is_overflow(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    return (
        isinstance(error, ContextOverflowError) or status == 413 or bool(status == 400 and OVERFLOW.search(str(error)))
    )


def _rejected_field(error: Exception, sent: Collection[str]) -> str | None:
    # OpenAI's Responses client raises a TypeError for an argument that it lacks.
    is_invalid = isinstance(error, ModelInvalidRequestError | TypeError)
    if not (is_invalid or getattr(error, "status_code", None) in (400, 422)):
        return None
    complaint = getattr(error, "param", None) or str(error).partition("'input':")[0]  # not an echo of the request
    named = [name for name in ("temperature", "seed") if name in complaint]
    # No two servers name the others alike, so they are the suspects when nothing is named.
    return next((name for name in (*named, "n", "extra_body", "stream_usage") if name in sent), None)
