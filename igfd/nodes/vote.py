"""Lets the chains vote (Eq. 17), and decides whether they agree enough."""

from collections.abc import Sequence

from igfd.nodes.ballots import count_votes
from igfd.nodes.citing import Citer
from igfd.prompts.answers import reasoning_of
from igfd.records import Status, Vote
from igfd.roles import Models
from igfd.state import State, Update, checks_answers, settings_of


def vote(state: State, models: Models) -> Update:
    votes = count_votes(state["ballots"])
    if is_split(state, votes):
        return {"votes": votes, "status": "not_found", "answer": None, "citations": []}
    update = outcome(votes)
    if update["answer"] is None or not state["evidence"]:
        return update | {"citations": []}
    if state["reading"]["layout"] == "long":  # Its claims were cited as they were written.
        return update
    chain = next(chain for chain in state["chains"] if chain["answer"] == update["answer"])
    citer = Citer(state, models)
    return update | citer.cited(citer.grounds_of(update["answer"], reasoning_of(chain["text"])))


def is_undecided(state: State) -> bool:
    samples, drawn = settings_of(state).samples, state["drawn"]
    if is_split(state, state["votes"]):
        # Where as many chains find nothing as agree on anything, prose would only talk around the question.
        return drawn <= samples and not any(
            vote["answer"] is None and vote["count"] == state["votes"][0]["count"] > 1 for vote in state["votes"]
        )
    return not is_settled(state["votes"], undrawn=max(samples - drawn, 0))


def is_split(state: State, votes: Sequence[Vote]) -> bool:
    """Whether no answer has enough votes to be given. Where prose can be written instead, that takes a majority."""
    if len(votes) < 2 or not checks_answers(state):
        return False
    first, second, total = votes[0]["count"], votes[1]["count"], sum(vote["count"] for vote in votes)
    if votes[0]["answer"] is None and first > second:
        return False
    return first == second or (2 if may_turn_to_prose(state) else 3) * first <= total


def may_turn_to_prose(state: State) -> bool:
    """A question whose chains disagree seldom has a phrase for its answer, unless they are calculating."""
    is_calculation = 2 * sum("is_calculated" in chain for chain in state["chains"]) > len(state["chains"])
    return settings_of(state).answer_style == "auto" and not is_calculation


def outcome(votes: list[Vote]) -> Update:
    return {"votes": votes, "status": status_of(votes), "answer": votes[0]["answer"] if votes else None}


def status_of(votes: Sequence[Vote]) -> Status:
    if not votes:
        return "no_valid_chain"
    return "not_found" if votes[0]["answer"] is None else "answered"


def is_settled(votes: Sequence[Vote], undrawn: int) -> bool:
    """Whether no outcome of the undrawn samples could catch the leader."""
    first, second, *_ = [*(vote["count"] for vote in votes), 0, 0]
    return undrawn == 0 or first - second > undrawn
