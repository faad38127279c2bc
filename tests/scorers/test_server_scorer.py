"""Against a stand-in for vLLM's completions endpoint, built on a real model."""

import pytest
from parts import SMALL, json_server, logprobs_reply, scoring_server

from igfd.scorers import ServerScorer, server

PAIRS = [("Oslo is in Norway.", " Where is Oslo?"), ("Soup.", " Where?"), ("Soup.", ""), ("Soup.", " Where?")]


def test_it_equals_the_local_scorer(scorer, monkeypatch):
    monkeypatch.setattr(server, "PAIRS_PER_REQUEST", 2)
    with scoring_server(scorer.weights.model) as url:
        found = ServerScorer(url, SMALL).token_nll(PAIRS)
    assert found == [pytest.approx(bits, abs=0.01) for bits in scorer.token_nll(PAIRS)]


def test_a_server_that_rejects_the_request_is_refused_in_its_own_words():
    with (
        json_server(lambda _: (400, {"error": {"message": "echo is not supported"}})) as url,
        pytest.raises(ValueError, match=r"echo is not supported.*cannot score given text"),
    ):
        ServerScorer(url, SMALL).nll(PAIRS)


@pytest.mark.parametrize("reply", [logprobs_reply([[-0.5]] * 3), (200, {"content": "Hi"}), (200, ["Hi"])])
def test_a_server_that_does_not_echo_the_prompt_is_refused(reply):
    with (
        json_server(lambda _: reply) as url,
        pytest.raises(ValueError, match="cannot score given text"),
    ):
        ServerScorer(url, SMALL).nll(PAIRS)
