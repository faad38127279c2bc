"""The shape that every prompt has."""

from collections.abc import Iterable

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from igfd.prompts.plain_text import quoted


def few_shot(rules: str, examples: Iterable[tuple[str, str]], task: str) -> list[BaseMessage]:
    """An example is a task and its reply."""
    turns = (turn for example, reply in examples for turn in (HumanMessage(example), AIMessage(reply)))
    return [SystemMessage(rules), *turns, HumanMessage(task)]


def listed(items: Iterable[str]) -> str:
    """An item's later lines are indented, so that none of them can begin a section of the prompt."""
    return "\n".join("- " + "\n  ".join(map(quoted, item.split("\n"))) for item in items)
