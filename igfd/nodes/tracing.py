"""What a trace shows of the steps: their gist, and not every sentence of every document."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.runnables import ensure_config
from langchain_core.runnables.config import get_callback_manager_for_config
from langgraph.types import Overwrite, TracePolicy

from igfd.ranking.selection import by_gain
from igfd.records import Scored, Sentence, StepUsage

BULKY = {"history", "sources", "sentences", "atoms", "scores", "ranking", "retrieval_ranks", "shown"}
TRACED_SENTENCES = 10

Scoring = tuple[list[list[Scored]], StepUsage]


def _question(state: Mapping[str, Any]) -> dict[str, Any]:
    return {"question": state.get("question") or state.get("asked")}


def _changes(update: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in update.items() if key not in BULKY and not isinstance(value, Overwrite)}


GIST = TracePolicy(process_inputs=_question, process_outputs=_changes)


def as_scorer_run(
    questions: Sequence[str],
    sentences: Sequence[Sentence],
    earlier: Sequence[list[Scored]],
    score: Callable[[], Scoring],
) -> Scoring:
    """Calls `score` as one run that shows each question's top sentences, with those of earlier hops."""
    run = get_callback_manager_for_config(ensure_config()).on_chain_start(None, {"questions": questions}, name="scorer")
    try:
        scores, usage = score()
    except BaseException as error:
        run.on_chain_error(error)
        raise
    tops = {
        question: [
            {"text": sentences[scored["sentence"]]["text"], "gain": round(scored["gain"], 2)}
            for scored in by_gain(old + new)[:TRACED_SENTENCES]
        ]
        for question, old, new in zip(questions, earlier, scores, strict=True)
    }
    run.on_chain_end({"top_sentences": tops, **usage})
    return scores, usage
