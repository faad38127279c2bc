"""A target and evaluators for `langsmith.evaluate`.

An example's inputs are the graph's. Its outputs hold `answer`, and `evidence` if the gold sentences are known.
"""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

from langchain_core.runnables import Runnable
from langsmith import tracing_context
from langsmith.utils import tracing_is_enabled

from igfd.eval.examples import Example, Passage, Span
from igfd.eval.gold import places_of
from igfd.eval.metrics import answer_scores, evidence_scores
from igfd.nodes.inputs import checked_documents

Values = Mapping[str, Any]


def as_target(graph: Runnable[Any, Any]) -> Callable[[dict[str, Any]], Any]:
    """`evaluate` turns tracing on for its target, even with `upload_results=False`. This one stays as it was."""
    is_traced = tracing_is_enabled()

    def igfd(inputs: dict[str, Any]) -> Any:
        with nullcontext() if is_traced else tracing_context(enabled=False):
            return graph.invoke(inputs)

    return igfd


def answer_evaluator(outputs: Values, reference_outputs: Values) -> dict[str, Any]:
    """`em` and `f1`. The reference answer is text, a list of aliases, or None when the documents give none."""
    gold = reference_outputs["answer"]
    answers = [str(alias) for alias in (gold if isinstance(gold, list) else [gold]) if alias is not None]
    example = Example("", "", [], answers, is_answerable=bool(answers))
    scores = answer_scores(example, "own", outputs.get("answer"), outputs.get("status") == "not_found")
    return _feedback({key: scores[key] for key in ("em", "f1")})


def evidence_evaluator(outputs: Values, reference_outputs: Values) -> dict[str, Any]:
    """`precision`, `recall`, `evidence_f1` and `complete`. A gold sentence that is in no source is not found."""
    if not (gold := reference_outputs.get("evidence")):
        return _feedback({})
    passages = [Passage("", source.page_content) for source in checked_documents(outputs.get("sources", []))]
    facts = [places_of(sentence, passages) for sentence in ([gold] if isinstance(gold, str) else gold)]
    selected = [Span(item["document"], item["start"], item["end"]) for item in outputs.get("evidence", [])]
    return _feedback(evidence_scores(Example("", "", passages, [], facts), selected))


def _feedback(scores: Mapping[str, float]) -> dict[str, Any]:
    return {"results": [{"key": key, "score": float(score)} for key, score in scores.items()]}
