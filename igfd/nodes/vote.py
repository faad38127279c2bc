"""Counts the chains' answers (Eq. 17)."""

import re
import unicodedata
from collections.abc import Sequence

from igfd.records import Status, Vote
from igfd.roles import Models
from igfd.state import State, Update, settings_of

IDLE_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)|(?<=\b[^\W\d]\.) (?=[^\W\d]\.)")  # of thousands, or of initials
# Punctuation that changes the answer: 1.5, 3/4, .22, -3, -$5, O-, A*, C#, 5%.
MEANINGFUL = re.compile(r"((?<=\d)[-.,:/](?=\d)|(?<!\w)[-.](?=[$£€¥]?\.?\d)|(?<=\w)[-*](?!\S)|[#%])")
POWER = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹⁻]+")  # which normalising would turn into more digits
ARTICLE = re.compile(r"^(?:the|an?) (?=\w)")


def vote(state: State, models: Models) -> Update:
    return outcome(count_votes(state["ballots"]))


def is_undecided(state: State) -> bool:
    return not is_settled(state["votes"], undrawn=settings_of(state).samples - state["drawn"])


def outcome(votes: list[Vote]) -> Update:
    return {"votes": votes, "status": status_of(votes), "answer": votes[0]["answer"] if votes else None}


def vote_key(answer: str) -> str:
    """Equal for two spellings of one answer."""
    text = unicodedata.normalize("NFKC", POWER.sub(r"^\g<0>", answer)).casefold().replace("−", "-").replace("–", "-")
    pieces = MEANINGFUL.split(IDLE_SEPARATOR.sub("", text))
    pieces[::2] = ("".join(map(_without_punctuation, piece)) for piece in pieces[::2])
    return ARTICLE.sub("", " ".join("".join(pieces).split())) or text


def _without_punctuation(character: str) -> str:
    if not unicodedata.category(character).startswith("P"):
        return character
    return "" if character in ".'’" else " "


def ballot_key(ballot: str | None) -> str | None:
    return None if ballot is None else vote_key(ballot)


def count_votes(ballots: Sequence[str | None]) -> list[Vote]:
    """Most first. A tie goes to the earliest, and an answer is spelled as it first was."""
    votes: dict[str | None, Vote] = {}
    for ballot in ballots:
        votes.setdefault(ballot_key(ballot), Vote(answer=ballot, count=0))["count"] += 1
    return sorted(votes.values(), key=lambda vote: -vote["count"])


def weigh_votes(ballots: Sequence[str | None], weights: Sequence[float]) -> list[Vote]:
    """Heaviest first. A tie goes to the most ballots."""
    votes, keys = count_votes(ballots), list(map(ballot_key, ballots))
    for vote in votes:
        key = ballot_key(vote["answer"])
        vote["weight"] = round(sum(weight for each, weight in zip(keys, weights, strict=True) if each == key), 12)
    return sorted(votes, key=lambda vote: -vote["weight"])


def status_of(votes: Sequence[Vote]) -> Status:
    if not votes:
        return "no_valid_chain"
    return "not_found" if votes[0]["answer"] is None else "answered"


def is_settled(votes: Sequence[Vote], undrawn: int) -> bool:
    """Whether no outcome of the undrawn samples could catch the leader."""
    first, second, *_ = [*(vote["count"] for vote in votes), 0, 0]
    return undrawn == 0 or first - second > undrawn
