import asyncio
import copy

import pytest
from langchain_classic.chains import create_retrieval_chain
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_tests.integration_tests import ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests
from parts import WordScorer, cut_off, saying

from igfd import IGFDCompressor, create_answer_chain, create_tool

QUESTION = "Who built the mill?"
DOCUMENTS = [
    Document("Soup is hot.", id="a6"),
    Document("The mill is red. Tea is cold. Ola built the mill.", id="a7", metadata={"page": 3}),
]


class Shelf(BaseRetriever):
    documents: list[Document]

    def _get_relevant_documents(self, query):
        return self.documents


def test_the_compressor_in_a_compression_retriever():
    shelf = Shelf(documents=copy.deepcopy(DOCUMENTS))
    compressor = IGFDCompressor(WordScorer(), preset="paper", evidence_count=2)
    retriever = ContextualCompressionRetriever(base_compressor=compressor, base_retriever=shelf)
    spans = [{"start": 0, "end": 16, "gain": 16}, {"start": 30, "end": 49, "gain": 24}]
    expected = [
        Document("The mill is red.\n…\nOla built the mill.", id="a7", metadata={"page": 3, "igfd_spans": spans})
    ]
    assert retriever.invoke(QUESTION) == asyncio.run(retriever.ainvoke(QUESTION)) == expected
    assert retriever.batch([QUESTION]) == list(retriever.stream(QUESTION)) == [expected]
    assert shelf.documents == DOCUMENTS


def test_the_compressor_puts_the_best_source_first_with_a_real_model(scorer):
    compressor = IGFDCompressor(scorer)
    assert [document.id for document in compressor.compress_documents(DOCUMENTS, QUESTION)] == ["a7", "a6"]
    assert compressor.compress_documents([], QUESTION) == []


def test_the_compressor_keeps_the_heading_and_the_header_over_a_row():
    text = "# Mills\n| Name | Builder |\n|---|---|\n| the mill | Ola |\n| a barn | Per |\n\nSoup is hot."
    compressor = IGFDCompressor(WordScorer(), evidence_count=1, context_tokens=0)
    [document] = compressor.compress_documents([Document(text, metadata={"title": "Notes"})], QUESTION)
    assert document.page_content == "Mills\n| Name | Builder |\n| the mill | Ola |"


def test_the_compressor_will_not_decompose_without_an_llm():
    with pytest.raises(ValueError, match="Give the compressor an llm"):
        IGFDCompressor(WordScorer(), decompose_question=True)


def test_the_answer_chain_in_a_retrieval_chain():
    chain = create_retrieval_chain(Shelf(documents=DOCUMENTS), create_answer_chain(saying("Answer: Ola"), WordScorer()))
    inputs = {"input": QUESTION}
    assert chain.invoke(inputs) == inputs | {"context": DOCUMENTS, "answer": "Ola"}
    assert asyncio.run(chain.ainvoke(inputs))["answer"] == chain.batch([inputs])[0]["answer"] == "Ola"
    assert [chunk["answer"] for chunk in chain.stream(inputs) if "answer" in chunk] == ["Ola"]


def test_the_answer_chain_takes_the_history_and_one_call_s_settings():
    llm = saying(QUESTION, "Answer: Ola")
    chain = create_retrieval_chain(
        Shelf(documents=DOCUMENTS), create_answer_chain(llm, WordScorer(), whole_result=True)
    )
    inputs = {"input": "Who built it?", "chat_history": [("user", "Is the mill red?")], "settings": {"samples": 1}}
    [result] = [chunk["answer"] for chunk in chain.stream(inputs) if "answer" in chunk]
    assert (result["sub_questions"], len(result["chains"])) == ([QUESTION], 1)
    assert "sentences" not in result


def test_the_answer_chain_with_no_answer():
    def run(reply, **options):
        chain = create_answer_chain(saying(reply), WordScorer(), **options)
        return chain.invoke({"input": QUESTION, "context": DOCUMENTS})

    assert run("Answer: not found") == "The documents do not give the answer."
    assert run(cut_off("Hmm"), whole_result=True)["status"] == "no_valid_chain"
    with pytest.raises(RuntimeError, match="cut off"):
        run(cut_off("Hmm"))


def test_the_tool_gives_an_agent_the_answer_and_the_evidence():
    tool = create_tool(Shelf(documents=DOCUMENTS), saying("Answer: Ola"), WordScorer(), evidence_count=1)
    message = tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": {"question": QUESTION}})
    assert message.content == "Ola\n\nEvidence:\n[1] Ola built the mill."
    assert message.artifact["evidence"][0]["id"] == "a7"
    assert asyncio.run(tool.ainvoke({"question": QUESTION})) == message.content
    assert list(tool.args) == ["question"]


class ShelfTool:
    @property
    def tool_constructor(self):
        return create_tool(Shelf(documents=DOCUMENTS), saying("Answer: Ola"), WordScorer())

    @property
    def tool_invoke_params_example(self):
        return {"question": QUESTION}


class TestToolUnit(ShelfTool, ToolsUnitTests):
    pass


class TestToolIntegration(ShelfTool, ToolsIntegrationTests):
    pass
