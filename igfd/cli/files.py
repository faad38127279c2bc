"""Reads the user's files as documents."""

from pathlib import Path

from langchain_core.documents import Document

from igfd.text_files import read_text

NOT_TEXT = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".xlsx", ".pptx", ".epub"}


def read_document(path: Path) -> Document:
    if path.suffix.lower() in NOT_TEXT:
        raise ValueError(f"{path} is not a text or Markdown file. Save it as one.")
    return Document(read_text(path), metadata={"source": str(path)})
