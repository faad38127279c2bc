"""What the steps need of a chat model: n replies to each prompt, and what they cost."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables.config import ensure_config, get_callback_manager_for_config
from langgraph.constants import TAG_NOSTREAM

from igfd.cancellation import stop_if_cancelled
from igfd.models.sampling import Sampling
from igfd.models.secrets import hide_keys, keys_of
from igfd.records import StepUsage

Prompt = list[BaseMessage]
Listener = Callable[[str], None]

FINISH_KEYS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")
UNFINISHED = {"length", "max_tokens", "content_filter", "refusal", "safety"}


@dataclass(frozen=True)
class Request(Sampling):
    """What a node asks of a reader. Its `max_tokens` is the user's own limit, if they set one."""

    drawn: int = 0  # A seed must not repeat the samples that were drawn before these.
    enough_tokens: int = 384  # A local model is stopped here if the user set no limit.
    on_text: Listener | None = None  # It is given a single reply so far, if the graph's caller streams messages.

    def seed_for(self, llm: BaseChatModel) -> int | None:
        seed = getattr(llm, "seed", None) if self.seed is None else self.seed
        return None if seed is None else seed + self.drawn


@dataclass(frozen=True)
class Reply:
    text: str
    is_finished: bool  # not cut off or filtered


class Reader(ABC):
    llm: BaseChatModel
    identity: str  # tells this model's replies from another's in a cache
    window: int | None  # the tokens that it takes, when known
    is_local = False  # its logits and hidden states are at hand
    is_small = False  # a small local model, for which less context is faster and no worse
    draws_together: bool  # n samples cost one reading of the prompt

    @abstractmethod
    def ask(self, prompts: Sequence[Prompt], request: Request) -> tuple[list[list[Reply]], StepUsage]:
        """For each prompt `request.n` separate draws, less any that failed. Raises if all of a prompt's did."""

    @abstractmethod
    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...


class _TextSoFar(BaseCallbackHandler):
    raise_error = True

    def __init__(self, listener: Listener) -> None:
        self._listener, self._text = listener, ""

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **kwargs: Any) -> None:
        stop_if_cancelled()
        self._text += chunk.text if chunk else token
        self._listener(self._text)


class _UsageOnce(BaseCallbackHandler):
    """Each choice repeats the usage of its whole response, and a tracer would add them up."""

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        for choice in (choice for choices in response.generations for choice in choices[1:]):
            if isinstance(message := getattr(choice, "message", None), AIMessage):
                message.usage_metadata = None


class _WithoutKeys(BaseCallbackHandler):
    def __init__(self, llm: BaseChatModel) -> None:
        self._keys = keys_of(llm)

    def on_llm_error(self, error: BaseException, *, response: LLMResult | None = None, **kwargs: Any) -> None:
        hide_keys(error, self._keys)
        if response:
            response.generations.clear()  # it holds the server's raw reply


def generate(
    llm: BaseChatModel, prompts: Sequence[Prompt], on_text: Listener | None, **fields: Any
) -> list[list[ChatGeneration]]:
    """One traced call of a copy of the model, with those of the fields that it has. Its tokens reach no stream."""
    stop_if_cancelled()
    config = ensure_config()
    callbacks = get_callback_manager_for_config({"callbacks": config.get("callbacks")})
    callbacks.handlers[:0] = [_UsageOnce(), _WithoutKeys(llm)]  # before any tracer
    # A cache would answer every sampling call alike, and a stream would interleave the n choices.
    fields["cache"] = llm.cache if fields.get("temperature") == 0 else False
    if on_text:
        callbacks.add_handler(_TextSoFar(on_text))
    else:
        fields |= {"disable_streaming": True, "streaming": False}
    copy = llm.model_copy(update={name: value for name, value in fields.items() if has_field(llm, name)})
    result = copy.generate(list(prompts), callbacks=callbacks, tags=[TAG_NOSTREAM], metadata=config.get("metadata"))
    return [[g for g in choices if isinstance(g, ChatGeneration)] for choices in result.generations]


def has_field(llm: BaseChatModel, name: str) -> bool:
    return name in type(llm).model_fields


def reply_of(generation: ChatGeneration) -> Reply:
    metadata = generation.message.response_metadata
    reasons = {str(metadata.get(key)).lower() for key in FINISH_KEYS}
    is_finished = reasons.isdisjoint(UNFINISHED) and metadata.get("status") != "incomplete"
    return Reply(str(generation.message.text), is_finished)


def usage_of(responses: Iterable[Sequence[ChatGeneration]]) -> StepUsage:
    counts = [getattr(choices[0].message, "usage_metadata", None) or {} for choices in responses if choices]
    return StepUsage(
        calls=len(counts),
        input_tokens=sum(count.get("input_tokens", 0) for count in counts),
        output_tokens=sum(count.get("output_tokens", 0) for count in counts),
    )
