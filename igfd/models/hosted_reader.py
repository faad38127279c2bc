"""Replies from any LangChain chat model, whatever it makes of `n`, `temperature` and `seed`."""

import random
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatGeneration

from igfd.cancellation import ContextThreadPool, in_threads, stop_if_cancelled
from igfd.models import ollama
from igfd.models.failures import is_cache_full, is_overflow, log_loss, rejected_field
from igfd.models.reader import Prompt, Reader, Reply, Request, finish_reason, generate, has_field, reply_of, usage_of
from igfd.models.request_fields import LIMIT_FIELDS, extra_body, least_thinking, takes_temperature, token_limit
from igfd.models.secrets import without_addresses
from igfd.models.transport import TIMEOUT_SECONDS, guarded
from igfd.models.turns import Turns
from igfd.records import StepUsage

CONCURRENT_REQUESTS = 8
PROOF = 2
SAMPLING_FIELDS = ("n", "temperature", "seed", "stream_usage")
NAME_FIELDS = ("model_name", "model", "model_id", "deployment_name", "openai_api_base", "base_url")
BYTES_PER_TOKEN = 3  # English has about 4, so a count errs on the high side

Response = list[ChatGeneration]


class HostedReader(Reader):
    def __init__(self, llm: BaseChatModel) -> None:
        self._is_ollama, self._has_asked_window = ollama.is_chat_ollama(llm), False
        self.llm = ollama.without_truncation(llm) if self._is_ollama else llm
        names = [getattr(llm, name) for name in NAME_FIELDS if has_field(llm, name)]
        names += [str(client.base_url)] if (client := getattr(llm, "root_client", None)) else []
        self.identity = " ".join([type(llm).__name__, *(name for name in names if isinstance(name, str))])
        self.window = getattr(llm, "num_ctx", None) or (llm.profile or {}).get("max_input_tokens")
        self.draws_together = has_field(llm, "n")
        # How often each field was rejected or ignored. Once is not proof, since a 400 can have other causes.
        self._refusals = Counter(n=0 if self.draws_together else PROOF)
        self._rejected_temperatures: set[float] = set()  # by value, since another may be within its range
        self._turns = Turns()

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(text.encode(errors="surrogatepass")) // BYTES_PER_TOKEN + 1 for text in texts]

    def ask(self, prompts: Sequence[Prompt], request: Request) -> tuple[list[list[Reply]], StepUsage]:
        drawn = in_threads(lambda prompt: self._draw(prompt, request), prompts, CONCURRENT_REQUESTS)
        replies = [[self._reply(choice) for response in each for choice in response][: request.n] for each in drawn]
        usage = usage_of(response for each in drawn for response in each)
        if failed := sum(request.n - len(each) for each in replies):
            usage["failed"] = failed
        return replies, usage

    def _reply(self, choice: ChatGeneration) -> Reply:
        if not (reply := reply_of(choice, self.llm)).is_finished:
            log_loss("A reply did not finish. The reason given", finish_reason(choice) or "none", self.llm)
        return reply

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
        stop_if_cancelled()
        errors = [error for future in futures if (error := future.exception())]
        responses += (future.result() for future in futures if not future.exception())
        if not responses:
            raise errors[0]
        for error in errors:
            log_loss("A sample was lost", error, self.llm)
        return responses

    def _send(
        self, prompt: Prompt, request: Request, seed: int | None, n: int | None = None, do_sample: bool = False
    ) -> Response:
        """Sends the request again without each field that the server rejects."""
        limit = token_limit(self.llm, request)
        rejected = {name for name, count in self._refusals.copy().items() if count >= PROOF}
        rejected |= {"temperature"} if request.temperature in self._rejected_temperatures else set()
        known = set(rejected)
        while True:
            wanted = self._fields(request, limit, do_sample) | {"n": n, "seed": seed}
            fields = dict.fromkeys(SAMPLING_FIELDS) | {name: wanted[name] for name in wanted.keys() - rejected}
            sent = [name for name, value in fields.items() if value is not None and has_field(self.llm, name)]
            was_alone = self._turns.one_at_a_time
            try:
                response = self._generate(prompt, request, fields)
                break
            except Exception as error:
                if is_cache_full(error) and not was_alone:
                    self._turns.one_at_a_time = True
                elif is_cache_full(error) and "n" in sent:
                    rejected.add("n")
                elif is_overflow(error) and limit != request.max_tokens:
                    limit = request.max_tokens  # vLLM wants room for all of our limit, but its window is a limit too.
                elif is_overflow(error):
                    raise ContextOverflowError(
                        f"The prompt is too long for the reader: {error}\n"
                        "Use a reader with a longer context or, for IGFD, lower context_tokens or evidence_count."
                    ) from error
                elif culprit := rejected_field(error, sent):
                    rejected.add(culprit)
                else:
                    raise
        self._refusals.update(rejected - known - {"n", "temperature"})
        if "temperature" in rejected:
            self._rejected_temperatures.add(request.temperature)
            warnings.warn(f"The reader rejects temperature={request.temperature}, so it uses its own.", stacklevel=1)
        return response

    def _fields(self, request: Request, limit: int | None, do_sample: bool) -> dict[str, Any]:
        optional = dict.fromkeys(LIMIT_FIELDS, limit) | {
            "temperature": request.temperature if takes_temperature(self.llm) else None,
            "stream_usage": True if request.on_text else None,
            "extra_body": extra_body(self.llm, request, limit, do_sample, self._is_ollama),
        }
        fields = {name: value for name, value in optional.items() if value is not None}
        return fields | least_thinking(self.llm, self._is_ollama) if request.is_inner else fields

    def _generate(self, prompt: Prompt, request: Request, fields: dict[str, Any]) -> Response:
        timeout = ollama.OLLAMA_TIMEOUT_SECONDS if self._is_ollama else TIMEOUT_SECONDS
        with self._turns.turn(), guarded(self.llm, timeout):
            [response] = generate(self.llm, [prompt], request.on_text, **fields)
            if not response:
                raise ValueError(f"{without_addresses(self.identity)} sent a reply with no choices.")
            self._is_ollama |= ollama.is_from_ollama(response[0])
            if self._is_ollama:
                if not self._has_asked_window:
                    self.window, self._has_asked_window = ollama.loaded_window(self.llm) or self.window, True
                ollama.raise_if_truncated(prompt, response[0], self.window)
        return response
