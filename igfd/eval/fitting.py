"""Learns from labelled questions what `cal` and `causal-prompting` put in their prompts."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from igfd.baselines.cal import Case, close_pairs, clustered, parse_shortcut, shortcut_prompt
from igfd.baselines.revision import answer_hint
from igfd.cache import Folder
from igfd.cancellation import stoppable_threads
from igfd.eval.data import Source, load_data, require_answers
from igfd.eval.examples import Example, as_documents
from igfd.eval.metrics import answer_scores
from igfd.eval.runner import Progress, paced
from igfd.eval.subsets import Subset
from igfd.extras import require
from igfd.fitted import FITTED_SETTINGS, write_fitted
from igfd.graph.compiled import with_workings
from igfd.graph.factory import create_graph
from igfd.models.reader import Reader, Request
from igfd.models.secrets import without_addresses
from igfd.nodes.ballots import count_votes, vote_key
from igfd.prompts.answers import reasoning_of
from igfd.prompts.material import presented
from igfd.prompts.reading import reading_prompt
from igfd.ranking.index import LexicalIndex
from igfd.records import Demonstration
from igfd.roles import Models
from igfd.settings import Settings, settings_for

RIGHT_F1 = 0.5  # above this, an answer is right
DEMONSTRATION_SENTENCES = 4
PAIRS_IN_A_PROMPT = 3
PATTERN_TOKENS = 48
MAX_PATTERNS = 2


@dataclass(frozen=True)
class Attempt:
    """What `cot-sc` made of a labelled question."""

    example: Example
    format: str
    state: dict[str, Any]

    def is_right(self, answer: str | None) -> bool:
        return answer_scores(self.example, self.format, answer, False)["f1"] > RIGHT_F1

    def chains(self, right: bool) -> list[str]:
        """Each with a proper last line, since it may be shown as an example."""
        chosen = (c for c in self.state["chains"] if c["answer"] and self.is_right(c["answer"]) == right)
        return [f"{reasoning_of(chain['text'])}\nAnswer: {chain['answer']}".strip() for chain in chosen]

    @property
    def is_confidently_wrong(self) -> bool:
        """Its wrong answer has at least two votes, and twice those of the right one."""
        right = max(len(self.chains(right=True)), 1)
        return bool(self.state["answer"]) and self.state["votes"][0]["count"] >= 2 * right


Attempting = Callable[..., Attempt]


def fit(
    method: str,
    data: Source,
    *,
    out: Folder,
    llm: object = None,
    preset: str = "default",
    subset: Subset | None = None,
    concurrency: int = 8,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    **settings: Any,
) -> list[Any]:
    """Writes to the file `out`, and gives, the `bias_patterns` of `cal` or the `demonstrations` of the other."""
    if method not in FITTED_SETTINGS:
        raise ValueError(f"Only {' and '.join(FITTED_SETTINGS)} learn from data, not {method!r}.")
    if concurrency < 1:
        raise ValueError("The concurrency must be at least 1.")
    path, chosen = _checked_output(out, data), settings_for(preset, {**settings, "stop_when_settled": False})
    require_answers(labelled := load_data(data, subset or Subset()))
    examples = [example for example in labelled.examples if example.is_answerable]
    reader = Models(llm).reader
    if method == "cal":
        require("sklearn", "baselines")
        if not reader.is_local:
            raise ValueError("cal is fitted on a local model's hidden states. A hosted reader can use its patterns.")
    attempt = partial(
        _attempt, with_workings(create_graph(reader.llm, method="cot-sc", preset=chosen)), labelled.format
    )

    work = attempt if method == "cal" else partial(_demonstration, attempt, chosen)
    done = _for_each(examples, work, concurrency, f"{method} on {labelled.name}", on_progress)
    learnt = _bias_patterns(done, reader, chosen) if method == "cal" else [each.model_dump() for each in done if each]
    if not learnt:
        raise ValueError(
            f"These {len(done)} questions gave no {FITTED_SETTINGS[method]}. The reader must get some of them "
            "right and some wrong, and for cal be able to name a shortcut. "
            "Give more questions, or use a larger reader."
        )
    write_fitted(path, method, learnt, reader=without_addresses(reader.identity), data=labelled.name, n=len(done))
    return learnt


def _checked_output(out: Folder, data: Source) -> Path:
    """Before the slow part."""
    path = Path(out).expanduser()
    if path.is_dir() or (path.exists() and os.path.exists(data) and path.samefile(data)):
        raise ValueError(f"{path} is a folder, or the data itself. Give the name of a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _for_each(
    examples: Sequence[Example],
    work: Callable[[Example], Any],
    concurrency: int,
    row: str,
    on_progress: Callable[[Progress], None],
) -> list[Any]:
    """A question that fails is reported and left out, unless they all fail."""
    with stoppable_threads(concurrency, joined=True) as pool:
        futures = [pool.submit(work, example) for example in examples]
        for count, (future, seconds_left) in enumerate(paced(futures), start=1):
            error = future.exception()
            on_progress(Progress(row, count, len(futures), seconds_left, str(error) if error else None))
    return [future.result() for future in futures if not future.exception()] or [each.result() for each in futures]


def _attempt(graph: Any, format: str, example: Example, **settings: Any) -> Attempt:
    inputs = {"question": example.question, "documents": as_documents(example.passages), "settings": settings}
    return Attempt(example, format, graph.invoke(inputs))


def _demonstration(attempt: Attempting, settings: Settings, example: Example) -> Demonstration | None:
    """A wrong chain beside a right one, which the reader writes with the answer in hand if it drew none."""
    first = attempt(example)
    if not (wrong := first.chains(right=False)):
        return None
    hint = f"{settings.instructions} {answer_hint(example.answers[0])}".strip()
    right = first.chains(right=True) or attempt(example, instructions=hint, samples=1, temperature=0).chains(right=True)
    if not right:
        return None
    texts = [presented(sentence, titles=True) for sentence in first.state["sentences"]]
    places = LexicalIndex(texts).best(f"{example.question} {right[0]}", DEMONSTRATION_SENTENCES)
    material = tuple(texts[place] for place in sorted(places))
    return Demonstration(question=example.question, material=material, wrong=wrong[0], corrected=right[0])


def _bias_patterns(attempts: Sequence[Attempt], reader: Any, settings: Settings) -> list[str]:
    attempts = [each for each in attempts if each.is_right(each.state["answer"]) or each.is_confidently_wrong]
    right = [place for place, each in enumerate(attempts) if each.is_right(each.state["answer"])]
    wrong = [place for place in range(len(attempts)) if place not in right]
    if not (right and wrong):
        return []
    cases = [Case(each.example.question, each.state["answer"], each.example.answers[0]) for each in attempts]
    states = np.array([reader.llm.last_state(reading_prompt(each.state["reading"])) for each in attempts])
    clusters = clustered(states, close_pairs(states, right, wrong, [vote_key(case.right) for case in cases]))
    clusters.sort(key=len, reverse=True)
    groups = [
        [cases[place] for place in dict.fromkeys(sum(pairs[start : start + PAIRS_IN_A_PROMPT], ()))]
        for start in range(0, max(map(len, clusters), default=0), PAIRS_IN_A_PROMPT)
        for pairs in clusters  # in turns, since a tie goes to the earliest
        if start < len(pairs)
    ]
    return _commonest_shortcuts(groups, reader, settings.seed)


def _commonest_shortcuts(groups: Sequence[Sequence[Case]], reader: Reader, seed: int | None) -> list[str]:
    if not groups:
        return []
    replies, _ = reader.ask(list(map(shortcut_prompt, groups)), Request(seed=seed, enough_tokens=PATTERN_TOKENS))
    named = [pattern for [reply] in replies if reply.is_finished and (pattern := parse_shortcut(reply.text))]
    return [str(vote["answer"]) for vote in count_votes(named)[:MAX_PATTERNS]]
