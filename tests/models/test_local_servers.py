"""Real Ollama and llama-server, with a window of 512 tokens. The tests skip where these are not installed."""

import os
import shutil
import subprocess

import pytest
from huggingface_hub import hf_hub_download
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import HumanMessage
from langchain_ollama import ChatOllama
from langchain_openai import ChatOpenAI
from parts import SMALL, server_process

from igfd.models.hosted_reader import HostedReader
from igfd.models.reader import Request

pytestmark = pytest.mark.skipif(not shutil.which("ollama"), reason="needs Ollama, which also converts the model")

WINDOW = 512
FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
BRIEF = Request(max_tokens=2)


def pumps(count):
    """A prompt of about 7 tokens and 4 words for each pump."""
    return [HumanMessage(" ".join(f"Pump {n} is blue." for n in range(count)))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ollama")
    yield folder
    shutil.rmtree(folder)  # It holds three copies of the weights.


@pytest.fixture(scope="module")
def ollama(folder):
    for name in FILES:
        shutil.copy(hf_hub_download(SMALL, name), folder)
    (folder / "Modelfile").write_text("FROM .\nPARAMETER num_thread 1\n")
    # Ollama takes its address from the environment, and not from the arguments that the shell is given here.
    variables = f"HOME={folder} OLLAMA_MODELS={folder}/models OLLAMA_NO_CLOUD=1 OLLAMA_CONTEXT_LENGTH={WINDOW}"
    with server_process(["sh", "-c", f"OLLAMA_HOST=$2:$4 {variables} exec ollama serve", "sh"], folder, "/") as address:
        environment = os.environ | {"OLLAMA_HOST": address, "HOME": str(folder)}
        subprocess.run(["ollama", "create", "small"], cwd=folder, env=environment, check=True, capture_output=True)
        yield address


@pytest.mark.parametrize("api", ["native", "openai"])
def test_ollama_never_cuts_a_prompt_unnoticed(api, ollama):
    if api == "native":
        reader = HostedReader(ChatOllama(model="small", base_url=ollama))
    else:
        reader = HostedReader(ChatOpenAI(model="small", base_url=f"{ollama}/v1", api_key="none"))
    for _ in range(2):  # The second reading comes from its cache, and must be counted in full too.
        [[reply]], usage = reader.ask([pumps(10)], Request(max_tokens=2, enough_tokens=2))
        assert (usage["output_tokens"], reply.is_finished, reader.window) == (2, False, WINDOW)
    with pytest.raises(ContextOverflowError):
        reader.ask([pumps(80)], BRIEF)  # It is only a tenth too long.


@pytest.mark.skipif(not shutil.which("llama-server"), reason="needs llama-server")
def test_llama_server_s_shared_cache_loses_no_sample(ollama, folder, tmp_path):
    gguf = next(path for path in (folder / "models" / "blobs").iterdir() if is_gguf(path))
    with server_process(["llama-server", "-m", gguf, "-c", str(WINDOW), "-t", "1"], tmp_path, "/health") as address:
        reader = HostedReader(ChatOpenAI(model="small", base_url=f"{address}/v1", api_key="none", max_retries=0))
        [replies], usage = reader.ask([pumps(40)], Request(n=5, temperature=1, max_tokens=2))
        assert (len(replies), usage.get("failed")) == (5, None)
        with pytest.raises(ContextOverflowError):
            reader.ask([pumps(80)], BRIEF)


def is_gguf(path):
    with path.open("rb") as file:
        return file.read(4) == b"GGUF"
