"""Gives a file that has no title its name as one, so that "Marta Quill.md" is known to be about her."""

import re
from pathlib import PurePath

from langchain_core.documents import Document

FRONT_MATTER = re.compile(r"\A---\n(.*?)\n(---|\.\.\.)\n", re.DOTALL)
TITLE_FIELD = re.compile(r"""^title:[ \t]*["']?(.*\w[^"'\n]*)""", re.MULTILINE)
LINE_OF_NOTE = re.compile(
    r"^(?:(?P<fence>```+|~~~+)|(?P<hashes>#{1,6})[ \t]+\S|(?P<underline>={3,})[ \t]*$)", re.MULTILINE
)
WORD_BREAK = re.compile(r"_+|(?<=[^\W\d])-(?=[^\W\d])|%20")


def add_titles(documents: list[Document], source: str) -> None:
    """The pages, sheets or slides of one file share a title."""
    untitled = [document for document in documents if "title" not in document.metadata]
    if not untitled or (len(documents) == 1 and _has_title_heading(documents[0].page_content)):
        return
    front = FRONT_MATTER.match(untitled[0].page_content)
    field = front and TITLE_FIELD.search(front[1])
    title = field[1] if field else " ".join(WORD_BREAK.sub(" ", PurePath(source).stem).split())
    for document in untitled:
        document.metadata["title"] = title


def _has_title_heading(text: str) -> bool:
    """A title is the first heading, and the only one of the top level. Other headings name sections."""
    levels, fence = [], ""
    for line in LINE_OF_NOTE.finditer(FRONT_MATTER.sub("", text)):
        if line["fence"]:
            fence = ("" if line["fence"].startswith(fence) else fence) if fence else line["fence"]
        elif not fence:
            levels.append(len(line["hashes"] or "#"))
    return levels[:1] == [1] and levels.count(1) == 1
