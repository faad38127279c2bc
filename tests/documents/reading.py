"""Writes small files, and reads them back as text."""

import zipfile
from pathlib import Path

from igfd import read_documents

STRUCK = "[struck out, no longer applies: {}]"


def text_of(path, content=None, encoding="utf-8"):
    if content is not None:
        Path(path).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    [document] = read_documents(path)
    return document.page_content


def lines_of(path, content=None, encoding="utf-8"):
    """The lines with text, less the rule under a table's header."""
    return [line for line in text_of(path, content, encoding).splitlines() if line and not line.startswith("| ---")]


def write_archive(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
