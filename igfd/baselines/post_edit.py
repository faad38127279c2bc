"""Verify and edit (Zhao et al. 2023): reason from memory, check each step in the documents, and reason again."""

from igfd.baselines.baseline import ONE_CHAIN, READING, Baseline, closed_book, draw, in_sequence
from igfd.baselines.revision import DEMONSTRATIONS, revision_prompt
from igfd.documents.words import one_line
from igfd.graph.wiring import Builder
from igfd.models.cached_replies import cached_replies
from igfd.models.reader import Prompt, Request
from igfd.nodes.vote import vote
from igfd.prompts.answers import reasoning_of
from igfd.prompts.decomposition import Decomposition, parse_parts
from igfd.prompts.hops import hop_prompt
from igfd.prompts.plain_text import visible_reply
from igfd.prompts.reading import reading_prompt
from igfd.records import StepUsage
from igfd.roles import Models
from igfd.settings import Settings
from igfd.state import State, Update, settings_of, spent

MAX_CHECKS = 6
REPLY_TOKENS = 160

OF_CHECKS = Decomposition(
    "Reasoning",
    "For each fact that the reasoning states, write a question that would check it. A question does not give away "
    "its own answer, and can be read alone. Reply with the list only.",
    [
        (
            "The Selwick Arcade was designed by Piers Long. Piers Long was born in Ashby.",
            ["Who designed the Selwick Arcade?", "Where was Piers Long born?"],
        ),
        (
            "The Ostley Tunnel opened in 1899. Tarn Bridge opened in 1906. 1899 is earlier.",
            ["When did the Ostley Tunnel open?", "When did Tarn Bridge open?"],
        ),
    ],
)


def wiring(models: Models, settings: Settings) -> Builder:
    return in_sequence(models, settings, draft, question_draft, verify, edit, vote)


def draft(state: State, models: Models) -> Update:
    [draws], usage = draw(state, models, [reading_prompt(closed_book(state))], 1)
    return {"chains": draws.chains} | spent("draft", usage)


def question_draft(state: State, models: Models) -> Update:
    prompt = OF_CHECKS.prompt(reasoning_of(state["chains"][0]["text"]))
    [reply], usage = _ask(state, models, [prompt])
    return {"sub_questions": parse_parts(reply)[:MAX_CHECKS] or [state["asked"]]} | spent("question_draft", usage)


def verify(state: State, models: Models) -> Update:
    prompts = [hop_prompt(question, state["reading"]["main"]) for question in state["sub_questions"]]
    replies, usage = _ask(state, models, prompts)
    facts = [
        f"{question} {one_line(visible_reply(reply)) or 'not found'}"
        for question, reply in zip(state["sub_questions"], replies, strict=True)
    ]
    return {"reading": {**state["reading"], "main": facts}} | spent("verify", usage)


def edit(state: State, models: Models) -> Update:
    prompt = revision_prompt(state["reading"], state["chains"][0]["text"], DEMONSTRATIONS)
    [draws], usage = draw(state, models, [prompt], settings_of(state).samples)
    return {"chains": draws.chains, "ballots": draws.ballots} | spent("edit", usage)


def _ask(state: State, models: Models, prompts: list[Prompt]) -> tuple[list[str], StepUsage]:
    request = Request(seed=settings_of(state).seed, enough_tokens=REPLY_TOKENS)
    return cached_replies(prompts, request, models.reader, models.cache)


POST_EDIT = Baseline(wiring, READING, ONE_CHAIN)
