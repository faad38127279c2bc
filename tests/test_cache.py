import sqlite3
import stat
from contextlib import closing

import pytest

from igfd import read_documents
from igfd.cache import Cache


def lengths(texts):
    return [len(text) for text in texts]


def test_a_folder_keeps_outputs_for_its_owner_alone(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    assert Cache(folder).fetch("m", ["a", "bb"], lengths) == ([1, 2], 0)
    monkeypatch.setenv("IGFD_CACHE", str(folder))
    assert Cache().fetch("m", ["bb", "ccc"], lengths) == ([2, 3], 1)
    assert Cache().fetch("other", ["bb"], lengths) == ([2], 0)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())] == [0o700, 0o600]


def test_a_damaged_file_costs_a_warning(tmp_path):
    (tmp_path / "cache.sqlite").write_text("not a database " * 99)
    with pytest.warns(UserWarning, match="cannot be used"):
        assert Cache(tmp_path).fetch("m", ["a"], lengths) == ([1], 0)


def test_a_changed_value_is_computed_again(tmp_path):
    Cache(tmp_path).fetch("m", ["a"], lengths)
    with closing(sqlite3.connect(tmp_path / "cache.sqlite")) as database, database:
        database.execute("UPDATE outputs SET value = '7'")
    assert Cache(tmp_path).fetch("m", ["a"], lengths) == ([1], 0)


def test_a_full_disk_costs_a_warning(tmp_path):
    cache = Cache(tmp_path)
    cache._database.execute("PRAGMA max_page_count = 3")
    with pytest.warns(UserWarning, match="full"):
        assert cache.fetch("m", ["a"], lambda _: ["x" * 99_999]) == (["x" * 99_999], 0)


def test_only_a_changed_file_is_converted_again(tmp_path):
    files, cache = tmp_path / "files", tmp_path / "cache"
    files.mkdir()
    for name in "ab":
        (files / f"{name}.html").write_text(f"<p>The fee is {name}.</p>")

    def entries_after_reading():
        assert read_documents(files, cache=cache) == read_documents(files)
        with closing(sqlite3.connect(cache / "cache.sqlite")) as database:
            return [row[0] for row in database.execute("SELECT rowid FROM outputs ORDER BY rowid")]

    assert entries_after_reading() == entries_after_reading() == [1, 2]
    (files / "b.html").write_text("<p>The fee is c.</p>")
    assert entries_after_reading() == [1, 2, 3]
