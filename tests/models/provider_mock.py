"""A loopback server that speaks each provider's protocol, and each provider's real chat model pointed at it."""

from contextlib import contextmanager
from threading import Event
from types import SimpleNamespace

from langchain_anthropic import ChatAnthropic
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_huggingface import ChatHuggingFace, HuggingFaceEndpoint
from langchain_ollama import ChatOllama
from langchain_openai import ChatOpenAI
from parts import JsonHandler, serving

KEY = "sk-0123456789abcdef"
TEXT = "Answer: 12"
WHOLE = object()  # This stands for the provider's own word for a reply that ended.

MODELS = {
    "openai": lambda url, **own: ChatOpenAI(**{"model": "m"} | own, base_url=f"{url}/v1", api_key=KEY),
    "anthropic": lambda url, **own: ChatAnthropic(**{"model": "claude-haiku-4-5"} | own, base_url=url, api_key=KEY),
    "gemini": lambda url, **own: ChatGoogleGenerativeAI(
        **{"model": "gemini-3.5-flash", "max_retries": 2} | own, base_url=url, api_key=KEY
    ),
    "ollama": lambda url, **own: ChatOllama(
        model="m", base_url=url, client_kwargs={"headers": {"Authorization": f"Bearer {KEY}"}}, **own
    ),
    "huggingface": lambda url: ChatHuggingFace(
        llm=HuggingFaceEndpoint(
            endpoint_url=url,
            huggingfacehub_api_token=KEY,
            server_kwargs={"headers": {"Authorization": f"Bearer {KEY}"}},
        )
    ),
}


def reply(path, request, state):
    def reason(own):
        return own if state.reason is WHOLE else state.reason

    message, read = {"role": "assistant", "content": TEXT}, state.prompt_tokens
    if path.endswith("/messages"):
        content, usage = [{"type": "text", "text": TEXT}], {"input_tokens": read, "output_tokens": 3}
        return message | {
            "id": "1",
            "model": "m",
            "content": content,
            "stop_reason": reason("end_turn"),
            "usage": usage,
        }
    if "generateContent" in path:
        candidate = {"content": {"role": "model", "parts": [{"text": TEXT}]}, "finishReason": reason("STOP")}
        return {"candidates": [candidate] * request["generationConfig"].get("candidateCount", 1)}
    if path == "/api/chat":
        ending = {"done_reason": reason("stop"), "prompt_eval_count": read, "eval_count": 3}
        return {"message": message, "done": bool(state.reason)} | (ending if state.reason else {})
    choices = [{"index": i, "message": message, "finish_reason": reason("stop")} for i in range(request.get("n") or 1)]
    usage = {"prompt_tokens": read, "completion_tokens": 3, "total_tokens": read + 3}
    return {"choices": choices, "usage": usage, "system_fingerprint": state.fingerprint}


@contextmanager
def provider_mock():
    """`fault` maps a request to None, "hang", or a status and a message."""
    state = SimpleNamespace(requests=[], fault=lambda _: None, reason=WHOLE, prompt_tokens=1000, fingerprint="")
    state.loaded, released = [{"name": "m:latest", "context_length": 4096}], Event()

    class Handler(JsonHandler):
        def do_GET(self):
            self.answer(200 if self.path == "/api/ps" else 404, {"models": state.loaded})

        def do_POST(self):
            state.requests.append(request := self.read_json())
            if (fault := state.fault(request)) == "hang":
                released.wait()
            elif fault:
                self.answer(fault[0], {"error": {"code": fault[0], "message": fault[1]}}, [("Retry-After-Ms", "1")])
            else:
                self.answer(200, reply(self.path, request, state))

    with serving(Handler) as state.url:
        try:
            yield state
        finally:
            released.set()
