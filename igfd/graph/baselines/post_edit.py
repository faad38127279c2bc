"""Verify and edit (Zhao et al. 2023): reason from memory, check each step in the documents, and reason again."""

from igfd.graph.baselines.baseline import ONE_CHAIN, Baseline, closed_book
from igfd.graph.state import State, Update, settings_of, spent
from igfd.graph.wiring import Builder
from igfd.models.reader import Request
from igfd.nodes.asking import cached_replies
from igfd.nodes.hops import answer_hops
from igfd.prompts.answers import reasoning_of
from igfd.prompts.baselines.revision import DEMONSTRATIONS, OF_CHECKS, revision_prompt
from igfd.prompts.decomposition import parse_parts
from igfd.prompts.reading import reading_prompt

MAX_CHECKS = 6
CHECKS_TOKENS = 160


class PostEdit(Baseline):
    defaults = ONE_CHAIN

    def wiring(self) -> Builder:
        return self.in_sequence(self.draft, self.question_draft, self.verify, self.rewrite, self.vote)

    def draft(self, state: State) -> Update:
        [draws], usage = self.draw(state, [reading_prompt(closed_book(state["reading"]))], 1)
        return {"chains": draws.chains} | spent("draft", usage)

    def question_draft(self, state: State) -> Update:
        prompt = OF_CHECKS.prompt(reasoning_of(state["chains"][0]["text"]))
        request = Request(seed=settings_of(state).seed, enough_tokens=CHECKS_TOKENS)
        [reply], usage = cached_replies([prompt], request, self.models.reader, self.models.cache)
        return {"sub_questions": parse_parts(reply)[:MAX_CHECKS] or [state["asked"]]} | spent("question_draft", usage)

    def verify(self, state: State) -> Update:
        material = dict.fromkeys(state["sub_questions"], state["reading"]["main"])
        answers, usage = answer_hops(material, self.models.reader, self.models.cache, settings_of(state).seed)
        facts = [f"{question} {answer or 'Not found'}." for question, answer in answers.items()]
        return {"reading": {**state["reading"], "main": facts}} | spent("verify", usage)

    def rewrite(self, state: State) -> Update:
        prompt = revision_prompt(state["reading"], state["chains"][0]["text"], DEMONSTRATIONS)
        [draws], usage = self.draw(state, [prompt], settings_of(state).samples)
        return {"chains": draws.chains, "ballots": draws.ballots} | spent("rewrite", usage)
