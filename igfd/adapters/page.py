"""One self-contained HTML page that shows how a question was answered."""

import html
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

from jinja2 import Template

from igfd.adapters.display import cited_first, printable
from igfd.graph.compiled import Graph, with_workings
from igfd.records import NO_ANSWER
from igfd.state import Input, restored, result_of

MAX_WHOLE_CHARACTERS = 500_000
MARGIN_CHARACTERS = 1000


@dataclass(frozen=True, repr=False)
class Page:
    result: dict[str, Any]
    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # In a frame, so that its styles and the notebook's stay apart.
        framed = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)  # or its links would leave it
        return f'<iframe sandbox srcdoc="{html.escape(framed)}" style="width:100%;height:40rem;border:0"></iframe>'


def explain(graph: Graph, inputs: Mapping[str, Any], config: Any = None) -> Page:
    """Invokes the graph, and gives its result with a page that a notebook displays."""
    return page_of(restored(with_workings(graph).invoke(cast(Input, inputs), config)))


def page_of(state: Mapping[str, Any]) -> Page:
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    cited, others = cited_first(state)
    page = Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        state,
        no_answer=NO_ANSWER.get(state.get("status", "")),
        cited=cited,
        others=others,
        documents=list(_documents(state)),
    )
    return Page(result_of(state), printable(page))


def _documents(state: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The sources in pieces, the cited ones first. Of a large input, only the text around what was scored."""
    span_of = itemgetter("document", "start", "end")
    gains = {span_of(item): item["gain"] for item in state["evidence"] if "end" in item}
    for scored in (scored for scores in state["scores"] for scored in scores):
        span = span_of(state["sentences"][scored["sentence"]])
        gains[span] = max(scored["gain"], gains.get(span, scored["gain"]))
    ranks = {(item.get("document"), item.get("start")): rank for rank, item in enumerate(state["evidence"], start=1)}
    # Every sentence gains a little over no text at all, so the shading starts at the median.
    ordered = sorted(gains.values()) or [0.0]
    low, high = ordered[(len(ordered) - 1) // 2], ordered[-1]
    spans = {number: list(own) for number, own in groupby(sorted(gains), itemgetter(0))}
    is_large = sum(len(source.page_content) for source in state["sources"]) > MAX_WHOLE_CHARACTERS
    between = _shortened if is_large else str
    cited = [state["evidence"][index].get("document") for index in state.get("citations", ())]
    for number in dict.fromkeys([*cited, *(spans if is_large else range(len(state["sources"])))]):
        if number is None:
            continue
        text, last = state["sources"][number].page_content, 0
        pieces: list[dict[str, Any]] = []
        for _, start, end in spans.get(number, ()):
            gain, rank = gains[number, start, end], ranks.get((number, start))
            shade = max(gain - low, 0) / (high - low or 1)
            pieces.append({"text": between(text[last:start])})
            pieces.append({"text": text[start:end], "gain": gain, "shade": shade, "rank": rank})
            last = end
        pieces.append({"text": between(text[last:])})
        yield {"number": number + 1, "metadata": state["sources"][number].metadata, "pieces": pieces}


def _shortened(text: str) -> str:
    if len(text) <= 3 * MARGIN_CHARACTERS:
        return text
    return f"{text[:MARGIN_CHARACTERS]}\n[…]\n{text[-MARGIN_CHARACTERS:]}"
