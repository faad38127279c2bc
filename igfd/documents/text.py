"""Reads a text file however it was saved."""

from pathlib import Path

# Left to choose among all single-byte code pages, the detector reads a short Windows-1252 text's £ as Greek.
ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-32",
    "cp1252",
    "gb18030",
    "big5hkscs",
    "cp932",
    "euc-jp",
    "cp949",
]


def read_text(path: Path) -> str:
    return decoded(path.read_bytes(), str(path))


def decoded(data: bytes, name: str, is_declared: bool = False) -> str:
    """With no byte order mark, and with \\n for every line ending. A page may declare any encoding."""
    import chardet

    allowed = None if is_declared else ENCODINGS
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=allowed, no_match_encoding=None)
    try:
        return data.decode(found["encoding"] or "unknown").replace("\r\n", "\n").replace("\r", "\n")
    except (LookupError, UnicodeError):
        raise ValueError(f"{name} is not text in an encoding that igfd reads. Save it as UTF-8 text.") from None
