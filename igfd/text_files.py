"""Reads a text file however it was saved."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

# Left to choose among all code pages, the detector reads a short Windows-1252 text's £ as Ł.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    """With no byte order mark, and with \\n for every line ending."""
    match = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match):
        raise ValueError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text.")
    return re.sub(r"\r\n?", "\n", str(match))
