"""Keeps converted files and model outputs by their content, as JSON in SQLite."""

import hashlib
import json
import os
import sqlite3
import threading
import warnings
import weakref
import zlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

Item = TypeVar("Item", bound=Hashable)
Folder = str | os.PathLike[str]

MAX_ENTRIES_IN_MEMORY = 100_000
TABLE = "CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, value TEXT NOT NULL, checksum INTEGER)"


class Cache:
    """In a folder, which grows until it is deleted, or else in memory, where the oldest entries give way.

    The folder defaults to `IGFD_CACHE`. One that is full or damaged costs time and a warning, never a result.
    """

    def __init__(self, folder: Folder | None = None) -> None:
        folder = folder or os.environ.get("IGFD_CACHE")
        self._path = Path(folder, "cache.sqlite").expanduser() if folder else None
        self._lock, self._has_warned = threading.Lock(), False
        self._database, self.is_on_disk = sqlite3.connect(":memory:", check_same_thread=False), False
        self._database.execute(TABLE)
        with self._tolerantly():
            if self._path:
                database = _opened(self._path)
                self._database.close()
                self._database, self.is_on_disk = database, True
        weakref.finalize(self, self._database.close)

    @property
    def if_on_disk(self) -> Self | None:
        """For work that is kept in memory in its own way, or is not worth keeping there."""
        return self if self.is_on_disk else None

    def fetch(
        self, maker: object, items: Sequence[Item], compute: Callable[[list[Item]], Sequence[Any]]
    ) -> tuple[list[Any], int]:
        """Each item's output, and how many came from the cache. `maker` is all else that an output depends on.

        An output of None is a failure, and is not kept.
        """
        prefix = json.dumps(maker).encode()
        keys = {item: hashlib.sha256(prefix + json.dumps(item).encode()).digest() for item in items}
        outputs = {}
        with self._lock, self._tolerantly():
            for item, key in keys.items():
                row = self._database.execute("SELECT value, checksum FROM outputs WHERE key = ?", [key]).fetchone()
                if row and _checksum(row[0]) == row[1]:
                    outputs[item] = json.loads(row[0])
        hits = len(outputs)
        if missing := [item for item in keys if item not in outputs]:
            outputs.update(zip(missing, compute(missing), strict=True))
            self._store({keys[item]: json.dumps(outputs[item]) for item in missing if outputs[item] is not None})
        return [outputs[item] for item in items], hits

    def _store(self, values: dict[bytes, str]) -> None:
        rows = [(key, value, _checksum(value)) for key, value in values.items()]
        with self._lock, self._tolerantly(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)", rows)
            if not self.is_on_disk:
                self._database.execute(
                    "DELETE FROM outputs WHERE rowid <= (SELECT max(rowid) FROM outputs) - ?",
                    [MAX_ENTRIES_IN_MEMORY],
                )

    @contextmanager
    def _tolerantly(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if not self._has_warned:
                self._has_warned = True
                message = f"The cache {self._path} cannot be used, so work is done again: {error}. It may be deleted."
                warnings.warn(message, stacklevel=1)


def _opened(path: Path) -> sqlite3.Connection:
    # It holds the user's text, so only they may read it. SQLite gives its journal the same permissions.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    database = sqlite3.connect(path, timeout=60, check_same_thread=False)
    try:
        database.execute("PRAGMA synchronous = OFF")  # A folder stores each file apart, and a lost entry is harmless.
        database.execute(TABLE)
    except sqlite3.Error:
        database.close()
        raise
    return database


def _checksum(value: object) -> int:
    """SQLite does not notice a changed byte in a value."""
    return zlib.crc32(str(value).encode())
