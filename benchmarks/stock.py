"""Answers as one would write them with stock parts: the same prompts and parsers, one call at a time."""

from langchain_huggingface import ChatHuggingFace, HuggingFacePipeline
from peers import one_pair_at_a_time
from transformers import pipeline

from igfd.documents.sentences import split_documents
from igfd.eval.systems import shown_by
from igfd.graph.compiled import with_workings
from igfd.graph.factory import build_graph
from igfd.nodes.ballots import count_votes
from igfd.nodes.decompose import faithful_parts
from igfd.prompts.answers import parse_answer
from igfd.prompts.decomposition import OF_QUESTION, OF_SENTENCE
from igfd.prompts.material import passages
from igfd.prompts.reading import Reading, reading_prompt
from igfd.prompts.scoring import scoring_pair
from igfd.ranking.selection import top_share
from igfd.roles import Models
from igfd.scorers.encoding import encode
from igfd.settings import Settings


class Stock:
    def __init__(self, name, like):
        """`like` is a loaded model, whose device and dtype this one takes."""
        self.pipeline = pipeline("text-generation", name, dtype=like.dtype, device=like.device)
        self.chat = ChatHuggingFace(llm=HuggingFacePipeline(pipeline=self.pipeline, model_id=name))
        self.chat.tokenizer.chat_template = "{%- set enable_thinking = false %}" + self.chat.tokenizer.chat_template
        self.reranker = with_workings(build_graph("rag", Models(), Settings(), answers=False))
        self.tokens = 0

    def reply(self, prompt, temperature=0, limit=384):
        options = {"max_new_tokens": limit, "do_sample": temperature > 0, "temperature": temperature or None}
        text = self.chat.invoke(prompt, skip_prompt=True, pipeline_kwargs=options).text
        self.tokens += len(self.pipeline.tokenizer(self.chat._to_chat_prompt(prompt) + text).input_ids)
        return text

    def voted(self, reading, samples, temperature):
        answers = (parse_answer(self.reply(reading_prompt(reading), temperature), True) for _ in range(samples))
        votes = count_votes(list(filter(None, answers)))
        return votes[0]["answer"] if votes else None

    def cot(self, inputs, samples=1, temperature=0):
        sentences = split_documents(inputs["documents"])
        lines = passages(range(len(sentences)), sentences, titles=True)
        reading = Reading(layout="plain", question=inputs["question"], main=lines, supplementary=[], instructions="")
        return self.voted(reading, samples, temperature)

    def reranked(self, inputs):
        """Hybrid search and a reranker fill igfd's budget with passages, and one call answers from them."""
        state = self.reranker.invoke(inputs)
        lines = passages(shown_by("rag", state), state["sentences"], titles=True)
        reading = Reading(layout="passages", question=inputs["question"], main=lines, supplementary=[], instructions="")
        return self.voted(reading, 1, 0)

    def paper(self, inputs):
        def atoms(kind, text):
            limit = 64 + 4 * len(self.pipeline.tokenizer(text).input_ids)
            return faithful_parts(text, self.reply(kind.prompt(text), limit=limit))

        def entropy(question, parts):
            pairs = encode([scoring_pair("paper", part, question) for part in parts], self.pipeline.tokenizer)
            return min(one_pair_at_a_time(self.pipeline.model, pairs))

        texts = [sentence["text"] for sentence in split_documents(inputs["documents"])]
        parts, mediators = {text: atoms(OF_SENTENCE, text) for text in texts}, []
        for question in atoms(OF_QUESTION, inputs["question"]):
            entropies = {text: entropy(question, each) for text, each in parts.items()}
            mediators += sorted(entropies, key=entropies.get)[: top_share(len(parts), 7)]
        main, others = list(dict.fromkeys(mediators)), [text for text in parts if text not in mediators]
        reading = Reading(
            layout="causal", question=inputs["question"], main=main, supplementary=others, instructions=""
        )
        return self.voted(reading, 5, 1)
