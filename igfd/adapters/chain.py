from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from igfd.graph.factory import create_graph
from igfd.records import NO_ANSWER


def create_answer_chain(
    llm: Any = None, scorer: Any = None, *, whole_result: bool = False, **options: Any
) -> Runnable[Mapping[str, Any], Any]:
    """The runnable that `create_retrieval_chain` takes: `{"input", "context"}` in, the answer's text out.

    `options` are those of `create_graph`.
    """
    graph = create_graph(llm, scorer, **options)

    def output(result: Mapping[str, Any]) -> Any:
        return result if whole_result else answer_text(result)

    # The graph is invoked and not piped, since in a chain's stream it would yield each node's update.
    def answer(inputs: Mapping[str, Any], config: RunnableConfig) -> Any:
        return output(graph.invoke(_graph_input(inputs), config))

    async def answer_async(inputs: Mapping[str, Any], config: RunnableConfig) -> Any:
        return output(await graph.ainvoke(_graph_input(inputs), config))

    return RunnableLambda(answer, answer_async, name="igfd_answer")


def answer_text(result: Mapping[str, Any]) -> str:
    if result["status"] == "no_valid_chain":  # a failure, which as text would pass for an answer
        raise RuntimeError(NO_ANSWER["no_valid_chain"])
    return str(result["answer"] or NO_ANSWER["not_found"])


def _graph_input(inputs: Mapping[str, Any]) -> Any:
    if not (isinstance(inputs, Mapping) and {"input", "context"} <= inputs.keys()):
        raise ValueError("The answer chain takes {'input': the question, 'context': the documents}.")
    return {"question": inputs["input"], "documents": inputs["context"], "settings": inputs.get("settings")}
