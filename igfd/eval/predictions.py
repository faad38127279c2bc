"""Scores answers that were made elsewhere."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Annotated

from pydantic import AliasChoices, BeforeValidator, Field

from igfd.eval.data import TWIN, Source, load_data, require_answers
from igfd.eval.formats import Fields, Filled, explained
from igfd.eval.metrics import answer_scores
from igfd.eval.record_files import Record, read_records
from igfd.eval.subsets import Subset


class Prediction(Fields):
    id: Filled = Field(validation_alias=AliasChoices("id", "_id"))
    # A CSV cell is read as a list, which is empty for "not found".
    answer: Annotated[
        str | None, BeforeValidator(lambda a: next(iter(a), None) if isinstance(a, list) and len(a) < 2 else a)
    ]
    status: str | None = None  # in a run's own results, which tell "not found" from a failure

    @property
    def is_not_found(self) -> bool:
        return self.answer is None and self.status in (None, "not_found")


def score(data: Source, predictions: Source, subset: Subset | None = None) -> dict[str, float]:
    """EM and F1 in percent, for lines of {"id", "answer"}. A question without a line counts as wrong."""
    questions = load_data(data, subset)
    require_answers(questions)
    ids = {example.id for example in questions.examples}
    given = _read_predictions(Path(predictions), has_twins=questions.format == "musique")
    for id in [id for id in given if id not in ids and id + TWIN in ids and id + TWIN not in given]:
        given[id + TWIN] = given.pop(id)  # the subset has only the later of the two
    if ids.isdisjoint(given):
        raise ValueError(f"{predictions} has no id of {data}, whose first is {questions.examples[0].id!r}.")
    if missing := ids - given.keys():
        warnings.warn(f"{len(missing)} of {len(ids)} questions have no prediction, and count as wrong.", stacklevel=2)
    if strays := given.keys() - ids:
        warnings.warn(f"Left out, as their ids are not among the questions: {len(strays)} predictions.", stacklevel=2)
    scores = [
        answer_scores(example, questions.format, prediction.answer, prediction.is_not_found)
        if (prediction := given.get(example.id))
        else {"em": 0, "f1": 0}
        for example in questions.examples
    ]
    return {name: 100 * fmean(each[name] for each in scores) for name in ("em", "f1")}


def _read_predictions(path: Path, has_twins: bool) -> dict[str, Prediction]:
    given: dict[str, Prediction] = {}
    for place, record in _records(path):
        try:
            prediction = Prediction.model_validate(record)
        except ValueError as error:
            raise ValueError(f"{place}: {explained(error)}") from None
        key = prediction.id + TWIN if has_twins and prediction.id in given else prediction.id
        if key in given:
            raise ValueError(f"{place}: a second prediction for the id {prediction.id!r}.")
        given[key] = prediction
    return given


def _records(path: Path) -> Iterator[Record]:
    for place, record in read_records(path):
        if isinstance(record.get("answer"), Mapping):  # HotpotQA's own form
            yield from ((place, {"id": id, "answer": answer}) for id, answer in record["answer"].items())
        else:
            yield place, record
