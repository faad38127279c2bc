"""The grounding check, which finds the answers that a reader took from its memory or made up.

Words alone cannot decide, since a sum or a translation is not in the material either. They only choose the answers
that the reader is asked about.
"""

import re

from igfd.documents.words import names, stems
from igfd.models.reader import Reader, Request
from igfd.nodes.chains import Draws, ask
from igfd.nodes.vote import ballot_key, count_votes, vote_key
from igfd.prompts.grounding import grounding_prompt, says_from_memory
from igfd.prompts.reading import Reading
from igfd.ranking.index import LexicalIndex
from igfd.records import Chain, StepUsage

# The first word of a sentence or of a listed choice has a capital without being a name.
OPENING_WORD = re.compile(r"(?:^|(?<=[.?!:|)]) )\S+")
OPENING_OF_PROSE = re.compile(r"^[A-Z][a-z]*(?= [a-z]+\b(?! [A-Z]))")
VERDICT_TOKENS = 4
SMALL_READER_LINES = 5  # of the material, those nearest to the chain


def grounded(draws: Draws, reading: Reading, reader: Reader, seed: int | None) -> tuple[Draws, StepUsage]:
    """An answer that the material does not support becomes a vote for "not in the documents"."""
    chains, ballots = draws.chains, draws.ballots
    question, lines = reading["question"], "\n".join(reading["main"] + reading["supplementary"]).splitlines()
    known, asked = stems(" ".join(lines)), names(OPENING_WORD.sub(" ", question))
    is_off_topic = len(asked - known) > max(len(asked) / 2, 1)  # one stray capital is too common to count

    def is_in_doubt(answer: str) -> bool:
        named = set() if vote_key(answer) in ("yes", "no") else names(OPENING_OF_PROSE.sub("", answer))
        return not named <= known if named else is_off_topic

    doubted = {vote_key(answer): (answer, c["text"]) for c in chains if (answer := c["answer"]) and is_in_doubt(answer)}
    votes = count_votes([ballot for ballot in ballots if ballot_key(ballot) not in doubted])
    if not doubted or (votes and 2 * votes[0]["count"] > len(ballots)):  # no verdict could change the winner
        return draws, StepUsage()
    index = LexicalIndex(lines) if reader.is_small and lines else None

    def material(chain: str) -> list[str]:
        return [lines[place] for place in index.best(f"{question} {chain}", SMALL_READER_LINES)] if index else lines

    prompts = [grounding_prompt(question, material(chain), answer, is_off_topic) for answer, chain in doubted.values()]
    replies, usage = ask(reader, prompts, Request(seed=seed, enough_tokens=VERDICT_TOKENS), has_votes=True)
    refused = {
        key for key, group in zip(doubted, replies, strict=True) for reply in group if says_from_memory(reply.text)
    }

    def kept(chain: Chain) -> Chain:
        return Chain(text=chain["text"], answer=None) if ballot_key(chain["answer"]) in refused else chain

    return Draws(list(map(kept, chains)), list(map(kept, draws.valid))), usage
