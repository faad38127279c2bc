"""Loads a data set from a file or by name."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from igfd.eval.examples import DataSet, Example
from igfd.eval.formats import example_of, format_of
from igfd.eval.hub import HUB, hub_records
from igfd.eval.record_files import Record, read_records
from igfd.eval.subsets import PAPER_SPLITS, Subset

Source = str | os.PathLike[str]

TWIN = "#2"  # MuSiQue Full has each id twice, once answerable and once not. The later gets this ending.


def load_data(source: Source, subset: Subset | None = None, *, with_facts: bool = False) -> DataSet:
    """A file, or a name such as "hotpotqa" or "sciq:train". `with_facts` keeps questions that have gold evidence."""
    subset, path = subset or Subset(), Path(source).expanduser()
    known, _, split = os.fspath(source).partition(":")
    if known.lower() in HUB and not path.is_file():
        papers_split = PAPER_SPLITS.get(subset.paper or "", {}).get(known.lower())
        name, records = os.fspath(source), hub_records(known.lower(), split or papers_split)
    elif path.exists():
        name, records = path.stem, read_records(path)
    else:
        raise ValueError(f"{source} is no file, and none of the data sets {', '.join(HUB)}.")
    format, examples = _examples(records)
    if not examples:
        raise ValueError(f"{source} holds no records.")
    if with_facts and not any(example.facts for example in examples):
        raise ValueError(f"{source} has no gold evidence, so only answers can be measured on it.")
    if not (chosen := subset.of(examples, format, with_facts)):
        raise ValueError(f"None of the {len(examples)} questions of {source} is in the chosen subset.")
    hops = {example.hops for example in chosen}
    if len(hops) == 1 < len({example.hops for example in examples}) and not (subset.hops or subset.paper):
        warnings.warn(f"Every question chosen from {source} has {hops.pop()} hops. See --balance-hops.", stacklevel=2)
    return DataSet(name, format, chosen)


def require_answers(data: DataSet) -> None:
    for example in data.examples:
        if example.is_answerable and not example.answers:
            raise ValueError(f"Question {example.id} of {data.name} has no answer, so only evidence can be measured.")


def _examples(records: Iterable[Record]) -> tuple[str, list[Example]]:
    format, places, examples = "", dict[str, str](), dict[str, Example]()
    for position, (place, record) in enumerate(records):
        format = format or format_of(record)
        example = example_of(format, record, position, place)
        if format == "musique" and examples.get(example.id, example).is_answerable != example.is_answerable:
            example = replace(example, id=example.id + TWIN)
        if example.id in examples:
            raise ValueError(f"{place}: the id {example.id!r} was already used at {places[example.id]}.")
        places[example.id], examples[example.id] = place, example
    return format, list(examples.values())
