"""Each provider's real client, against a mock of its server."""

import json
import traceback
from concurrent.futures import CancelledError
from threading import Barrier, Event

import pytest
from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import HumanMessage
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from parts import WordScorer
from provider_mock import KEY, MODELS, TEXT, provider_mock

from igfd import create_graph
from igfd.cancellation import stopped_by
from igfd.models.choice import names_a_provider, served_model
from igfd.models.hosted_reader import HostedReader
from igfd.models.reader import Reply, Request

INPUTS = {"question": "How many pumps are there?", "documents": ["There are 12 pumps."]}
MANY = INPUTS | {"documents": [*(f"Valve {n} is blue." for n in range(200)), *INPUTS["documents"]]}
PROMPT = [HumanMessage("How many pumps are there?")]
INNER = Request(enough_tokens=10)


@pytest.fixture
def server():
    with provider_mock() as state:
        state.llm = lambda provider, **fields: MODELS[provider](state.url, **fields)
        state.reader = lambda provider, **fields: HostedReader(state.llm(provider, **fields))
        state.graph = lambda provider, **fields: create_graph(state.llm(provider, **fields), WordScorer())
        yield state


def replies(reader, request=None, prompt=PROMPT):
    return reader.ask([prompt], request or Request())[0][0]


@pytest.mark.parametrize("provider", MODELS)
def test_every_provider_answers_with_five_chains(provider, server, caplog):
    result = server.graph(provider).invoke(INPUTS | {"settings": {"stop_when_settled": False}})
    assert (result["answer"], len(result["chains"])) == ("12", 5)
    assert not [record for record in caplog.records if record.name == "igfd"]


@pytest.mark.parametrize(
    ("name", "variable"), [("anthropic:claude-opus-5-6", "ANTHROPIC_BASE_URL"), ("ollama:qwen3:8b", "OLLAMA_HOST")]
)
def test_a_provider_is_chosen_by_name(name, variable, server, monkeypatch):
    monkeypatch.setenv(variable, server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert create_graph(name, WordScorer()).invoke(INPUTS)["answer"] == "12"
    assert server.requests[0]["model"] == name.partition(":")[2]


def test_only_a_provider_s_name_is_taken_for_one(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run:3").mkdir()
    assert not any(map(names_a_provider, [None, "Qwen/Qwen3-8B", r"C:\models\qwen", "run:3", "./runs/12:30"]))
    assert served_model("qwen3:8b", server.url).model_name == "qwen3:8b"
    with pytest.raises(ValueError, match=r"(?s)Unsupported provider='qwen3'.*ollama"):
        served_model("qwen3:8b", None)
    with pytest.raises(ValueError, match="needs the name"):
        served_model("ollama:", None)


@pytest.mark.filterwarnings("error:The reader rejects")
@pytest.mark.parametrize(
    ("provider", "model", "is_sent"),
    [
        ("anthropic", "claude-opus-5-6", False),
        ("anthropic", "claude-haiku-4-5", True),
        ("openai", "gpt-6-astra", False),
        ("gemini", "gemini-3.5-flash", False),
        ("gemini", "gemini-2.5-flash-lite", True),
    ],
)
def test_a_temperature_goes_only_to_a_model_that_takes_one(provider, model, is_sent, server):
    fields = {"use_responses_api": False} if provider == "openai" else {}
    replies(server.reader(provider, model=model, **fields), Request(temperature=0.7))
    assert ['"temperature": 0.7' in json.dumps(request) for request in server.requests] == [is_sent]


def test_a_temperature_that_the_client_refuses_without_a_profile_is_left_out(server):
    with pytest.warns(UserWarning, match="rejects temperature"):
        assert replies(server.reader("anthropic", model="claude-opus-5-6", profile={})) == [Reply(TEXT, True)]


@pytest.mark.parametrize("provider", MODELS.keys() - {"huggingface"})  # which has a time-out of its own
def test_no_provider_waits_for_ever(provider, server, monkeypatch):
    monkeypatch.setenv("IGFD_TIMEOUT", "0.05")
    server.fault = lambda _: "hang"
    with pytest.raises(Exception, match=r"(?i)timed out|time-?out"):
        replies(server.reader(provider, **{} if provider == "ollama" else {"max_retries": 0}))


def test_a_model_s_own_time_out_and_its_other_calls_are_left_alone(server):
    seen = []
    for fields in ({"timeout": 7}, {}):
        reader = server.reader("openai", **fields)
        hooks = reader.llm.root_client._client.event_hooks["response"]
        hooks.append(lambda response: seen.append(response.request.extensions["timeout"]["read"]))
        replies(reader)
        reader.llm.invoke(PROMPT)
        hooks.pop()
    assert seen == [7, 7, 120, None]


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_a_cancelled_call_sends_no_retries(provider, server):
    reader, gone = server.reader(provider), Event()
    server.fault = lambda _: gone.set() or (503, "busy")
    with stopped_by(gone), pytest.raises(CancelledError):
        reader._draw(PROMPT, Request())  # `ask` would return without waiting for the retries.
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "reason"),
    [
        *((provider, None) for provider in MODELS),
        *(("openai", reason) for reason in ("abort", "error", "model_length", "context_exceeded")),
        ("anthropic", "model_context_window_exceeded"),
        ("anthropic", "refusal"),
        ("gemini", "RECITATION"),
        ("ollama", "length"),
    ],
)
def test_a_reply_that_is_not_known_to_have_finished_casts_no_vote(provider, reason, server, caplog):
    server.reason = reason
    assert server.graph(provider).invoke(INPUTS)["status"] == "no_valid_chain"
    assert "A reply did not finish" in caplog.text


def test_other_words_for_an_end_and_models_that_give_none_are_trusted(server):
    for server.reason in ("eos", "eos_token", "stop_sequence"):
        assert replies(server.reader("openai")) == [Reply(TEXT, True)]
    server.reason = None
    assert replies(server.reader("openai", require_finish_signal=False)) == [Reply(TEXT, True)]
    assert replies(HostedReader(FakeListChatModel(responses=[TEXT]))) == [Reply(TEXT, True)]


@pytest.mark.parametrize(
    ("provider", "fault"),
    [
        ("openai", (429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 51000.")),
        ("anthropic", (400, "prompt is too long: 210000 tokens > 200000 maximum")),
        ("ollama", (400, "the input length exceeds the context length")),
        ("huggingface", (422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.")),
    ],
)
def test_a_request_that_is_too_large_shrinks(provider, fault, server):
    server.fault = lambda request: fault if len(request["messages"][-1]["content"]) > 1000 else None
    result = server.graph(provider).invoke(MANY | {"settings": {"samples": 1}})
    assert result["answer"] == "12"
    assert len(server.requests[0]["messages"][-1]["content"]) > 1000
    assert result["usage"]["sentences"]["shown"] == server.requests[-1]["messages"][-1]["content"].count(" is blue") + 1


def test_ollama_is_told_not_to_cut_and_tells_its_window(server):
    llm = server.llm("ollama")
    replies(reader := HostedReader(llm))
    llm.invoke(PROMPT)
    assert [(request.get("truncate"), request.get("shift")) for request in server.requests] == [
        (False,) * 2,
        (None,) * 2,
    ]
    assert reader.window == 4096


@pytest.mark.parametrize("provider", ["ollama", "openai"])
@pytest.mark.parametrize(("read", "is_cut"), [(4096, True), (4095, True), (4090, False), (5, False), (4, True)])
def test_ollama_s_counts_give_a_cut_away(provider, read, is_cut, server):
    server.fingerprint, server.prompt_tokens = "fp_ollama", read
    if is_cut:
        with pytest.raises(ContextOverflowError, match="num_ctx"):
            replies(server.reader(provider))
    else:
        assert replies(server.reader(provider)) == [Reply(TEXT, True)]


def test_samples_that_crowd_a_shared_cache_are_drawn_again_in_turn(server):
    together = Barrier(5, timeout=60)

    def fault(request):
        if len(server.requests) <= 5:
            return (500, "Context size has been exceeded.") if together.wait() else None

    reader = server.reader("openai", max_retries=0)
    server.fault = lambda request: (
        (400, "n_cmpl cannot be greater than the number of slots") if "n" in request else None
    )
    for _ in range(2):
        replies(reader, Request(n=5))
    server.requests.clear()
    server.fault = fault
    assert replies(reader, Request(n=5)) == [Reply(TEXT, True)] * 5
    assert len(server.requests) == 5 + 4

    server.fault = lambda _: (500, "Context size has been exceeded.")
    with pytest.raises(ContextOverflowError):
        replies(reader)


SERVED = {"max_completion_tokens": 2058, "max_tokens": 2058, "chat_template_kwargs": {"enable_thinking": False}}
THINKING = {"thinking": {"type": "enabled", "budget_tokens": 9000}}


@pytest.mark.parametrize(
    ("provider", "fields", "inner"),
    [
        ("openai", {}, SERVED),
        ("openai", {"model": "gpt-4o", "max_tokens": 50}, {"max_completion_tokens": 50, "chat_template_kwargs": None}),
        ("openai", {"model": "gpt-5.5"}, {"max_completion_tokens": 2058, "reasoning_effort": "none"}),
        ("anthropic", {"model": "claude-opus-5-6"}, {"max_tokens": 2058, "output_config": {"effort": "low"}}),
        ("anthropic", THINKING, {"max_tokens": 2058, "thinking": None}),
        ("ollama", {}, {"think": False, "options": {"num_predict": 2058, "temperature": 0}}),
    ],
)
def test_an_inner_call_is_bounded_and_thinks_little_unlike_an_answer(provider, fields, inner, server):
    reader = server.reader(provider, **fields)
    replies(reader, INNER)
    replies(reader)
    first, second = ({name: request.get(name) for name in inner} for request in server.requests)
    assert first == inner
    assert "max_tokens" in fields or all(second[name] != value for name, value in inner.items())


def test_gemini_s_inner_calls_think_little(server):
    replies(server.reader("gemini"), INNER)
    config = server.requests[0]["generationConfig"]
    assert (config["maxOutputTokens"], *config["thinkingConfig"].values()) == (2058, "MINIMAL")


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("chat_template_kwargs", "Unknown parameter"),
        ("max_completion_tokens", "This model's maximum context length is 2048 tokens."),
    ],
)
def test_what_bounds_an_inner_call_never_makes_it_fail(field, message, server):
    server.fault = lambda request: (400, message) if field in request else None
    assert replies(server.reader("openai"), INNER) == [Reply(TEXT, True)]


def test_an_endpoint_that_rejects_n_still_gives_five_samples(server):
    server.fault = lambda request: (422, "`n` must be 1") if request.get("n") else None
    assert len(replies(server.reader("huggingface"), Request(n=5, temperature=1))) == 5


@pytest.mark.parametrize("provider", MODELS)
def test_a_key_that_any_provider_quotes_is_in_no_error_and_no_trace(provider, server):
    server.fault, tracer = lambda _: (401, f"Incorrect key: {KEY}"), RunCollectorCallbackHandler()
    with pytest.raises(Exception, match=r"Incorrect key: \[hidden\]") as caught:
        server.graph(provider).invoke(INPUTS, {"callbacks": [tracer]})

    def written(run):
        return str([run.inputs, run.outputs, run.error, run.extra, run.serialized, *map(written, run.child_runs)])

    assert KEY not in written(tracer.traced_runs[0]) + "".join(traceback.format_exception(caught.value))


def test_a_lost_sample_is_logged_with_its_cause_and_no_key(server, caplog):
    faults = iter([(403, f"{KEY} is over its quota")])
    server.fault = lambda _: next(faults, None)
    assert len(replies(server.reader("anthropic"), Request(n=5))) == 4
    [message] = [record.getMessage() for record in caplog.records if record.name == "igfd"]
    assert "A sample was lost" in message
    assert "[hidden] is over its quota" in message


def test_a_lone_surrogate_is_sent_as_a_replacement_character(server):
    inputs = INPUTS | {"documents": ["There are 12 \ud83d pumps."], "settings": {"instructions": "Be \udc80 brief."}}
    assert server.graph("openai").invoke(inputs)["answer"] == "12"
    assert json.dumps(server.requests[0]).count(r"\ufffd") == 2
