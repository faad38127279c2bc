"""The nodes up to the evidence. Each reads the state, calls its step and returns what changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from langchain_core.documents import Document
from langchain_core.runnables import Runnable

from igfd.graph.inputs import checked_changes, checked_documents, checked_history, checked_question
from igfd.graph.models import Models
from igfd.graph.node import batch_as_called
from igfd.graph.settings import Settings
from igfd.graph.state import State, Update, blank_state, settings_of, spent
from igfd.graph.tracing import as_scorer_run
from igfd.nodes.decompose import decompose
from igfd.nodes.follow_up import standalone_question
from igfd.nodes.hops import EVIDENCE_FOR_A_HOP, Plan, answer_hops
from igfd.nodes.linked import by_links
from igfd.nodes.material import identities, presented
from igfd.nodes.score import information_gains, random_gains
from igfd.nodes.select import by_gain, evidence_of, evidence_size, take_turns
from igfd.nodes.sentences import appended, split_documents
from igfd.nodes.shortlist import shortlists
from igfd.prompts.decomposition import OF_QUESTION, OF_SENTENCE
from igfd.prompts.hops import OF_HOPS
from igfd.records import Scored, Sentence

Retriever = Runnable[str, list[Document]]


@dataclass(frozen=True)
class EvidenceSteps:
    models: Models
    settings: Settings
    retriever: Retriever | None

    def split(self, state: State) -> Update:
        question = checked_question(state.get("question"))
        settings = self.settings.changed(checked_changes(state.get("settings") or {}))
        given = state.get("documents")
        sources = [] if given is None and self.retriever else checked_documents(given)
        steps = {}
        history = checked_history(state.get("chat_history"))
        if history and (self.retriever or any(source.page_content.strip() for source in sources)):
            question, steps["rewrite"] = standalone_question(question, history, self.models.reader, settings.seed)
        text = self._with_retrieved([question], sources, split_documents(sources, settings.show_metadata), settings)
        return blank_state(question, settings, {"steps": steps, "sentences": {"total": len(text["sentences"])}}) | text

    def decompose_question(self, state: State) -> Update:
        settings, question = settings_of(state), state["asked"]
        if not (self.retriever if settings.decompose_question == "auto" else settings.decompose_question):
            return {}
        kind = OF_HOPS if settings.max_hops > 1 else OF_QUESTION
        [parts], usage = decompose([question], kind, self.models.reader, self.models.cache, settings.seed)
        used = {"steps": {"decompose_question": usage}}
        if kind is OF_QUESTION:
            return self._asking(state, parts, used)
        plan = parts if len(parts) > 1 else []
        return self._asking(state, [question, *Plan(question, plan, {}).resolved], used) | {"plan": plan}

    def decompose_sentences(self, state: State) -> Update:
        settings = settings_of(state)
        if not settings.decompose_sentences:
            return {}
        [chosen] = _shortlists(state, [state["asked"]])
        texts = [state["sentences"][index]["text"] for index in chosen]
        parts, usage = decompose(texts, OF_SENTENCE, self.models.reader, self.models.cache, settings.seed)
        decomposed = dict(zip(chosen, parts, strict=True))
        atoms = [decomposed.get(index, []) for index in range(len(state["sentences"]))]
        return {"atoms": atoms} | spent("decompose_sentences", usage)

    def score(self, state: State) -> Update:
        """Scores what no earlier hop has: new sub-questions, and the sentences retrieved for them."""
        settings, questions = settings_of(state), state["sub_questions"]
        atoms = dict(enumerate(state["atoms"]))

        def materials(index: int) -> list[str]:
            sentence = state["sentences"][index]
            return [presented(sentence, settings.titles, atom) for atom in atoms.get(index) or [sentence["text"]]]

        earlier = [*state["scores"], *([] for _ in questions[len(state["scores"]) :])]
        known = [{scored["sentence"] for scored in scores} for scores in earlier]
        candidates = [
            {index: materials(index) for index in chosen if index not in done}
            for chosen, done in zip(_shortlists(state, questions), known, strict=True)
        ]
        if settings.random_gains:
            scores, steps = random_gains(questions, candidates, settings.seed), {}
        else:
            scorer, cache = self.models.scorer, self.models.cache
            gains = partial(information_gains, questions, candidates, settings.template, scorer, cache)
            scores, usage = as_scorer_run(questions, state["sentences"], earlier, gains)
            steps = {"score": usage}
        return {
            "scores": [old + new for old, new in zip(earlier, scores, strict=True)],
            "usage": {"steps": steps, "sentences": {"scored": len(set[int]().union(*known, *candidates))}},
        }

    def select(self, state: State) -> Update:
        settings = settings_of(state)
        rankings = [_ranking(state, question) for question in state["sub_questions"]]
        ranking = take_turns(rankings)
        size = settings.evidence_count or evidence_size(rankings, settings.top_percent, settings.min_evidence)
        return {
            "ranking": [scored["sentence"] for scored in ranking],
            "selected": size,
            "evidence": [evidence_of(scored, state["sentences"], state["sources"]) for scored in ranking[:size]],
        }

    def next_hop(self, state: State) -> Update:
        settings, sentences = settings_of(state), state["sentences"]
        evidence = {
            question: [
                presented(sentences[scored["sentence"]], settings.titles)
                for scored in _ranking(state, question)[:EVIDENCE_FOR_A_HOP]
            ]
            for question in plan_of(state).awaited
        }
        found, usage = answer_hops(evidence, self.models.reader, self.models.cache, settings.seed)
        answers = {**state["hop_answers"], **found}
        questions = [*state["sub_questions"], *Plan(state["asked"], state["plan"], answers).resolved]
        asking = self._asking(state, questions, {"steps": {"next_hop": usage}})
        return asking | {"hop_answers": answers, "hop": state["hop"] + 1}

    def _asking(self, state: State, questions: list[str], usage: Update) -> Update:
        """The sub-questions, with the documents that the new ones retrieve."""
        questions = list(dict.fromkeys(questions))
        new = [question for question in questions if question not in state["sub_questions"]]
        text = self._with_retrieved(new, state["sources"], state["sentences"], settings_of(state))
        usage = usage | {"sentences": {"total": len(text["sentences"])}}
        return {"sub_questions": questions, "usage": usage} | (text if self.retriever else {})

    def _with_retrieved(
        self, questions: list[str], sources: list[Document], sentences: list[Sentence], settings: Settings
    ) -> Update:
        """The sources and their sentences, with what the retriever finds that is new."""
        if self.retriever:
            identity = partial(_identity, settings.show_metadata)
            seen, found = set(map(identity, sources)), []
            for documents in batch_as_called(self.retriever, questions):
                found += [document for document in checked_documents(documents) if identity(document) not in seen]
                seen.update(map(identity, found))
            sentences = appended(sentences, len(sources), split_documents(found, settings.show_metadata))
            sources = sources + found
        return {"sources": sources, "sentences": sentences}


def plan_of(state: State) -> Plan:
    return Plan(state["asked"], state["plan"], state["hop_answers"])


def _identity(shown_fields: Sequence[str], document: Document) -> tuple[str | None, ...]:
    """Other metadata is not compared, as it may hold a query's score."""
    fields = ("title", "source", "page", *shown_fields)
    return document.id, document.page_content, *(str(document.metadata.get(name)) for name in fields)


def _shortlists(state: State, questions: list[str]) -> list[list[int]]:
    settings = settings_of(state)
    texts = identities(state["sentences"], settings.titles)
    return shortlists(texts, questions, settings.shortlist)


def _ranking(state: State, question: str) -> list[Scored]:
    settings, scores = settings_of(state), state["scores"][state["sub_questions"].index(question)]
    follows_links = settings.selection == "linked" and not settings.random_gains
    return by_links(question, scores, state["sentences"]) if follows_links else by_gain(scores)
