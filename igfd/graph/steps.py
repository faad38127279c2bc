"""The nodes. Each reads the state, calls its step and returns what changed."""

from dataclasses import dataclass
from typing import Any

from langchain_core.documents import Document
from langchain_core.runnables import Runnable
from langgraph.types import Overwrite

from igfd.graph.inputs import checked_changes, checked_documents, checked_question
from igfd.graph.models import Models
from igfd.graph.settings import Settings
from igfd.graph.state import State
from igfd.models.reader import Request
from igfd.nodes.causal_prompt import causal_reading
from igfd.nodes.decompose import decompose
from igfd.nodes.linked import by_links
from igfd.nodes.material import presented
from igfd.nodes.sample import draw_chains, draw_long_answer
from igfd.nodes.score import information_gains, random_gains
from igfd.nodes.select import by_gain, evidence_of, evidence_size, take_turns
from igfd.nodes.sentences import split_documents
from igfd.nodes.shortlist import shortlists
from igfd.nodes.vote import count_votes, status_of
from igfd.prompts.decomposition import OF_QUESTION, OF_SENTENCE
from igfd.prompts.long_answers import asks_for_prose

Update = dict[str, Any]
Retriever = Runnable[str, list[Document]]


def settings_of(state: State) -> Settings:
    return Settings(**state["run_settings"])


@dataclass(frozen=True)
class Steps:
    models: Models
    settings: Settings
    retriever: Retriever | None

    def split(self, state: State) -> Update:
        question = checked_question(state.get("question"))
        settings = self.settings.changed(checked_changes(state.get("settings") or {}))
        given = state.get("documents")
        sources = [] if given is None and self.retriever else checked_documents(given)
        if self.retriever:
            sources += checked_documents(self.retriever.invoke(question))
        sentences = split_documents(sources)
        # All of the state is set here, so that nothing of a thread's last run is left in it.
        return {
            "asked": question,
            "run_settings": settings.model_dump(),
            "sources": sources,
            "sentences": sentences,
            "sub_questions": [question],
            "atoms": [],
            "scores": [],
            "ranking": [],
            "reading": None,
            "evidence": [],
            "chains": Overwrite([]),
            "ballots": Overwrite([]),
            "drawn": 0,
            "votes": [],
            "answer": None,
            "status": "not_found",
            "usage": Overwrite({"steps": {}, "sentences": {"total": len(sentences), "scored": 0, "shown": 0}}),
        }

    def decompose_question(self, state: State) -> Update:
        if not settings_of(state).decompose_question:
            return {}
        [parts], usage = decompose([state["asked"]], OF_QUESTION, self.models.reader, self.models.cache)
        return {"sub_questions": parts, "usage": {"steps": {"decompose_question": usage}}}

    def decompose_sentences(self, state: State) -> Update:
        if not settings_of(state).decompose_sentences:
            return {}
        [chosen] = _shortlists(state, [state["asked"]])
        texts = [state["sentences"][index]["text"] for index in chosen]
        parts, usage = decompose(texts, OF_SENTENCE, self.models.reader, self.models.cache)
        decomposed = dict(zip(chosen, parts, strict=True))
        atoms = [decomposed.get(index, []) for index in range(len(state["sentences"]))]
        return {"atoms": atoms, "usage": {"steps": {"decompose_sentences": usage}}}

    def score(self, state: State) -> Update:
        settings, questions = settings_of(state), state["sub_questions"]

        def materials(index: int) -> list[str]:
            sentence = state["sentences"][index]
            atoms = (state["atoms"] and state["atoms"][index]) or [sentence["text"]]
            return [presented(sentence, settings.titles, atom) for atom in atoms]

        candidates = [{index: materials(index) for index in chosen} for chosen in _shortlists(state, questions)]
        counts = {"scored": len(set().union(*candidates))}
        if settings.random_gains:
            return {
                "scores": random_gains(questions, candidates, settings.seed),
                "usage": {"sentences": counts},
            }
        scorer, cache = self.models.scorer, self.models.cache
        scores, usage = information_gains(questions, candidates, settings.template, scorer, cache)
        return {"scores": scores, "usage": {"steps": {"score": usage}, "sentences": counts}}

    def select(self, state: State) -> Update:
        settings, sentences = settings_of(state), state["sentences"]
        follows_links = settings.selection == "linked" and not settings.random_gains
        rankings = [
            by_links(question, scores, sentences) if follows_links else by_gain(scores)
            for question, scores in zip(state["sub_questions"], state["scores"], strict=True)
        ]
        ranking = take_turns(rankings)
        size = settings.evidence_count or evidence_size(rankings, settings.top_percent, settings.min_evidence)
        return {
            "ranking": [scored["sentence"] for scored in ranking],
            "evidence": [evidence_of(scored, sentences, state["sources"]) for scored in ranking[:size]],
        }

    def causal_prompt(self, state: State) -> Update:
        settings = settings_of(state)
        style = settings.answer_style
        reading, shown = causal_reading(
            state["asked"],
            state["evidence"],
            state["sentences"],
            state["ranking"],
            self.models.reader,
            is_long=style == "long" or (style == "auto" and asks_for_prose(state["asked"])),
            titles=settings.titles,
            instructions=settings.instructions,
            context_tokens=settings.context_tokens,
        )
        return {"reading": reading, "usage": {"sentences": {"shown": shown}}}

    def sample(self, state: State) -> Update:
        settings, reader, drawn = settings_of(state), self.models.reader, state["drawn"]
        # A second batch pays off only where each sample is a request of its own.
        in_two_batches = settings.stop_when_settled and not reader.draws_together
        n = settings.samples // 2 + 1 if in_two_batches and not drawn else settings.samples - drawn
        if state["reading"]["layout"] == "long":
            n = settings.samples  # one reply stands for all: no two paragraphs are alike, so none could win a vote
            chains, ballots, usage = draw_long_answer(state["reading"], reader, settings.max_tokens)
        else:
            request = Request(n, settings.temperature, settings.seed, drawn, settings.max_tokens)
            chains, ballots, usage = draw_chains(state["reading"], reader, request, has_votes=bool(state["ballots"]))
        return {
            "chains": chains,
            "ballots": ballots,
            "drawn": drawn + n,
            "usage": {"steps": {"sample": usage}},
        }

    def vote(self, state: State) -> Update:
        votes = count_votes(state["ballots"])
        return {"votes": votes, "status": status_of(votes), "answer": votes[0]["answer"] if votes else None}


def _shortlists(state: State, questions: list[str]) -> list[list[int]]:
    settings = settings_of(state)
    texts = [presented(sentence, settings.titles) for sentence in state["sentences"]]
    return shortlists(texts, questions, settings.shortlist)
