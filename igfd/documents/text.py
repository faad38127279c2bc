"""Reads a text file however it was saved."""

import re
from pathlib import Path

from langchain_core.documents import Document

from igfd.documents.notices import notify

# Left to choose among all code pages, the detector reads a short Windows-1252 text's £ as a DOS Greek letter.
ENCODINGS = [
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1250", "cp1252", "cp1254", "gb18030", "big5hkscs", "cp932", "euc-jp", "cp949",
]  # fmt: skip
# These write whole words in bytes above 127. Without such a word, the lone ± and ° of a table would pass for Russian.
OTHER_ALPHABETS = ["cp1251", "cp1253", "cp1255", "cp1256", "koi8-r", "koi8-u"]
FOREIGN_WORD = re.compile(rb"[\x80-\xff]{3}")
COLOUR_CODE = r"\x1b\[[0-?]*[ -/]*[@-~]"


def read_plain(data: bytes, source: str) -> list[Document]:
    return [Document(decoded(data, source), metadata={"source": source})]


def read_text(path: Path) -> str:
    return decoded(path.read_bytes(), str(path))


def decoded(data: bytes, name: str, is_declared: bool = False) -> str:
    """The text without a byte order mark or a terminal's colours, and with \\n for every line ending.

    A web page that declares its encoding may have any.
    """
    import chardet

    candidates = ENCODINGS + OTHER_ALPHABETS if FOREIGN_WORD.search(data) else ENCODINGS
    guesses = chardet.detect_all(
        re.sub(COLOUR_CODE.encode(), b"", data),
        max_bytes=len(data) + 1,
        include_encodings=None if is_declared else candidates,
        ignore_threshold=True,
        no_match_encoding=None,
        prefer_superset=True,
    )
    # A near tie goes to the commonest code page, so that the £ in a table of prices does not become a Polish Ł.
    found = max(guesses, key=lambda guess: guess["confidence"] + 0.015 * (guess["encoding"] == "Windows-1252"))
    try:
        text = data.decode(found["encoding"] or "unknown")
    except (LookupError, UnicodeError):
        raise ValueError(f"{name} is not text in an encoding that igfd reads. Save it as UTF-8 text.") from None
    if len(text) == len(data) or found["confidence"] < 0.1:  # Chinese and UTF-16 can pass for UTF-8 by chance.
        text = _damaged_utf8(data, name) or text
    return re.sub(COLOUR_CODE, "", text).replace("\r\n", "\n").replace("\r", "\n")


def _damaged_utf8(data: bytes, name: str) -> str | None:
    """One stray byte makes the detector name a code page, which would garble every other accent in the file."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        text = data.decode("utf-8-sig", errors="replace")
        if 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", errors="ignore")):
            line, byte = data.count(b"\n", 0, error.start) + 1, data[error.start]
            first = f"The first is 0x{byte:02X} on line {line}."
            notify(f"{name} is UTF-8 with stray bytes, which are read as \ufffd. {first}")
            return text
    return None
