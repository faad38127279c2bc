"""DeCoT (Wu et al. 2024): answer from the chain whose answer depends most on the context."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from statistics import fmean
from typing import Any

from langgraph.types import Overwrite

from igfd.baselines.baseline import (
    SAMPLING,
    Baseline,
    BaselineState,
    WithEntities,
    in_sequence,
    sample_all,
)
from igfd.baselines.counterfactuals import altered, entities_of
from igfd.graph.wiring import Builder
from igfd.models.reader import Prompt
from igfd.nodes.ballots import vote_key
from igfd.nodes.chains import answer_from
from igfd.nodes.vote import vote
from igfd.prompts.answers import reasoning_of
from igfd.prompts.reading import reading_prompt
from igfd.records import Chain, StepUsage
from igfd.roles import Models, Role
from igfd.scorers.base import Scorer
from igfd.settings import Settings
from igfd.state import Update, settings_of, spent

Replies = Sequence[tuple[Prompt, str]]
ReplyBits = Callable[[Replies], list[list[float]]]  # of each token of each reply to its prompt

DEFAULTS = {"samples": 5, "temperature": 1}


def wiring(models: Models, settings: Settings) -> Builder:
    return in_sequence(
        models, settings, sample_all, find_entities, measure_effects, conclude, vote, result=WithEntities
    )


def other_roles(models: Models) -> list[Role]:
    """A hosted reader gives no probabilities of given text, so the scorer stands in for it."""
    return [] if models.reader.is_local else ["scorer"]


def find_entities(state: BaselineState, models: Models) -> Update:
    settings = settings_of(state)
    entities, usage = entities_of(
        state["reading"], settings.entities, settings.replacements, models.reader, settings.seed
    )
    return {"entities": entities} | spent("find_entities", usage)


def measure_effects(state: BaselineState, models: Models) -> Update:
    reader, reading = models.reader, state["reading"]
    swaps = [{entity["entity"]: other} for entity in state["entities"] for other in entity["replacements"]]
    prompts = [reading_prompt(altered(reading, swap)) for swap in swaps]  # Eq. 3
    bits_of = partial(reader_bits, reader.llm) if reader.is_local else partial(scorer_bits, models.scorer)
    valid = with_effects(state["valid"], reading_prompt(reading), prompts, bits_of)
    chains = [valid[state["valid"].index(each)] if each in state["valid"] else each for each in state["chains"]]
    usage = StepUsage(calls=1, pairs=len(valid) * (1 + len(swaps)))
    return {"valid": valid, "chains": Overwrite(chains)} | spent("measure_effects", usage)


def conclude(state: BaselineState, models: Models) -> Update:
    """Eq. 6 and 7."""
    chain = most_causal(state["valid"])
    if not (steps := reasoning(chain)):  # a bare answer, which the reader would have to find afresh
        return {"ballots": [chain["answer"]]}
    ballots, usage = answer_from(steps, state["reading"], models.reader, settings_of(state).seed)
    return {"ballots": ballots or [chain["answer"]]} | spent("conclude", usage)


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
    chains: Sequence[Chain], factual: Prompt, counterfactual: Sequence[Prompt], bits_of: ReplyBits
) -> list[Chain]:
    """Each chain with its `ace`, and its `probability` as the geometric mean over its tokens."""
    leads = [f"{reasoning(chain)}\nAnswer:".lstrip() for chain in chains]
    replies = [f"{lead} {chain['answer'] or 'not found'}" for lead, chain in zip(leads, chains, strict=True)]
    pairs = [(prompt, reply) for reply in replies for prompt in (factual, *counterfactual)]
    bits = iter(bits_of([*((factual, lead) for lead in leads), *pairs]))
    measured = []
    for chain, lead in zip(chains, list(islice(bits, len(chains))), strict=True):
        as_given, *as_altered = (2 ** -float(sum(each[len(lead) :])) for each in islice(bits, 1 + len(counterfactual)))
        effect = as_given - fmean(as_altered or [as_given])
        measured.append(Chain(text=chain["text"], answer=chain["answer"], ace=effect, probability=2 ** -fmean(lead)))
    return measured


def most_causal(chains: Sequence[Chain]) -> Chain:
    return max(chains, key=lambda chain: chain["probability"] * chain["ace"])


DECOT = Baseline(wiring, SAMPLING | {"entities", "replacements"}, DEFAULTS, other_roles)
