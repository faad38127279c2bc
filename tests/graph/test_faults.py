"""A provider that fails, and callers that give up or come in crowds."""

import asyncio
import gc
import signal
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import openai
import pytest
from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import FakeListChatModel
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langchain_openai import ChatOpenAI
from parts import SMALL, JsonHandler, WordScorer, completion, saying, serving, tiny_model, wait_until
from typer.testing import CliRunner

from igfd import create_graph
from igfd.cli import app
from igfd.models.choice import served_model
from igfd.scorers import HFScorer, ServerScorer

INPUTS = {"question": "Who built the mill?", "documents": ["The mill was built by Ola Berg."]}
KEY = "sk-0123456789abcdef"


@pytest.fixture
def server():
    """`fault` maps a request to None, "drop", "hang", or a status and a message."""
    state, released = SimpleNamespace(requests=[], headers=[], fault=lambda _: None), threading.Event()

    class Handler(JsonHandler):
        def do_POST(self):
            state.requests.append(request := self.read_json())
            state.headers.append(self.headers)
            fault = state.fault(request)
            if fault == "hang":
                released.wait()
            if fault not in ("hang", "drop"):
                status, body = (fault[0], {"error": {"message": fault[1]}}) if fault else completion(request)
                self.answer(status, body, [("Retry-After", "7")])

    with serving(Handler) as state.url:
        state.graph = lambda: create_graph(ChatOpenAI(model="m", base_url=state.url, api_key=KEY), WordScorer())
        yield state
        released.set()


FAULTS = [
    ((429, "slow down"), openai.RateLimitError),
    ((503, "busy"), openai.InternalServerError),
    ("drop", openai.APIConnectionError),
    ("hang", openai.APITimeoutError),
]


@pytest.mark.parametrize(("fault", "error"), FAULTS, ids=str)
def test_a_passing_fault_is_retried_and_a_lasting_one_is_raised(fault, error, server, monkeypatch):
    monkeypatch.setenv("IGFD_TIMEOUT", "0.5" if fault == "hang" else "")
    pauses = []
    monkeypatch.setattr("openai._base_client.time", SimpleNamespace(sleep=pauses.append))
    server.fault = lambda _: None if len(server.requests) == 2 else fault
    graph = server.graph()
    assert graph.invoke(INPUTS)["answer"] == "Ola"
    with pytest.raises(error):
        graph.invoke(INPUTS)
    assert len(server.requests) == 2 + 3
    assert (pauses == [7] * 3) == (fault not in ("drop", "hang"))


@pytest.mark.parametrize(("fault", "error"), [*FAULTS, ((401, KEY), openai.AuthenticationError)], ids=str)
def test_a_scoring_server_s_fault_is_raised_within_a_bound_and_with_no_key(fault, error, server, monkeypatch):
    monkeypatch.setattr("openai._base_client.time", SimpleNamespace(sleep=lambda _: None))
    server.fault = lambda _: fault
    with pytest.raises(error) as caught:
        ServerScorer(server.url, SMALL, api_key=f"{KEY}\n", timeout=0.3 if fault == "hang" else None).nll([("a", "b")])
    assert len(server.requests) == (1 if error is openai.AuthenticationError else 3)
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_an_answer_whose_check_failed_does_not_pass_as_checked(server):
    server.fault = lambda request: (403, "the cause") if "Their answer" in request["messages"][-1]["content"] else None
    with pytest.raises(openai.PermissionDeniedError, match="the cause"):
        server.graph().invoke(INPUTS | {"documents": ["The mill was built by Berg."]})


@pytest.mark.parametrize(
    "message",
    ["This model's maximum context length is 900 tokens.", "the request exceeds the available context size"],
)
def test_an_overflow_shrinks_the_context_and_keeps_the_evidence(message, server):
    inputs = INPUTS | {"documents": [*(f"Pump {n} is blue." for n in range(200)), *INPUTS["documents"]]}
    server.fault = lambda request: (400, message) if len(request["messages"][-1]["content"]) > 1000 else None
    result = server.graph().invoke(inputs)
    shown = server.requests[-1]["messages"][-1]["content"]
    assert (result["answer"], len(result["chains"])) == ("Ola", 5)
    assert "Ola Berg" in shown
    assert len(result["evidence"]) < result["usage"]["sentences"]["shown"] == shown.count("\n- ")

    server.fault = lambda _: (400, message)
    with pytest.raises(ContextOverflowError, match=r"(?s)context (length|size).*evidence_count"):
        server.graph().invoke(inputs)


@pytest.mark.parametrize("reply", ["", " \n", "<think>Answer: Ola"])
def test_an_empty_reply_is_no_answer(reply):
    result = create_graph(saying(reply), WordScorer()).invoke(INPUTS)
    assert (result["status"], result["answer"]) == ("no_valid_chain", None)


def test_a_key_that_the_server_quotes_is_in_no_error_and_no_trace(server):
    server.fault, tracer = lambda _: (401, f"Incorrect key: {KEY}"), RunCollectorCallbackHandler()
    with pytest.raises(openai.AuthenticationError, match=r"Incorrect key: \[hidden\]") as caught:
        server.graph().invoke(INPUTS, {"callbacks": [tracer]})

    def written(run):
        return str([run.inputs, run.outputs, run.error, run.extra, run.serialized, *map(written, run.child_runs)])

    assert "[hidden]" in written(tracer.traced_runs[0])
    assert KEY not in written(tracer.traced_runs[0]) + "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("name", "own", "sent"), [("m", "", "none"), ("openai:m", "", KEY), ("m", "ours", "ours")], ids=str
)
def test_openai_s_key_goes_to_another_server_only_when_asked(name, own, sent, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("IGFD_API_KEY", own)
    options = ["--method", "cot", "--llm", name, "--base-url", server.url]
    assert CliRunner().invoke(app, ["ask", "Who?", "-", *options], input="Ola.").stdout.strip() == "Answer: Ola"
    assert [headers["Authorization"] for headers in server.headers] == [f"Bearer {sent}"]


def test_another_server_s_key_never_goes_to_openai(monkeypatch):
    for name, value in {
        "OPENAI_API_KEY": KEY,
        "IGFD_API_KEY": "ours",
        "OPENAI_BASE_URL": "",
        "OPENAI_API_BASE": "",
    }.items():
        monkeypatch.setenv(name, value)
    assert served_model("openai:m", None).root_client.api_key == KEY


def test_ctrl_c_ends_the_command_while_a_server_hangs(server, tmp_path):
    server.fault = lambda _: "hang"
    (tmp_path / "notes.txt").write_text("Ola.")
    options = ["--method", "cot", "--llm", "m", "--base-url", server.url]
    command = [sys.executable, "-m", "igfd", "ask", "Who?", tmp_path / "notes.txt", *options]
    # A runner in the background ignores SIGINT, and its children would too.
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        try:
            wait_until(lambda: server.requests)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize(
    "call",
    [
        lambda graph: graph.invoke(INPUTS),
        lambda graph: graph.batch([INPUTS] * 2),
        lambda graph: list(graph.stream(INPUTS, stream_mode="messages")),
    ],
)
def test_ctrl_c_stops_a_call_s_work_in_every_thread(call, preset, server):
    def interrupt():
        wait_until(lambda: server.requests)
        handlers.append(signal.getsignal(signal.SIGINT))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    server.fault, handlers = lambda _: "hang", []
    llm = ChatOpenAI(model="m", base_url=server.url, api_key=KEY, timeout=20, max_retries=1)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        call(create_graph(llm, WordScorer(), preset=preset))
    assert [*handlers, signal.signal(signal.SIGINT, before)] == [signal.default_int_handler] * 2
    assert {headers["X-Stainless-Retry-Count"] for headers in server.headers} == {"0"}  # none was waited out


def questions(count):
    return [
        {"question": f"Who built mill {n}?", "documents": [f"Mill {m} was built by {n}." for m in range(n, n + 12)]}
        for n in range(count)
    ]


def test_32_calls_at_once_get_the_evidence_that_they_get_alone(tokenizer):
    graph = create_graph(
        saying("Answer: 1"),
        HFScorer(tiny_model("llama"), tokenizer=tokenizer),
        preset="fast",
        embeddings=False,
        reranker=False,
    )
    alone = list(map(graph.invoke, inputs := questions(32)))
    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(graph.invoke, inputs)) == alone
    assert asyncio.run(graph.abatch(inputs)) == alone


def test_memory_is_flat_over_500_questions():
    llm = FakeListChatModel(responses=["Answer: a miller"])
    graph = create_graph(llm, WordScorer(), preset="fast", embeddings=False, reranker=False)
    inputs = questions(500)

    def blocks_after(some):
        for each in some:
            graph.invoke(each)
        gc.collect()
        return sys.getallocatedblocks()

    full = blocks_after(inputs[:200])
    assert blocks_after(inputs[200:]) - full < 300 * 12  # a block for each sentence would be a leak
