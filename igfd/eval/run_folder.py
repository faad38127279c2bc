"""A run on disk: what it was started with, and a line for each question that has finished."""

import json
import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from igfd.settings import Settings

FORMAT = 1
OWN_FILES = ("results", "table.md", "table.json", "cost.png", "sweep.png")
GROWING = ("data", "methods", "models")  # a later command may add entries to these

Line = dict[str, Any]


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._writing = threading.Lock()
        self._manifest_path = path / "run.json"
        self.manifest: dict[str, Any] = {"format": FORMAT}
        if self._manifest_path.exists():
            self.manifest = _parsed(self._manifest_path.read_bytes(), str(self._manifest_path))
        elif taken := [name for name in OWN_FILES if (path / name).exists()]:
            raise ValueError(f"{path} holds {taken[0]}, but no run.json. Give a new folder.")
        if (found := self.manifest.get("format")) != FORMAT:
            raise ValueError(f"{self._manifest_path} has format {found}, and this version of igfd reads {FORMAT}.")

    def check(self, description: Mapping[str, Any]) -> dict[str, Any]:
        """The manifest with this description in it, which must not contradict it."""
        merged = json.loads(json.dumps(description))
        for key, old in self.manifest.items():
            new = merged.get(key, old)
            if key in GROWING:
                # An earlier release had other defaults and fewer roles. What was asked of it is compared elsewhere.
                new = {
                    name: entry
                    for name, entry in new.items()
                    if name not in old or not self.is_from_an_earlier_release(name)
                }
                old, new = new | old, old | new
            merged[key] = new
            if difference := next(_differences(key, old, new), None):
                raise ValueError(
                    f"{self.path} holds a run with other settings: {difference}. Repeat them, or give a new folder."
                )
        return {"format": FORMAT, **merged}

    def is_from_an_earlier_release(self, method: str) -> bool:
        settings = self.manifest.get("methods", {}).get(method)
        return settings is not None and not settings.keys() >= Settings.model_fields.keys()

    def was_run_in_floats(self) -> bool:
        readers = [roles["reader"] for roles in self.manifest.get("models", {}).values() if "reader" in roles]
        return bool(readers) and not any(reader.endswith(" int8") for reader in readers)

    def claim(self, description: Mapping[str, Any]) -> None:
        manifest = self.check(description)
        self._check_revisions(manifest["models"])
        self.manifest = manifest
        _replace(self._manifest_path, json.dumps(self.manifest, indent=2) + "\n")

    def _check_revisions(self, models: Mapping[str, Mapping[str, str]]) -> None:
        """A method that is added later must not get another revision or precision of the same model."""
        first: dict[tuple[str, str], str] = {}
        for role, identity in (item for roles in models.values() for item in roles.items()):
            known = first.setdefault((role, identity.partition("@")[0]), identity)
            if known != identity and "@in-memory" not in identity:
                raise ValueError(
                    f"{self.path} holds a run whose {role} was {known}, not {identity}. Give a new folder."
                )

    def lines(self, data: str, method: str) -> dict[str, Line]:
        path = self._results(data, method)
        # What follows the last line break was torn off by a kill.
        *whole, _ = path.read_bytes().split(b"\n") if path.exists() else [b""]
        parsed = (_parsed(text, f"{path}, line {n}", "id") for n, text in enumerate(whole, start=1) if text.strip())
        return {line["id"]: line for line in parsed}

    def succeeded(self, data: str, method: str) -> dict[str, Line]:
        return {id: line for id, line in self.lines(data, method).items() if "error" not in line}

    def reopen(self, data: str, method: str) -> None:
        """Drops what is torn or failed, so that each question has one line once it has run again."""
        kept = self.succeeded(data, method).values()
        _replace(self._results(data, method), "".join(json.dumps(line) + "\n" for line in kept))

    def append(self, data: str, method: str, line: Line) -> None:
        with self._writing:
            _write(self._results(data, method), "a", json.dumps(line) + "\n")

    def _results(self, data: str, method: str) -> Path:
        return self.path / "results" / _file_name(data) / f"{_file_name(method)}.jsonl"


@contextmanager
def opened(path: Path) -> Iterator[RunFolder]:
    """For this process alone. The system lifts the lock however the process ends."""
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / ".lock").acquire(blocking=False)
    except Timeout:
        raise ValueError(f"Another run is writing to {path}. Wait for it, or give a new folder.") from None
    with lock:
        yield RunFolder(path)


def _differences(name: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(f"{name}.{key}", old.get(key), new.get(key))
    elif old != new:
        yield f"{name} was {json.dumps(old)}, and is now {json.dumps(new)}"


def _parsed(text: bytes, place: str, *keys: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise ValueError(f"{place} is damaged: {error}. Repair or delete it.") from None
    if not (isinstance(value, dict) and value.keys() >= set(keys)):
        raise ValueError(f"{place} was not written by igfd eval. Delete it, or give a new folder.")
    return value


def _file_name(label: str) -> str:
    """Valid on every system, and different for labels that differ only in case."""
    safe = re.sub(r"[^a-z0-9_=-]+", "_", label.lower())[:80]
    return safe if safe == label else f"{safe}-{sha256(ascii(label).encode()).hexdigest()[:8]}"


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _write(draft := path.with_name(f".{path.name}.new"), "w", text)
    draft.replace(path)


def _write(path: Path, mode: str, text: str) -> None:
    with path.open(mode, encoding="utf-8", newline="\n") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
