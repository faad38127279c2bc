"""The grounding check, which finds the answers that a reader took from its memory or made up.

Words alone cannot decide, since a sum or a translation is not in the material either. They only choose the answers
that the reader is asked about.
"""

import re
from collections.abc import Sequence

from igfd.documents.words import names, stems
from igfd.models.failures import log_loss
from igfd.models.reader import Prompt, Reader, Request
from igfd.nodes.ballots import count_votes, verdict_of, vote_key
from igfd.nodes.chains import Draws, ask
from igfd.prompts.answers import admits_silence, reasoning_of
from igfd.prompts.calculation import calculates_from
from igfd.prompts.grounding import SOURCE_VERDICT, grounding_prompt, verdict_in
from igfd.prompts.plain_text import visible_reply
from igfd.prompts.reading import Reading
from igfd.ranking.index import LexicalIndex
from igfd.records import Chain, StepUsage, total_usage

# The first word of a sentence or of a listed choice has a capital without being a name.
OPENING_WORD = re.compile(r"(?:^|(?<=[.?!:|)]) )\S+")
OPENING_OF_PROSE = re.compile(r"^[A-Z][a-z]*(?= [a-z]+\b(?! [A-Z]))")
VERDICT_TOKENS = 8
SMALL_READER_LINES = 5  # of the material, those nearest to the chain


def grounded(draws: Draws, reading: Reading, reader: Reader, seed: int | None) -> tuple[Draws, StepUsage]:
    """An answer that the material does not support becomes a vote for "not in the documents"."""
    question, text = reading["question"], "\n".join(reading["main"] + reading["supplementary"])
    draws = Draws(*([_unless_guessed(chain, text) for chain in some] for some in draws))
    chains, ballots, lines = draws.chains, draws.ballots, text.splitlines()
    known, asked = stems(text), names(OPENING_WORD.sub(" ", question))
    is_off_topic = len(asked - known) > max(len(asked) / 2, 1)  # one stray capital is too common to count

    def is_in_doubt(answer: str) -> bool:
        named = names(OPENING_OF_PROSE.sub("", answer) if verdict_of(answer) is None else OPENING_WORD.sub("", answer))
        return not named <= known if named else is_off_topic

    doubted = {
        vote_key(answer): (answer, chain["text"])
        for chain in draws.valid
        if (answer := chain["answer"]) and is_in_doubt(answer)
        if not (chain.get("is_calculated") and calculates_from(f"{question}\n{text}", visible_reply(chain["text"])))
    }
    votes = count_votes([ballot for ballot in ballots if ballot is None or vote_key(ballot) not in doubted])
    if not doubted or (votes and 2 * votes[0]["count"] > len(ballots)):  # No verdict could change the winner.
        return draws, StepUsage()
    index = LexicalIndex(lines) if reader.is_small and lines else None

    def material(chain: str) -> list[str]:
        return [lines[place] for place in index.best(f"{question} {chain}", SMALL_READER_LINES)] if index else lines

    prompts = [grounding_prompt(question, material(chain), answer, is_off_topic) for answer, chain in doubted.values()]
    given, usage = verdicts_on(prompts, SOURCE_VERDICT, reader, seed, has_votes=bool(votes))
    verdicts = dict(zip(doubted, given, strict=True))

    def verdict(chain: Chain) -> bool | None:
        return verdicts.get(vote_key(chain["answer"] or ""), True)

    def kept(chain: Chain) -> Chain:
        return chain if verdict(chain) else Chain(text=chain["text"], answer=None)

    # An answer whose check failed casts no vote, neither for itself nor for "not in the documents".
    return Draws(list(map(kept, chains)), [kept(chain) for chain in draws.valid if verdict(chain) is not None]), usage


def _unless_guessed(chain: Chain, material: str) -> Chain:
    is_guess = verdict_of(chain["answer"] or "") is not None and admits_silence(reasoning_of(chain["text"]), material)
    return Chain(text=chain["text"], answer=None) if is_guess else chain


def verdicts_on(
    prompts: Sequence[Prompt], pattern: str, reader: Reader, seed: int | None, has_votes: bool
) -> tuple[list[bool | None], StepUsage]:
    """Whether the material supports each case, or None where the check failed."""
    replies, usage = ask(reader, prompts, Request(seed=seed, enough_tokens=VERDICT_TOKENS, until=pattern), has_votes)
    verdicts = [verdict_in(group[0].text, pattern) if group else None for group in replies]
    if unread := sum(verdict is None for verdict, group in zip(verdicts, replies, strict=True) if group):
        log_loss("A check failed", "the reader's reply held no verdict", reader.llm)
        usage = total_usage(usage, StepUsage(failed=unread))
    return verdicts, usage
