"""The real ChatOpenAI, against a real server and against one that misbehaves on demand."""

import asyncio
import json
import sys
from itertools import count
from types import SimpleNamespace

import openai
import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.globals import set_llm_cache
from langchain_openai import ChatOpenAI
from parts import SMALL, WordScorer, json_server, server_process
from typer.testing import CliRunner

from igfd import create_graph
from igfd.cli import app

INPUTS = {
    "question": "Who built the mill?",
    "documents": ["Soup is served at noon.", "The mill was built by Ola Berg."],
}


@pytest.fixture(scope="module")
def real_server(tmp_path_factory):
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", SMALL]
    with server_process(command, tmp_path_factory.mktemp("server"), "/health") as address:
        yield f"{address}/v1"


def test_a_long_answer_streams_from_a_real_server(real_server):
    llm = ChatOpenAI(model=SMALL, base_url=real_server, api_key="none", max_tokens=48)
    graph = create_graph(llm, WordScorer(), answer_style="long")
    events = list(graph.stream(INPUTS, stream_mode=["messages", "values"]))
    result = events[-1][1]
    assert "".join(event[0].content for mode, event in events if mode == "messages") == result["answer"]
    assert "Berg" in result["answer"]
    assert result["usage"]["steps"]["sample"]["output_tokens"] > 0


def test_the_paper_s_procedure_through_a_real_server_that_ignores_n(real_server, scorer):
    llm = ChatOpenAI(model=SMALL, base_url=real_server, api_key="none", max_tokens=24)
    result = asyncio.run(create_graph(llm, scorer, preset="paper", seed=0).ainvoke(INPUTS))
    assert len(result["chains"]) == 5
    assert len({chain["text"] for chain in result["chains"]}) > 2
    assert result["evidence"][0]["text"] == "The mill was built by Ola Berg."
    assert result["usage"]["steps"]["decompose_sentences"]["output_tokens"] > 0


def test_the_command_through_a_real_server(real_server, chat, tmp_path):
    (tmp_path / "notes.txt").write_text("\n\n".join(INPUTS["documents"]))
    options = ["--llm", SMALL, "--base-url", real_server, "--preset", "fast", "--max-tokens", "32", "--json"]
    run = CliRunner().invoke(app, ["ask", INPUTS["question"], str(tmp_path / "notes.txt"), *options])
    assert "Berg" in json.loads(run.stdout)["answer"]


@pytest.fixture
def server():
    """Gives each choice a new answer. `refuse` may return a status and a message for a request."""
    numbers = count()

    def respond(request):
        fake.requests.append(request)
        if refusal := fake.refuse(request):
            return refusal[0], {"error": {"message": refusal[1]}}
        messages = [{"role": "assistant", "content": f"Answer: {next(numbers)}"} for _ in range(fake.n(request))]
        return 200, {
            "choices": [{"message": message, "finish_reason": fake.finish_reason} for message in messages],
            "usage": {"prompt_tokens": 100, "completion_tokens": 3 * len(messages)},
        }

    def graph(**fields):
        llm = ChatOpenAI(model="m", base_url=url, api_key="none", max_retries=0, **fields)
        return create_graph(llm, WordScorer(), check_answers=False)  # its answers are in no document

    fake = SimpleNamespace(requests=[], finish_reason="stop", graph=graph)
    fake.refuse, fake.n = lambda _: None, lambda request: request.get("n", 1)
    with json_server(respond) as url:
        yield fake


def answers(result):
    return {chain["answer"] for chain in result["chains"]}


def test_five_samples_are_one_request_and_billed_once(server):
    result = server.graph(temperature=0, n=2).invoke(INPUTS | {"settings": {"temperature": 0.9, "max_tokens": 50}})
    [request] = server.requests
    assert (request["n"], request["temperature"], request["max_completion_tokens"]) == (5, 0.9, 50)
    assert len(answers(result)) == 5
    assert result["usage"]["steps"]["sample"] == {"calls": 1, "input_tokens": 100, "output_tokens": 15}


def test_a_streamed_run_does_not_interleave_the_samples(server):
    events = list(server.graph(streaming=True).stream(INPUTS, stream_mode=["messages", "values"]))
    assert {mode for mode, _ in events} == {"values"}
    assert answers(events[-1][1]) == set("01234")


def test_a_server_that_ignores_n_gets_requests_that_differ(server):
    server.n = lambda _: 1
    assert len(answers(server.graph(seed=7).invoke(INPUTS))) == 5
    assert len({request["seed"] for request in server.requests}) == 5


@pytest.mark.parametrize(
    ("field", "message"),
    [("n", "n_cmpl cannot exceed the slots"), ("temperature", "Unsupported value: 'temperature'")],
)
@pytest.mark.filterwarnings("ignore:The reader rejects")
def test_a_rejected_field_is_dropped_and_not_sent_again(field, message, server):
    server.refuse = lambda request: (400, message) if field in request else None
    graph = server.graph()
    assert [len(answers(graph.invoke(INPUTS))) for _ in range(3)] == [5] * 3
    assert sum(field in request for request in server.requests) == (2 if field == "n" else 1)


def test_one_stray_refusal_does_not_split_every_later_request(server):
    server.refuse = lambda _: (400, "The model is still loading") if len(server.requests) == 1 else None
    graph = server.graph()
    graph.invoke(INPUTS)
    assert graph.invoke(INPUTS)["usage"]["steps"]["sample"]["calls"] == 1


def test_one_rejected_temperature_does_not_cost_the_others(server):
    server.refuse = lambda request: (400, "temperature is above 1") if request.get("temperature", 0) > 1 else None
    graph = server.graph()
    with pytest.warns(UserWarning, match="rejects temperature=1.5"):
        graph.invoke(INPUTS | {"settings": {"temperature": 1.5}})
    graph.invoke(INPUTS | {"settings": {"temperature": 0.2}})
    assert [request.get("temperature") for request in server.requests] == [1.5, None, 0.2]


def test_a_strict_server_that_ignores_n_still_gives_five_samples(server):
    server.n = lambda _: 1
    server.refuse = lambda request: (422, "Extra inputs are not permitted") if "generation_config" in request else None
    assert len(answers(server.graph(extra_body={"top_k": 9}).invoke(INPUTS))) == 5
    assert all(request["top_k"] == 9 for request in server.requests)


def test_a_global_cache_does_not_repeat_samples(server):
    server.n = lambda _: 1
    set_llm_cache(InMemoryCache())
    try:
        graph, inputs = server.graph(), INPUTS | {"settings": {"seed": 1}}
        assert len(answers(graph.invoke(inputs)) | answers(graph.invoke(inputs))) == 10
    finally:
        set_llm_cache(None)


def test_one_failed_sample_shows_and_does_not_lose_the_answer(server):
    turns = count()
    server.n, server.refuse = lambda _: 1, lambda _: (500, "down") if next(turns) == 2 else None
    result = server.graph().invoke(INPUTS)
    assert (result["status"], len(result["chains"])) == ("answered", 4)
    assert result["usage"]["steps"]["sample"]["failed"] == 1


@pytest.mark.parametrize(
    ("status", "error", "requests"), [(401, openai.AuthenticationError, 1), (400, openai.BadRequestError, 2)]
)
def test_an_error_is_raised_with_its_cause(status, error, requests, server):
    server.refuse = lambda _: (status, "the cause")
    with pytest.raises(error, match="the cause"):
        server.graph().invoke(INPUTS)
    assert len(server.requests) == requests


@pytest.mark.parametrize("finish_reason", ["length", "content_filter"])
def test_an_unfinished_reply_casts_no_vote(finish_reason, server):
    server.finish_reason = finish_reason
    assert server.graph().invoke(INPUTS)["status"] == "no_valid_chain"
