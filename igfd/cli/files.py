"""Finds the user's files, and reads them as documents."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from langchain_core.documents import Document

from igfd.cli.conversion import Warn, docx_text, html_text, pdf_pages
from igfd.cli.page import is_page
from igfd.text_files import decoded

STANDARD_INPUT = Path("-")
MAX_FILE_BYTES = 200_000_000
CONVERTERS = {".docx": docx_text, ".html": html_text, ".htm": html_text, ".xhtml": html_text}
# A folder also holds code, keys and data, which should not reach a hosted reader unasked.
READ_IN_FOLDERS = {".pdf", ".txt", ".text", ".md", ".markdown", ".rst", *CONVERTERS}
NOT_READ = {".doc", ".odt", ".rtf", ".pages", ".xls", ".xlsx", ".ppt", ".pptx", ".epub"}


def read_documents(paths: Sequence[Path], warn: Warn) -> list[Document]:
    """A file that was named must be readable. One in a folder is named in a warning if it is not."""
    documents: list[Document] = []
    for path in paths:
        if path == STANDARD_INPUT:
            text = decoded(_limited(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "Standard input"), "Standard input")
            documents.append(Document(text, metadata={"source": "stdin"}))
        elif path.is_dir():
            documents += _read_folder(path, warn)
        else:
            documents += _read_file(path, warn)
    return documents


def _read_folder(folder: Path, warn: Warn) -> list[Document]:
    documents: list[Document] = []
    for path in _files_under(folder, warn):
        try:
            if path.suffix.lower() not in READ_IN_FOLDERS or not path.is_file():
                raise ValueError(f"{path} is not a PDF, DOCX, HTML, Markdown or text file.")
            if is_page(path):
                raise ValueError(f"{path} is an earlier answer of igfd's.")
            documents += _read_file(path, warn)
        except ValueError as error:
            warn(f"Skipped: {error}")
        except OSError as error:
            warn(f"Skipped: {path}: {error.strerror}.")
    if not documents:
        raise ValueError(f"{folder} holds no file that igfd can read.")
    return documents


def _files_under(folder: Path, warn: Warn) -> Iterator[Path]:
    for root, folders, files in os.walk(folder, onerror=lambda e: warn(f"Skipped: {e.filename}: {e.strerror}.")):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        links = [name for name in folders if Path(root, name).is_symlink()]  # not followed, so they are named
        yield from (Path(root, name) for name in sorted(files + links) if not name.startswith("."))


def _read_file(path: Path, warn: Warn) -> list[Document]:
    suffix, source = path.suffix.lower(), str(path)
    if suffix in NOT_READ:
        raise ValueError(f"{path} is in a format that igfd does not read. Save it as PDF, DOCX or text.")
    with path.open("rb") as file:
        data = _limited(file.read(MAX_FILE_BYTES + 1), source)
    if suffix == ".pdf":
        return _read_pdf(data, source, warn)
    text = CONVERTERS[suffix](data, source, warn) if suffix in CONVERTERS else decoded(data, source)
    if not text.strip():
        warn(f"{path} has no text.")
    return [Document(text, metadata={"source": source})]


def _read_pdf(data: bytes, source: str, warn: Warn) -> list[Document]:
    pages = dict(enumerate(pdf_pages(data, source), start=1))
    blank = [str(number) for number, text in pages.items() if not text.strip()]
    if len(blank) == len(pages):
        raise ValueError(f"{source} has no text. If it is a scan, put it through OCR first.")
    if blank:
        warn(f"{source} has no text on page {', '.join(blank)}. A scanned page needs OCR.")
    return [Document(text, metadata={"source": source, "page": n}) for n, text in pages.items() if text.strip()]


def _limited(data: bytes, name: str) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"{name} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    return data
