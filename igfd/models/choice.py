"""Turns what a user calls a model into a reader."""

import os
import sys

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from igfd.models.hosted_reader import HostedReader
from igfd.models.reader import Reader

OPENAI = "openai:"


def served_model(name: str | None, base_url: str | None) -> BaseChatModel:
    if not (name and name.removeprefix(OPENAI)):
        raise ValueError("A server needs the name of one of its models, as in --llm openai:gpt-4o-mini.")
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
            "llm must be a LangChain chat model, 'openai:NAME', or a Hugging Face name or folder, "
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
