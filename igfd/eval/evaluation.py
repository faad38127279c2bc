"""Runs, resumes and sums up an evaluation."""

import json
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from igfd.cache import Folder
from igfd.eval.data import Source, load_data, require_answers
from igfd.eval.examples import DataSet
from igfd.eval.methods import Choice, Method, Sweep, plan_methods
from igfd.eval.report import Report, summarise
from igfd.eval.run_folder import opened
from igfd.eval.runner import Job, Progress, run_jobs
from igfd.eval.subsets import Subset
from igfd.eval.systems import load_system
from igfd.eval.tables import markdown
from igfd.extras import require
from igfd.models.choice import reader_for
from igfd.models.secrets import without_addresses, without_secrets
from igfd.roles import ModelName
from igfd.settings import unknown

USUAL_BASELINES = ("cot", "bm25")
USUAL_SIZES = (5, 10)
USUAL_SETTINGS = {"seed": 0, "answer_style": "short"}  # EM and F1 cannot judge prose


def evaluate(
    data: Source | Sequence[Source],
    methods: str | Sequence[Choice] = (),
    *,
    out: Folder,
    llm: object = None,
    scorer: object = None,
    embeddings: object = None,
    reranker: object = None,
    preset: str = "default",
    cache: Folder | None = None,
    evidence_only: bool = False,
    subset: Subset | None = None,
    sweep: Sweep | None = None,
    sizes: Sequence[int] = USUAL_SIZES,
    baseline: str | None = None,
    concurrency: int = 1,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    **settings: Any,
) -> Report:
    """Runs what the folder `out` still lacks of these methods on this data, and writes its tables and plots.

    The models, the preset, the cache and the settings are those of `create_graph`.
    """
    if concurrency < 1 or not sizes or min(sizes) < 1:
        raise ValueError("The concurrency and each size of evidence must be at least 1.")
    subset, settings = subset or Subset(), USUAL_SETTINGS | settings
    planned = plan_methods([methods] if isinstance(methods, str) else methods, preset, settings, sweep, evidence_only)
    reference = _baseline(planned, baseline)
    sets = _load([data] if isinstance(data, str | os.PathLike) else data, subset, evidence_only)
    description = {
        "evidence_only": evidence_only,
        "llm": _described(llm),
        "scorer": _described(scorer),
        "preset": preset,
        "settings": {name: os.fspath(v) if isinstance(v, os.PathLike) else v for name, v in settings.items()},
        "subset": asdict(subset),
        "data": {each.name: _fingerprint(each) for each in sets},
        "methods": {method.label: {"method": method.name, **method.settings.model_dump()} for method in planned},
    }
    with opened(Path(out).expanduser()) as folder:
        folder.check(description)  # before any model is loaded
        # Otherwise there is no cache unless one is asked for, because it shortens the seconds.
        cache = cache or (folder.path / "cache" if sweep else None)
        jobs = [job for each, method in product(sets, planned) if (job := Job.left(folder, each, method)).examples]
        needed = dict.fromkeys(job.method for job in jobs)
        choices = {"llm": llm, "scorer": scorer, "embeddings": embeddings, "reranker": reranker}
        # The rows of a table share one precision, and the paper's procedure and earlier releases have no int8.
        floats = any(method.preset == "paper" for method in planned) or folder.was_run_in_floats()
        systems = {method: load_system(method, choices, cache, evidence_only, floats) for method in needed}
        models = {
            method.label: {role: without_addresses(name) for role, name in system.models.items()}
            for method, system in systems.items()
        }
        folder.claim(description | {"models": models})
        for job in jobs:
            if folder.is_from_an_earlier_release(job.method.label) and len(job.examples) < len(job.data.examples):
                warnings.warn(
                    f"An earlier release began {job.method.label} on {job.data.name}, so its row mixes the two.",
                    stacklevel=2,
                )
        run_jobs(jobs, systems, folder, concurrency, partial(without_secrets, llm=llm), on_progress)
        sizes, rows = sorted(set(sizes)), []
        for each in sets:
            results = {method: folder.lines(each.name, method.label) for method in planned}
            rows += summarise(each, results, folder.manifest["models"], reference, sizes, evidence_only)
        report = Report(evidence_only, reference.label, sizes, rows)
        _save(report, folder.path)
    return report


def _baseline(methods: Sequence[Method], label: str | None) -> Method:
    labelled = {method.label: method for method in methods}
    if label is not None and label not in labelled:
        raise ValueError(unknown("baseline", label, labelled))
    usual = (method for name in USUAL_BASELINES for method in methods if method.family == name)
    return labelled[label] if label else next(usual, methods[0])


def _load(sources: Sequence[Source], subset: Subset, evidence_only: bool) -> list[DataSet]:
    if not sources:
        raise ValueError("Give a data file, or the name of a data set.")
    sets: dict[str, DataSet] = {}
    for source in sources:
        data = load_data(source, subset, with_facts=evidence_only)
        if data.name in sets:
            raise ValueError(f"Two data sets would both be called {data.name!r} in the table. Rename {source}.")
        if not evidence_only:
            require_answers(data)
        sets[data.name] = data
    if (subset.hops or subset.balance_hops) and not any(e.hops for data in sets.values() for e in data.examples):
        raise ValueError("None of these questions has a number of hops to be chosen by.")
    return list(sets.values())


def _described(model: object) -> dict[str, str]:
    """What was asked for, which is known without loading it. A server's address and the device may change."""
    if isinstance(model, ModelName):
        fields = {"name": model.name, "dtype": model.dtype, "quantize": model.quantize}
        return {key: value for key, value in fields.items() if value}
    if isinstance(model, str | os.PathLike):
        return {"name": os.fspath(model)}
    if model is None:
        return {}
    known = reader_for(model) if isinstance(model, BaseChatModel) else model
    return {"name": without_addresses(getattr(known, "identity", None) or type(model).__name__)}


def _fingerprint(data: DataSet) -> dict[str, Any]:
    content = json.dumps([vars(example) for example in data.examples])
    return {"format": data.format, "n": len(data.examples), "sha256": sha256(content.encode()).hexdigest()}


def _save(report: Report, folder: Path) -> None:
    (folder / "table.md").write_text(markdown(report), encoding="utf-8")
    (folder / "table.json").write_text(json.dumps(asdict(report), indent=2) + "\n", encoding="utf-8")
    try:
        require("matplotlib", "eval")
    except ImportError as error:
        warnings.warn(f"No plots were drawn. {error}", stacklevel=3)
        return
    from igfd.eval.plots import save_plots

    save_plots(report, folder)
