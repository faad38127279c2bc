"""Verify and edit (Zhao et al. 2023): reason from memory, check each step in the documents, and reason again."""

from igfd.graph.baselines.baseline import ONE_CHAIN, Baseline, closed_book
from igfd.graph.state import State, Update, settings_of, spent
from igfd.graph.wiring import Builder
from igfd.models.reader import Prompt, Request
from igfd.nodes.asking import cached_replies
from igfd.prompts.answers import reasoning_of
from igfd.prompts.baselines.revision import DEMONSTRATIONS, OF_CHECKS, revision_prompt
from igfd.prompts.decomposition import parse_parts
from igfd.prompts.hops import hop_prompt
from igfd.prompts.plain_text import one_line, visible_reply
from igfd.prompts.reading import reading_prompt
from igfd.records import StepUsage

MAX_CHECKS = 6
REPLY_TOKENS = 160


class PostEdit(Baseline):
    defaults = ONE_CHAIN

    def wiring(self) -> Builder:
        return self.in_sequence(self.draft, self.question_draft, self.verify, self.edit, self.vote)

    def draft(self, state: State) -> Update:
        [draws], usage = self.draw(state, [reading_prompt(closed_book(state["reading"]))], 1)
        return {"chains": draws.chains} | spent("draft", usage)

    def question_draft(self, state: State) -> Update:
        prompt = OF_CHECKS.prompt(reasoning_of(state["chains"][0]["text"]))
        [reply], usage = self._ask(state, [prompt])
        return {"sub_questions": parse_parts(reply)[:MAX_CHECKS] or [state["asked"]]} | spent("question_draft", usage)

    def verify(self, state: State) -> Update:
        prompts = [hop_prompt(question, state["reading"]["main"]) for question in state["sub_questions"]]
        replies, usage = self._ask(state, prompts)
        facts = [
            f"{question} {one_line(visible_reply(reply)) or 'not found'}"
            for question, reply in zip(state["sub_questions"], replies, strict=True)
        ]
        return {"reading": {**state["reading"], "main": facts}} | spent("verify", usage)

    def edit(self, state: State) -> Update:
        prompt = revision_prompt(state["reading"], state["chains"][0]["text"], DEMONSTRATIONS)
        [draws], usage = self.draw(state, [prompt], settings_of(state).samples)
        return {"chains": draws.chains, "ballots": draws.ballots} | spent("edit", usage)

    def _ask(self, state: State, prompts: list[Prompt]) -> tuple[list[str], StepUsage]:
        request = Request(seed=settings_of(state).seed, enough_tokens=REPLY_TOKENS)
        return cached_replies(prompts, request, self.models.reader, self.models.cache)
