"""Turns what a user calls a model into a reader."""

import os
import re
import sys

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from igfd.models.hosted_reader import HostedReader
from igfd.models.reader import Reader

OPENAI = "openai:"
PROVIDER = re.compile(r"[\w.-]{2,}:")  # A Hugging Face name has no colon, and a drive on Windows has one letter.


def names_a_provider(name: str | None) -> bool:
    return bool(name and PROVIDER.match(name) and not os.path.isdir(name))


def served_model(name: str | None, base_url: str | None) -> BaseChatModel:
    """With an address, the server is an OpenAI-compatible one, whose own names may have a colon, as in "qwen3:8b"."""
    if not name or PROVIDER.fullmatch(name):
        raise ValueError("A server needs the name of one of its models, as in --llm openai:gpt-4o-mini.")
    if not (base_url or name.startswith(OPENAI)):
        from langchain.chat_models import init_chat_model

        provider, _, model = name.partition(":")
        return init_chat_model(model, model_provider=provider)
    from langchain_openai import ChatOpenAI

    # Each key goes only where it belongs, unless the name asks for OpenAI's.
    address = base_url or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
    variables = ["IGFD_API_KEY"] * bool(address) + ["OPENAI_API_KEY"] * name.startswith(OPENAI)
    key = next(filter(None, map(os.environ.get, variables)), "").strip()
    if not (key or address):
        raise ValueError(f"{name} needs a key. Set OPENAI_API_KEY, or give the address of your own server.")
    return ChatOpenAI(model=name.removeprefix(OPENAI), base_url=base_url, api_key=SecretStr(key or "none"))


def reader_for(llm: object) -> Reader:
    if not isinstance(llm, BaseChatModel):
        raise TypeError(
            "llm must be a LangChain chat model, 'PROVIDER:NAME', or a Hugging Face name or folder, "
            f"not {type(llm).__name__}. In place of .bind() or .with_retry(), set the model's own fields."
        )
    if "torch" not in sys.modules:  # then it holds no local weights, and torch need not be loaded to tell
        return HostedReader(llm)
    from langchain_huggingface import ChatHuggingFace, HuggingFacePipeline

    from igfd.models.local_chat import LocalChatModel
    from igfd.models.local_reader import LocalReader

    if isinstance(llm, ChatHuggingFace) and isinstance(llm.llm, HuggingFacePipeline):
        # The pipeline ignores n, temperature and seed, and echoes the prompt, so only its weights are used.
        observers = {name: getattr(llm, name) for name in ("callbacks", "tags", "metadata")}
        llm = LocalChatModel(llm.llm.pipeline.model, tokenizer=llm.tokenizer, **observers)
    return LocalReader(llm) if isinstance(llm, LocalChatModel) else HostedReader(llm)
