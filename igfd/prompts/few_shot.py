"""The shape that every prompt has."""

from collections.abc import Iterable

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from igfd.prompts.plain_text import quoted


def few_shot(rules: str, examples: Iterable[tuple[str, str]], task: str) -> list[BaseMessage]:
    """An example is a task and its reply."""
    turns = (turn for example, reply in examples for turn in (HumanMessage(example), AIMessage(reply)))
    return [SystemMessage(rules), *turns, HumanMessage(task)]


def listed(lines: Iterable[str]) -> str:
    return "\n".join(f"- {quoted(line)}" for line in lines)
