"""One self-contained HTML page that shows how a question was answered."""

import html
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from jinja2 import Template

from igfd.adapters.display import place_of, printable
from igfd.graph.compiled import Graph, with_workings
from igfd.records import NO_ANSWER
from igfd.state import Input, result_of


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
    return page_of(with_workings(graph).invoke(cast(Input, inputs), config))


def page_of(state: Mapping[str, Any]) -> Page:
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    page = Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        state,
        no_answer=NO_ANSWER.get(state.get("status", "")),
        places=[place_of(item, state["sources"]) for item in state["evidence"]],
        documents=zip(state["sources"], _pieces(state), strict=True),
    )
    return Page(result_of(state), printable(page))


def _pieces(state: Mapping[str, Any]) -> Iterator[list[dict[str, Any]]]:
    """Each source's whole text in pieces: a scored sentence with its gain, or the text between two."""
    gains: dict[int, float] = {}
    for scored in (scored for scores in state["scores"] for scored in scores):
        gains[scored["sentence"]] = max(scored["gain"], gains.get(scored["sentence"], scored["gain"]))
    ranks = {(item["document"], item["start"]): rank for rank, item in enumerate(state["evidence"], start=1)}
    # Every sentence gains a little over no text at all, so the shading starts at the median.
    ordered = sorted(gains.values()) or [0.0]
    low, high = ordered[(len(ordered) - 1) // 2], ordered[-1]
    by_source: list[list[int]] = [[] for _ in state["sources"]]
    for index in sorted(gains):
        by_source[state["sentences"][index]["document"]].append(index)
    for number, (source, indexes) in enumerate(zip(state["sources"], by_source, strict=True)):
        text, end = source.page_content, 0
        pieces: list[dict[str, Any]] = []
        for index in indexes:
            start = state["sentences"][index]["start"]
            pieces.append({"text": text[end:start]})
            end = state["sentences"][index]["end"]
            shade = max(gains[index] - low, 0) / (high - low or 1)
            pieces.append(
                {"text": text[start:end], "gain": gains[index], "shade": shade, "rank": ranks.get((number, start))}
            )
        yield [*pieces, {"text": text[end:]}]
