"""How a result is shown to a person, on a page or in a terminal."""

import re
from collections.abc import Sequence
from typing import Any

from igfd.records import Evidence

LINE_BREAK = re.compile(r"\r\n?|[\f\v\x85]")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return CONTROLS.sub("\ufffd", LINE_BREAK.sub("\n", text))


def place_of(item: Evidence, sources: Sequence[Any]) -> str:
    """An item's file, with its page or else its line."""
    metadata = item["metadata"]
    name = metadata.get("source") or metadata.get("title") or f"document {item['document'] + 1}"
    line = sources[item["document"]].page_content.count("\n", 0, item["start"]) + 1
    return f"{name}, page {metadata['page']}" if "page" in metadata else f"{name}:{line}"
