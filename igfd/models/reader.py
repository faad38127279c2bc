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
from igfd.documents.words import SURROGATES
from igfd.models.sampling import Sampling
from igfd.models.secrets import hide_keys, keys_of
from igfd.records import StepUsage

Prompt = list[BaseMessage]
Listener = Callable[[str], None]

CHAIN_TOKENS = 384
FINISH_KEYS = ("finish_reason", "stop_reason", "done_reason")
# Servers have many more words for a reply that was cut off than for one that ended, so only the latter are listed.
FINISHED = {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed", "finish"}
# The chat models of these packages give a reason with every whole reply, so one with no reason was cut off.
GIVE_A_REASON = (
    "langchain_anthropic",
    "langchain_google_genai",
    "langchain_groq",
    "langchain_huggingface",
    "langchain_mistralai",
    "langchain_ollama",
    "langchain_openai",
)


@dataclass(frozen=True)
class Request(Sampling):
    """What a node asks of a reader. Its `max_tokens` is the user's own limit, if they set one."""

    drawn: int = 0  # A seed must not repeat the samples that were drawn before these.
    enough_tokens: int | None = None  # The reply is expected to be no longer. A chain of thought leaves it unset.
    on_text: Listener | None = None  # It is given a single reply so far, if the graph's caller streams messages.

    @property
    def local_limit(self) -> int:
        """A local model is stopped here if the user set no limit."""
        return self.enough_tokens or CHAIN_TOKENS

    @property
    def is_inner(self) -> bool:
        """Whether this is a short step on the way, such as a rewrite or a check, and not the answer itself."""
        return self.enough_tokens is not None and self.on_text is None

    def seed_for(self, llm: BaseChatModel) -> int | None:
        seed = getattr(llm, "seed", None) if self.seed is None else self.seed
        return None if seed is None else seed + self.drawn


@dataclass(frozen=True)
class Reply:
    text: str
    is_finished: bool  # It is known not to be cut off or filtered.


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

    def on_chat_model_start(self, serialized: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        serialized.pop("repr", None)  # It shows every field, and some models keep a key among their headers.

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
    encodable = [list(map(_without_surrogates, prompt)) for prompt in prompts]
    result = copy.generate(encodable, callbacks=callbacks, tags=[TAG_NOSTREAM], metadata=config.get("metadata"))
    return [[g for g in choices if isinstance(g, ChatGeneration)] for choices in result.generations]


def _without_surrogates(message: BaseMessage) -> BaseMessage:
    if isinstance(message.content, str) and SURROGATES.search(message.content):
        return message.model_copy(update={"content": SURROGATES.sub("\ufffd", message.content)})
    return message


def comes_from(llm: BaseChatModel, *packages: str) -> bool:
    """Tells a provider's models and their subclasses without importing its package, which may not be installed."""
    return any(base.__module__.partition(".")[0] in packages for base in type(llm).__mro__)


def has_field(llm: BaseChatModel, name: str) -> bool:
    return name in type(llm).model_fields


def finish_reason(generation: ChatGeneration) -> str | None:
    metadata = generation.message.response_metadata
    # LangChain's own name is surer, since a refusal ends with a plain "stop", but it calls every rare reason "other".
    reasons = (metadata.get(key) for key in ("normalized_finish_reason", *FINISH_KEYS))
    given = [str(reason).lower() for reason in reasons if reason]
    return next((reason for reason in given if reason != "other"), "other" if given else None)


def reply_of(generation: ChatGeneration, llm: BaseChatModel) -> Reply:
    needs_reason = comes_from(llm, *GIVE_A_REASON) if llm.require_finish_signal is None else llm.require_finish_signal
    reason = finish_reason(generation)
    return Reply(str(generation.message.text), reason in FINISHED if reason else not needs_reason)


def usage_of(responses: Iterable[Sequence[ChatGeneration]]) -> StepUsage:
    counts = [getattr(choices[0].message, "usage_metadata", None) or {} for choices in responses if choices]
    return StepUsage(
        calls=len(counts),
        input_tokens=sum(count.get("input_tokens", 0) for count in counts),
        output_tokens=sum(count.get("output_tokens", 0) for count in counts),
    )
