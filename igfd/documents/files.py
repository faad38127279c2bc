"""Finds the user's files, and reads them as documents."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO

from langchain_core.documents import Document

from igfd.cache import Cache
from igfd.documents.formats import format_of, read_bytes
from igfd.documents.memo import code_version
from igfd.documents.notices import collected_notices, notify
from igfd.documents.text import decoded

PathName = str | os.PathLike[str]
Track = Callable[[list[Path]], Iterable[Path]]

STANDARD_INPUT = Path("-")
MAX_FILE_BYTES = 200_000_000
UNSEEN = (".", "~$")  # Office keeps a lock file named ~$... beside each open file.
# Browsers, password managers and cloud consoles export their secrets as CSV.
SECRET_COLUMN = re.compile(
    rb'(?i)(^|[,;\t])"?(login_)?(password|secret access key|(api|private|secret)[ _]key)"?([,;\t]|\s*$)'
)


def read_documents(
    paths: PathName | Iterable[PathName], *, cache: PathName | None = None, track: Track = iter
) -> list[Document]:
    """Reads one path or several, each a file, a folder or "-" for standard input.

    A named file that cannot be read is an error. One in a folder is skipped with a warning.
    `cache` is a folder that keeps each file's text, so that only a changed file is converted again.
    `track` wraps the list of a folder's files, as `tqdm` or `rich.progress.track` does to show progress.
    """
    documents, kept = list[Document](), Cache(cache)
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if path == STANDARD_INPUT:
            text = decoded(_limited(sys.stdin.buffer, "Standard input"), "Standard input")
            documents.append(Document(text, metadata={"source": "stdin"}))
        elif path.is_dir():
            documents += _read_folder(path, kept, track)
        else:
            documents += _read_file(path, kept)
    return documents


def _read_folder(folder: Path, cache: Cache, track: Track) -> list[Document]:
    documents: list[Document] = []
    for path in track(list(_files_under(folder))):
        try:
            _check_belongs(path)
            documents += _read_file(path, cache)
        except ValueError as error:
            _skip(str(error))
        except OSError as error:
            _skip(f"{path}: {error.strerror}.")
    if not documents:
        raise ValueError(f"{folder} holds no file that igfd can read.")
    return documents


def _files_under(folder: Path) -> Iterator[Path]:
    for root, folders, files in os.walk(folder, onerror=lambda e: _skip(f"{e.filename}: {e.strerror}.")):
        folders[:] = sorted(name for name in folders if not name.startswith(UNSEEN))
        links = [name for name in folders if Path(root, name).is_symlink()]  # not followed, so they are named
        yield from (Path(root, name) for name in sorted(files + links) if not name.startswith(UNSEEN))


def _check_belongs(path: Path) -> None:
    """Raises for a file that a folder should not bring along."""
    if not path.is_file():
        raise ValueError(f"{path} is not an ordinary file. Links to folders are not followed.")
    format_of(str(path), must_be_document=True)
    if is_answer_page(path):
        raise ValueError(f"{path} is an earlier answer of igfd's.")
    if path.suffix.lower() in (".csv", ".tsv"):
        with path.open("rb") as file:
            if SECRET_COLUMN.search(file.readline(2000)):
                raise ValueError(f"{path} has a column of passwords or keys. It is read only if you name it.")


def _read_file(path: Path, cache: Cache) -> list[Document]:
    kind = format_of(source := str(path))
    with path.open("rb") as file:
        data = _limited(file, source)
    if not cache.is_on_disk:
        return read_bytes(data, source, kind)

    def convert(_: object) -> list[Any]:
        with collected_notices() as notices:
            return [([(each.page_content, each.metadata) for each in read_bytes(data, source, kind)], notices)]

    [(parts, notices)], _ = cache.fetch(code_version(), [(source, sha256(data).hexdigest())], convert)
    for notice in notices:
        notify(notice)
    return [Document(text, metadata=metadata) for text, metadata in parts]


def _limited(file: BinaryIO, name: str) -> bytes:
    data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"{name} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    return data


def _skip(reason: str) -> None:
    notify(f"Skipped: {reason}")


def is_answer_page(path: Path) -> bool:
    """Whether `--html` wrote the file."""
    with path.open("rb") as file:
        return b'<meta name="generator" content="igfd">' in file.read(200)
