"""Keeps model outputs that do not change, as JSON in SQLite."""

import hashlib
import json
import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar

Item = TypeVar("Item", bound=Hashable)

MAX_ENTRIES_IN_MEMORY = 100_000


class Cache:
    """In a folder, which grows until it is deleted, or else in memory, where the oldest entries give way."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.is_on_disk = folder is not None
        if folder is not None:
            Path(folder).mkdir(parents=True, exist_ok=True)
        path = ":memory:" if folder is None else Path(folder, "outputs.sqlite")
        self._database = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._database.execute("CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, value TEXT NOT NULL)")
        self._lock = threading.Lock()
        weakref.finalize(self, self._database.close)

    def fetch(
        self, maker: object, items: Sequence[Item], compute: Callable[[list[Item]], Sequence[Any]]
    ) -> tuple[list[Any], int]:
        """Each item's output, and how many came from the cache. `maker` is all else that an output depends on.

        An output of None is a failure, and is not kept.
        """
        prefix = json.dumps(maker).encode()
        keys = {item: hashlib.sha256(prefix + json.dumps(item).encode()).digest() for item in items}
        query = "SELECT value FROM outputs WHERE key = ?"
        with self._lock:
            rows = {item: self._database.execute(query, [key]).fetchone() for item, key in keys.items()}
        outputs = {item: json.loads(row[0]) for item, row in rows.items() if row}
        hits = len(outputs)
        if missing := [item for item in keys if item not in outputs]:
            outputs.update(zip(missing, compute(missing), strict=True))
            self._store([(keys[item], json.dumps(outputs[item])) for item in missing if outputs[item] is not None])
        return [outputs[item] for item in items], hits

    def _store(self, rows: list[tuple[bytes, str]]) -> None:
        with self._lock, self._database:
            self._database.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?)", rows)
            if not self.is_on_disk:
                self._database.execute(
                    "DELETE FROM outputs WHERE rowid <= (SELECT max(rowid) FROM outputs) - ?",
                    [MAX_ENTRIES_IN_MEMORY],
                )
