"""A LangChain chat model over local weights."""

import re
from collections.abc import Iterator
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun, Callbacks
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, HumanMessage
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult, LLMResult
from pydantic import ConfigDict, PrivateAttr

from igfd.models.engine.chat_template import ChatTemplate, Turn
from igfd.models.engine.decoder import Completion, Decoder
from igfd.models.engine.loading import Device, Source, load_weights
from igfd.models.engine.trie import Tokens
from igfd.models.engine.weights import Weights
from igfd.models.sampling import Sampling, sampling_fields

ROLES = {"human": "user", "ai": "assistant"}
LANGCHAINS_OWN = {"stream", "tags", "metadata", "run_name", "run_id"}  # arguments that are not about sampling


class LocalChatModel(BaseChatModel, Sampling):  # type: ignore[misc]  # Pydantic takes only the dataclass's fields.
    """Reads a prompt once for `n` samples, and decodes the prompts of one `generate` call together.

    It takes the same model arguments as `HFScorer`, and shares its weights when they are equal.
    """

    model_config = ConfigDict(extra="forbid")

    _decoder: Decoder = PrivateAttr()
    _template: ChatTemplate = PrivateAttr()
    _batch: Iterator[ChatResult] | None = PrivateAttr(None)

    def __init__(
        self,
        model: Source,
        *,
        device: Device | None = None,
        dtype: str | None = None,
        quantize: str | None = None,
        tokenizer: Any = None,
        **fields: Any,
    ) -> None:
        super().__init__(**fields)
        self.__post_init__()
        weights = load_weights(model, device=device, dtype=dtype, quantize=quantize, tokenizer=tokenizer)
        self._decoder, self._template = Decoder(weights), ChatTemplate(weights)

    @property
    def weights(self) -> Weights:
        return self._decoder.weights

    @property
    def _llm_type(self) -> str:
        return "igfd-local"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return {"model_name": self.weights.name, "weights": self.weights.identity} | sampling_fields(self)

    def tokens_of(self, messages: list[BaseMessage]) -> Tokens:
        return self._template.encode([_turn(message) for message in messages])

    def last_state(self, messages: list[BaseMessage]) -> list[float]:
        return self._decoder.last_state(self.tokens_of(messages), self._preamble(messages))

    def generate(
        self,
        messages: list[list[BaseMessage]],
        stop: list[str] | None = None,
        callbacks: Callbacks = None,
        **kwargs: Any,
    ) -> LLMResult:
        if len(messages) == 1 and kwargs.get("n", self.n) == 1:
            return super().generate(messages, stop, callbacks, **kwargs)
        # LangChain asks for one prompt after another. A copy decodes them all at the first, and hands them out.
        together = self.model_copy(update={"cache": False, "disable_streaming": True})
        together._batch = self._results(messages, stop, kwargs)
        return BaseChatModel.generate(together, messages, stop, callbacks, **kwargs)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return next(self._batch or self._results([messages], stop, kwargs))

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        [prompt], sampling, preamble = self._request([messages], stop, kwargs)
        sent, held = 0, max(map(len, stop or [""]))
        for completion in self._decoder.stream(prompt, sampling, preamble):
            if completion.finish_reason:
                last = AIMessageChunk(content=completion.text[sent:], usage_metadata=_usage(prompt, [completion]))
                yield ChatGenerationChunk(message=last, generation_info=self._info(completion))
            # Neither half of a character nor the start of a stop word may be sent.
            elif (end := len(completion.text.rstrip("\ufffd")) - held) > sent:
                yield ChatGenerationChunk(message=AIMessageChunk(content=completion.text[sent:end]))
                sent = end

    def _results(
        self, conversations: list[list[BaseMessage]], stop: list[str] | None, overrides: dict[str, Any]
    ) -> Iterator[ChatResult]:
        prompts, sampling, preamble = self._request(conversations, stop, overrides)
        for prompt, group in zip(prompts, self._decoder.generate(prompts, sampling, preamble), strict=True):
            # As with OpenAI, each choice carries the whole request's usage.
            messages = [AIMessage(completion.text, usage_metadata=_usage(prompt, group)) for completion in group]
            yield ChatResult(
                generations=[
                    ChatGeneration(message=message, generation_info=self._info(completion))
                    for message, completion in zip(messages, group, strict=True)
                    if completion.finish_reason != "dropped"
                ]
            )

    def _request(
        self, conversations: list[list[BaseMessage]], stop: list[str] | None, overrides: dict[str, Any]
    ) -> tuple[list[Tokens], Sampling, Tokens]:
        if unknown := overrides.keys() - sampling_fields(self).keys() - LANGCHAINS_OWN:
            raise TypeError(f"LocalChatModel takes {list(sampling_fields(self))}, not {sorted(unknown)}.")
        fields = {name: overrides.get(name, value) for name, value in sampling_fields(self).items()}
        ends = [*filter(None, [fields["until"]]), *(f"(?={re.escape(word)})" for word in stop or [])]
        fields["until"] = "|".join(ends) or None
        if fields["contrast"] and not fields["contrast_with"]:
            raise ValueError("A contrast needs contrast_with, the messages to set against the prompt.")
        fields["contrast_with"] = self.tokens_of(fields["contrast_with"]) if fields["contrast"] else ()
        return list(map(self.tokens_of, conversations)), Sampling(**fields), self._preamble(conversations[0])

    def _preamble(self, messages: list[BaseMessage]) -> Tokens:
        return self.tokens_of([*messages[:-1], HumanMessage("")]) if len(messages) > 1 else ()

    def _info(self, completion: Completion) -> dict[str, Any]:
        return {"finish_reason": completion.finish_reason, "model_name": self.weights.name}


def _usage(prompt: Tokens, completions: list[Completion]) -> UsageMetadata:
    written = sum(len(completion.tokens) for completion in completions)
    return {"input_tokens": len(prompt), "output_tokens": written, "total_tokens": len(prompt) + written}


def _turn(message: BaseMessage) -> Turn:
    return getattr(message, "role", ROLES.get(message.type, message.type)), message.text
