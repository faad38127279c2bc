"""Finds the user's files, and reads them as documents."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from warnings import warn

from langchain_core.documents import Document

from igfd.documents.html import html_text
from igfd.documents.pdf import read_pdf
from igfd.documents.text import decoded
from igfd.documents.word import docx_text

PathName = str | os.PathLike[str]

STANDARD_INPUT = Path("-")
MAX_FILE_BYTES = 200_000_000
CONVERTERS = {".docx": docx_text, ".html": html_text, ".htm": html_text, ".xhtml": html_text}
# A folder also holds code, keys and data, which should not reach a hosted reader unasked.
READ_IN_FOLDERS = {".pdf", ".txt", ".text", ".md", ".markdown", ".rst", *CONVERTERS}
NOT_READ = {".doc", ".odt", ".rtf", ".pages", ".xls", ".xlsx", ".ppt", ".pptx", ".epub"}


def read_documents(paths: PathName | Iterable[PathName]) -> list[Document]:
    """Reads one path or several, each a file, a folder or "-" for standard input.

    A named file that cannot be read is an error. One in a folder is skipped with a warning.
    """
    documents: list[Document] = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if path == STANDARD_INPUT:
            text = decoded(_limited(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "Standard input"), "Standard input")
            documents.append(Document(text, metadata={"source": "stdin"}))
        elif path.is_dir():
            documents += _read_folder(path)
        else:
            documents += _read_file(path)
    return documents


def _read_folder(folder: Path) -> list[Document]:
    documents: list[Document] = []
    for path in _files_under(folder):
        try:
            if path.suffix.lower() not in READ_IN_FOLDERS or not path.is_file():
                raise ValueError(f"{path} is not a PDF, DOCX, HTML, Markdown or text file.")
            if is_answer_page(path):
                raise ValueError(f"{path} is an earlier answer of igfd's.")
            documents += _read_file(path)
        except ValueError as error:
            _skip(str(error))
        except OSError as error:
            _skip(f"{path}: {error.strerror}.")
    if not documents:
        raise ValueError(f"{folder} holds no file that igfd can read.")
    return documents


def _files_under(folder: Path) -> Iterator[Path]:
    for root, folders, files in os.walk(folder, onerror=lambda e: _skip(f"{e.filename}: {e.strerror}.")):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        links = [name for name in folders if Path(root, name).is_symlink()]  # not followed, so they are named
        yield from (Path(root, name) for name in sorted(files + links) if not name.startswith("."))


def _read_file(path: Path) -> list[Document]:
    suffix, source = path.suffix.lower(), str(path)
    if suffix in NOT_READ:
        raise ValueError(f"{path} is in a format that igfd does not read. Save it as PDF, DOCX or text.")
    with path.open("rb") as file:
        data = _limited(file.read(MAX_FILE_BYTES + 1), source)
    if suffix == ".pdf":
        return read_pdf(data, source)
    text = CONVERTERS[suffix](data, source) if suffix in CONVERTERS else decoded(data, source)
    if not text.strip():
        warn(f"{path} has no text.", stacklevel=2)
    return [Document(text, metadata={"source": source})]


def _limited(data: bytes, name: str) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"{name} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    return data


def _skip(reason: str) -> None:
    warn(f"Skipped: {reason}", stacklevel=2)


def is_answer_page(path: Path) -> bool:
    """Whether `--html` wrote the file."""
    with path.open("rb") as file:
        return b'<meta name="generator" content="igfd">' in file.read(200)
