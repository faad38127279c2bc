"""The real LangSmith client, against a loopback server that keeps what it is sent."""

import email
import json
import uuid
from collections import defaultdict
from types import SimpleNamespace

import langsmith
import pytest
from langchain_openai import ChatOpenAI
from langsmith.schemas import Example
from parts import JsonHandler, WordScorer, completion, json_server, saying, serving

from igfd import create_graph
from igfd.eval.langsmith import answer_evaluator, as_target, evidence_evaluator

KEY = "sk-not-for-traces"
DOCUMENTS = ["Ola built the mill.", *(f"Filler number {n} is here." for n in range(200))]
INPUTS = {"question": "Who built the mill?", "documents": DOCUMENTS}


@pytest.fixture
def capture():
    received = []

    class Handler(JsonHandler):
        def do_GET(self):
            self.answer(200, {})

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
            self.do_GET()

    with serving(Handler) as address:
        yield SimpleNamespace(client=langsmith.Client(address, api_key="none"), received=received)


def runs_in(requests):
    runs = defaultdict(dict)
    for part in (part for request in requests for part in email.message_from_bytes(request).get_payload()):
        _, run, *field = part.get_param("name", header="Content-Disposition").split(".")
        value = json.loads(part.get_payload(decode=True))
        runs[run] |= {field[0]: value} if field else value
    return runs


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_trace_is_one_tidy_tree_with_no_key(capture, is_async):
    with json_server(completion) as address, langsmith.tracing_context(enabled=True, client=capture.client):
        graph = create_graph(ChatOpenAI(model="m", base_url=address, api_key=KEY), WordScorer())
        await graph.ainvoke(INPUTS) if is_async else graph.invoke(INPUTS)
    capture.client.flush()

    runs = runs_in(capture.received)
    parents = [(run["name"], runs.get(run.get("parent_run_id"), {}).get("name")) for run in runs.values()]
    steps = "split classify decompose_question decompose_sentences score select causal_prompt sample vote"
    expected = [("igfd", None), ("scorer", "score"), ("ChatOpenAI", "sample"), *((s, "igfd") for s in steps.split())]
    assert sorted(parents) == sorted(expected)

    named = {run["name"]: run for run in runs.values()}
    top = named["scorer"]["outputs"]["top_sentences"]["Who built the mill?"]
    assert (top[0], len(top)) == ({"text": "Ola built the mill.", "gain": 24}, 10)
    assert named["ChatOpenAI"]["extra"]["metadata"]["usage_metadata"]["total_tokens"] == 18
    assert named["vote"]["outputs"]["answer"] == "Ola"
    assert "Filler number 199" not in json.dumps([named[name] for name in ("split", "score", "select", "vote")])
    assert not any(KEY.encode() in request for request in capture.received)


def test_an_evaluation_scores_and_with_tracing_off_sends_nothing(capture):
    golds = [
        {"answer": ["Berg", "Ola"], "evidence": ["Ola built\nthe mill."]},
        {"answer": "Ola Berg", "evidence": ["Ola built the mill.", "It was never retrieved."]},
        {"answer": None},
    ]
    results = langsmith.evaluate(
        as_target(create_graph(saying("Answer: Ola"), WordScorer(), evidence_count=2)),
        [Example(id=uuid.uuid4(), dataset_id=uuid.uuid4(), inputs=INPUTS, outputs=gold) for gold in golds],
        [answer_evaluator, evidence_evaluator],
        client=capture.client,
        upload_results=False,
    )
    scores = [{each.key: round(each.score, 2) for each in row["evaluation_results"]["results"]} for row in results]
    capture.client.flush()
    assert scores == [
        {"em": 1, "f1": 1, "precision": 0.5, "recall": 1, "evidence_f1": 0.67, "complete": 1},
        {"em": 0, "f1": 0.67, "precision": 0.5, "recall": 0.5, "evidence_f1": 0.5, "complete": 0},
        {"em": 0, "f1": 0},
    ]
    assert capture.received == []
