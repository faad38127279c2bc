"""Models and reference computations that the tests share."""

import json
import math
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
import torch
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field
from transformers import AutoConfig, AutoModelForCausalLM

from igfd.scorers import Scorer

# It gives a name whole or by its last word alone, as the rounding falls, so tests of its answers look for "Berg".
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "harbour.md"
EXAMPLE_QUESTION = "In which town was the shipyard that built the ferry Marigold founded?"

ACCELERATORS = [
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")),
    pytest.param("balanced", marks=pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")),
    pytest.param("mps", marks=pytest.mark.skipif(not torch.backends.mps.is_available(), reason="needs MPS")),
]

TINY = {
    "vocab_size": 49152,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": 1024,
    "initializer_range": 0.3,  # large, so that a wrong mask or position changes the result
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
EXTRAS = {
    "qwen2_moe": EXPERTS | {"shared_expert_intermediate_size": 16},
    "qwen3_moe": EXPERTS,
    "gemma2": {"query_pre_attn_scalar": 8},
    "gemma3_text": {"query_pre_attn_scalar": 8},
}
LINEAR_ATTENTION = {
    "layer_types": ["linear_attention", "full_attention"],
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 2,
    "head_dim": 32,
}
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [4.0] * 4, "rope_theta": 1e4}
AWKWARD = {
    "sliding window": ("mistral", {"sliding_window": 16}),
    "mixed windows": ("gemma3_text", {"sliding_window": 16, "layer_types": ["sliding_attention", "full_attention"]}),
    "logit scaling": ("granite", {"logits_scaling": 8.0}),
    "soft cap": ("gemma2", {"final_logit_softcapping": 2.0, "attn_logit_softcapping": 2.0}),
    "convolution layer": ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    "linear attention layer": ("qwen3_5_text", LINEAR_ATTENTION),
    "alibi": ("mpt", {}),
    "bloom": ("bloom", {}),
}


def tiny_model(model_type, **overrides):
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, **TINY | EXTRAS.get(model_type, {}) | overrides)
    return AutoModelForCausalLM.from_config(config).eval()


def plain_bits(model, tokenizer, context, continuation):
    """Eq. 18 token by token, from one unpadded forward pass."""
    before = tokenizer(context).input_ids
    after = tokenizer(continuation, add_special_tokens=False).input_ids
    with torch.no_grad():
        logits = model(torch.tensor([before + after], device=model.device)).logits[0]
    probabilities = logits[len(before) - 1 :].cpu().double().softmax(-1)
    return [-math.log2(probabilities[place, token]) for place, token in enumerate(after)]


class WordScorer(Scorer):
    """A word costs 1 bit if the context has it and 9 if not, so that gains can be worked out by hand."""

    def token_nll(self, pairs):
        return [[1.0 if word in split(context) else 9.0 for word in split(text)] for context, text in pairs]


def split(text):
    return [word.strip(".,:?").lower() for word in text.split()]


class ScriptedModel(BaseChatModel):
    """For replies that no real model gives on demand. `script` maps the last message to text or a message."""

    script: Callable
    prompts: list = Field(default_factory=list, repr=False)  # LangChain takes the repr in every call

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, messages, stop=None, run_manager=None):
        self.prompts.append(messages)
        reply = self.script(messages[-1].text)
        return ChatResult(generations=[ChatGeneration(message=AIMessage(reply) if isinstance(reply, str) else reply)])


def saying(*replies):
    """Gives the replies in turn, and then the last one again."""
    rest = iter(replies)
    return ScriptedModel(script=lambda _: next(rest, replies[-1]))


def wait_until(condition, seconds=60, pause=0.01):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def cut_off(text):
    return AIMessage(text, response_metadata={"finish_reason": "length"})


class JsonHandler(BaseHTTPRequestHandler):
    def read_json(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for header in [("Content-Type", "application/json"), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def json_server(respond):
    """Yields the address of a loopback server. `respond` maps a request's body to a status and a body."""

    class Handler(JsonHandler):
        def do_POST(self):
            self.answer(*respond(self.read_json()))

    with serving(Handler) as address:
        yield f"{address}/v1"


def logprobs_reply(lists):
    choices = [{"index": i, "text": "", "logprobs": {"token_logprobs": values}} for i, values in enumerate(lists)]
    return 200, {"choices": choices[::-1]}


def scoring_server(model):
    """A stand-in for vLLM's completions endpoint."""

    @torch.no_grad()
    def echo(prompt):
        values = model(torch.tensor([prompt])).logits[0].log_softmax(-1)
        return [None, *(values[i, token].item() for i, token in enumerate(prompt[1:])), values[-1].max().item()]

    return json_server(lambda request: logprobs_reply(map(echo, request["prompt"])))


def completion(request):
    choice = {"message": {"role": "assistant", "content": "Answer: Ola"}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
    return 200, {"choices": [choice | {"index": index} for index in range(request.get("n", 1))], "usage": usage}


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def server_process(command, folder, health):
    """Yields the address of a real server on loopback, once its `health` path answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, log = f"http://127.0.0.1:{port}", folder / "log"
    with log.open("w") as output:
        server = subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)], stdout=output, stderr=output)

    def is_ready():
        assert server.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(address + health, trust_env=False).is_success

    try:
        wait_until(is_ready, seconds=300, pause=0.3)
        yield address
    finally:
        server.terminate()
        server.wait()
