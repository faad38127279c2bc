from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig

from igfd.adapters import ADAPTED
from igfd.graph.compiled import Graph
from igfd.graph.factory import create_graph
from igfd.records import NO_ANSWER

ChainInput = Mapping[str, Any]


def create_answer_chain(
    llm: Any = None, scorer: Any = None, *, whole_result: bool = False, **options: Any
) -> Runnable[ChainInput, Any]:
    """The runnable that `create_retrieval_chain` takes: `{"input", "context"}` in, the answer's text out.

    `options` are those of `create_graph`.
    """
    return AnswerChain(create_graph(llm, scorer, **ADAPTED | options), whole_result)


def answer_text(result: Mapping[str, Any]) -> str:
    if result["status"] == "no_valid_chain":  # a failure, which as text would pass for an answer
        raise RuntimeError(NO_ANSWER["no_valid_chain"])
    return str(result["answer"] or NO_ANSWER["not_found"])


class AnswerChain(Runnable[ChainInput, Any]):
    """A bare graph in a chain's stream would yield each node's update. This yields the answer's pieces."""

    name = "igfd_answer"

    def __init__(self, graph: Graph, whole_result: bool) -> None:
        self._graph, self._whole_result = graph, whole_result
        self._streamed: dict[str, Any] = {"stream_mode": ["values"] if whole_result else ["values", "messages"]}

    def invoke(self, input: ChainInput, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._rest(self._graph.invoke(_graph_input(input), config))

    async def ainvoke(self, input: ChainInput, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._rest(await self._graph.ainvoke(_graph_input(input), config))

    def stream(self, input: ChainInput, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        latest: dict[str, Any] = {}
        for mode, latest[mode] in self._graph.stream(_graph_input(input), config, **self._streamed):
            if mode == "messages":
                yield latest[mode][0].content
        if rest := self._rest(latest["values"], was_streamed="messages" in latest):
            yield rest

    async def astream(
        self, input: ChainInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[Any]:
        latest: dict[str, Any] = {}
        async for mode, latest[mode] in self._graph.astream(_graph_input(input), config, **self._streamed):
            if mode == "messages":
                yield latest[mode][0].content
        if rest := self._rest(latest["values"], was_streamed="messages" in latest):
            yield rest

    def _rest(self, result: Mapping[str, Any], was_streamed: bool = False) -> Any:
        if self._whole_result:
            return {key: result[key] for key in self._graph.output_channels if key in result}
        return "" if was_streamed and result["answer"] else answer_text(result)


def _graph_input(inputs: ChainInput) -> Any:
    if not (isinstance(inputs, Mapping) and {"input", "context"} <= inputs.keys()):
        raise ValueError("The answer chain takes {'input': the question, 'context': the documents}.")
    optional = {key: inputs.get(key) for key in ("chat_history", "settings")}
    return {"question": inputs["input"], "documents": inputs["context"], **optional}
