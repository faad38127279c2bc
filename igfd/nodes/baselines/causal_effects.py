"""How much each chain's answer depends on the context (DeCoT's Eq. 4 to 6)."""

from collections.abc import Callable, Sequence
from itertools import islice
from statistics import fmean
from typing import Any

from igfd.models.reader import Prompt
from igfd.nodes.vote import vote_key
from igfd.prompts.answers import reasoning_of
from igfd.records import Chain
from igfd.scorers.base import Scorer

Replies = Sequence[tuple[Prompt, str]]
ReplyBits = Callable[[Replies], list[list[float]]]  # of each token of each reply to its prompt


def reader_bits(llm: Any, replies: Replies) -> list[list[float]]:
    """By a `LocalChatModel`'s own probabilities."""
    from igfd.scorers.encoding import encode
    from igfd.scorers.huggingface import HFScorer

    prompts = {id(prompt): prompt for prompt, _ in replies}
    contexts = {key: llm.tokens_of(prompt) for key, prompt in prompts.items()}
    with llm.weights.tokenizer_lock:
        texts = encode([("", text) for _, text in replies], llm.weights.tokenizer)
    pairs = [(contexts[id(prompt)], tokens) for (prompt, _), (_, tokens) in zip(replies, texts, strict=True)]
    return HFScorer(llm.weights).encoded_nll(pairs)


def scorer_bits(scorer: Scorer, replies: Replies) -> list[list[float]]:
    return scorer.token_nll([("".join(f"{turn.text}\n\n" for turn in prompt), text) for prompt, text in replies])


def reasoning(chain: Chain) -> str:
    """Less its closing answer, which the reader would copy whatever the context said."""
    text = reasoning_of(chain["text"])
    return "" if vote_key(text) == vote_key(chain["answer"] or "") else text


def with_effects(
    chains: Sequence[Chain], factual: Prompt, altered: Sequence[Prompt], bits_of: ReplyBits
) -> list[Chain]:
    """Each chain with its `ace`, and its `probability` as the geometric mean over its tokens."""
    leads = [f"{reasoning(chain)}\nAnswer:".lstrip() for chain in chains]
    replies = [f"{lead} {chain['answer'] or 'not found'}" for lead, chain in zip(leads, chains, strict=True)]
    pairs = [(prompt, reply) for reply in replies for prompt in (factual, *altered)]
    bits = iter(bits_of([*((factual, lead) for lead in leads), *pairs]))
    measured = []
    for chain, lead in zip(chains, list(islice(bits, len(chains))), strict=True):
        as_given, *as_altered = (2 ** -float(sum(each[len(lead) :])) for each in islice(bits, 1 + len(altered)))
        effect = as_given - fmean(as_altered or [as_given])
        measured.append(Chain(text=chain["text"], answer=chain["answer"], ace=effect, probability=2 ** -fmean(lead)))
    return measured


def most_causal(chains: Sequence[Chain]) -> Chain:
    return max(chains, key=lambda chain: chain["probability"] * chain["ace"])
