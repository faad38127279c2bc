"""How a result is shown to a person, on a page or in a terminal."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from igfd.records import TITLE_SEPARATOR, Evidence, locate

LINE_BREAK = re.compile(r"\r\n?|[\f\v\x85]")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return CONTROLS.sub("\ufffd", LINE_BREAK.sub("\n", text))


class ShownEvidence(NamedTuple):
    number: int  # as a long answer cites it
    text: str
    context: str  # its headings, lead-in and table header
    place: str
    gain: float


def cited_first(state: Mapping[str, Any]) -> tuple[list[ShownEvidence], list[ShownEvidence]]:
    """The evidence that the answer cites, and the rest."""
    rows, sentences = [], state["sentences"]
    for number, (item, at) in enumerate(zip(state["evidence"], locate(state["evidence"], sentences), strict=True), 1):
        if at is None:  # A person added it while the run was paused.
            rows.append(ShownEvidence(number, item["text"], "", "added", item.get("gain", 0)))
            continue
        own_title = str(item["metadata"].get("title") or "")
        title = sentences[at]["title"].removeprefix(own_title).removeprefix(TITLE_SEPARATOR)
        context = ": ".join(filter(None, (title, sentences[at]["lead"].removesuffix(":"), sentences[at]["header"])))
        rows.append(ShownEvidence(number, item["text"], context, place_of(item, state["sources"]), item["gain"]))
    cited = state.get("citations", ())
    return [rows[index] for index in cited], [row for index, row in enumerate(rows) if index not in cited]


def place_of(item: Evidence, sources: Sequence[Any]) -> str:
    """An item's file, with its page, sheet or slide, or else its line."""
    metadata = item["metadata"]
    name = metadata.get("source") or metadata.get("title") or f"document {item['document'] + 1}"
    for part in ("page", "sheet", "slide"):
        if part in metadata:
            return f"{name}, {part} {metadata[part]}"
    line = sources[item["document"]].page_content.count("\n", 0, item["start"]) + 1
    # A CSV or JSON file was rewritten, and these pairs lead from the text's lines back to the file's.
    shifts = [in_file - in_text for in_text, in_file in metadata.get("line_map", ()) if in_text <= line]
    return f"{name}:{line + (shifts[-1] if shifts else 0)}"
