from collections.abc import Mapping
from typing import Annotated, Any

from langchain_core.tools import BaseTool, StructuredTool

from igfd.adapters import ADAPTED
from igfd.adapters.chain import answer_text
from igfd.graph.compiled import with_workings
from igfd.graph.factory import create_graph
from igfd.prompts.material import presented_evidence
from igfd.prompts.plain_text import quoted
from igfd.roles import Retriever
from igfd.state import result_of

Question = Annotated[str, "One question that can be understood alone."]

DESCRIPTION = "Answers a question from the documents, and quotes the sentences that support the answer."


def create_tool(
    retriever: Retriever,
    llm: Any = None,
    scorer: Any = None,
    *,
    name: str = "ask_documents",
    description: str = DESCRIPTION,
    **options: Any,
) -> BaseTool:
    """A tool for agents. Its message holds the answer and the evidence, and its artifact the whole result."""
    graph = with_workings(create_graph(llm, scorer, retriever=retriever, **ADAPTED | options))

    def ask(question: Question) -> tuple[str, Mapping[str, Any]]:
        return _reply(graph.invoke({"question": question}))

    async def ask_async(question: Question) -> tuple[str, Mapping[str, Any]]:
        return _reply(await graph.ainvoke({"question": question}))

    return StructuredTool.from_function(ask, ask_async, name, description, response_format="content_and_artifact")


def _reply(result: dict[str, Any]) -> tuple[str, Mapping[str, Any]]:
    evidence = presented_evidence(result["evidence"], result["sentences"], titles=True)
    cited_first = dict.fromkeys([*sorted(result["citations"]), *range(len(evidence))])
    lines = [f"[{index + 1}] {quoted(evidence[index])}" for index in cited_first]
    return "\n".join([answer_text(result), *(["", "Evidence:", *lines] if lines else [])]), result_of(result)
