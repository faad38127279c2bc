"""Against a stand-in for vLLM's completions endpoint, built on a real model."""

import pytest
import torch
from parts import SMALL, json_server

from igfd.scorers import ServerScorer, server

PAIRS = [("Oslo is in Norway.", " Where is Oslo?"), ("Soup.", " Where?"), ("Soup.", ""), ("Soup.", " Where?")]


def reply(lists):
    choices = [{"index": i, "text": "", "logprobs": {"token_logprobs": values}} for i, values in enumerate(lists)]
    return 200, {"choices": choices[::-1]}


def test_it_equals_the_local_scorer(scorer, monkeypatch):
    @torch.no_grad()
    def echo(prompt):
        values = scorer.weights.model(torch.tensor([prompt])).logits[0].log_softmax(-1)
        return [None, *(values[i, token].item() for i, token in enumerate(prompt[1:])), values[-1].max().item()]

    monkeypatch.setattr(server, "PAIRS_PER_REQUEST", 2)
    with json_server(lambda request: reply(map(echo, request["prompt"]))) as url:
        found = ServerScorer(url, SMALL).token_nll(PAIRS)
    assert found == [pytest.approx(bits, abs=0.01) for bits in scorer.token_nll(PAIRS)]


def test_a_server_that_rejects_the_request_is_refused_in_its_own_words():
    with (
        json_server(lambda _: (400, {"error": {"message": "echo is not supported"}})) as url,
        pytest.raises(ValueError, match=r"cannot score given text.*echo is not supported"),
    ):
        ServerScorer(url, SMALL).nll(PAIRS)


def test_a_server_that_scores_only_its_own_tokens_is_refused():
    with (
        json_server(lambda request: reply([-0.5] for _ in request["prompt"])) as url,
        pytest.raises(ValueError, match="cannot score given text"),
    ):
        ServerScorer(url, SMALL).nll(PAIRS)
