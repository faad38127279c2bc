"""Reads an RTF file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from langchain_core.documents import Document

from igfd.documents.inline import RAISED
from igfd.documents.markdown import document_of
from igfd.documents.office import office_elements
from igfd.documents.symbols import FONTS, shown_in

TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\'([\da-fA-F]{2})|\\.|[{}]|[^\\{}]+", re.DOTALL)
FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+\d* ?|\s|\{[^{}]*\})++([^\\{};]{1,40});")
MARGIN = re.compile(r"(header|footer)[lrf]?")
COMMENT = re.compile(r"\{\\\*\\annotation\b")
PRINTING_WORDS = {"u", "tab", "emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote"}


@dataclass
class Format:
    hidden: bool = False
    deleted: bool = False
    raised: bool = False
    font: str = ""


def read_rtf(data: bytes, source: str) -> list[Document]:
    text = COMMENT.sub(r"{\\footnote Comment: ", data.decode("latin-1"))  # This keeps each byte as it is.
    return [document_of(office_elements("".join(_as_shown(text)).encode("latin-1"), "rtf"), source)]


def _as_shown(text: str) -> Iterator[str]:
    """The file without hidden and deleted text, and with superscripts, symbols and page margins written out."""
    symbol_fonts = {number: name.strip() for number, name in FONT.findall(text) if name.strip() in FONTS}
    groups = [Format()]
    for token in TOKEN.finditer(text):
        word, number, code = token.groups()
        now, was_raised, written = groups[-1], groups[-1].raised, token[0]
        if written == "{":
            groups.append(replace(now))
        elif written == "}" and len(groups) > 1:
            groups.pop()
        elif word and MARGIN.fullmatch(word):
            written = f"Page {word[:6]}: "
        elif word and word not in PRINTING_WORDS:
            groups[-1] = _changed(now, word, number, symbol_fonts)
        elif now.hidden or now.deleted:
            written = written if written == r"\*" else "{}"
        elif now.font and (code or written[0] != "\\") and not written.endswith(";"):
            written = _unicode(shown_in(now.font, chr(int(code, 16)) if code else re.sub(r"[\r\n]", "", written)))
        yield written
        if groups[-1].raised != was_raised:
            yield _unicode(RAISED[was_raised])


def _changed(now: Format, word: str, number: str | None, symbol_fonts: dict[str, str]) -> Format:
    match word:
        case "plain":
            return Format()
        case "v":
            return replace(now, hidden=number != "0")
        case "deleted":
            return replace(now, deleted=number != "0")
        case "super" | "up" | "sub" | "nosupersub":
            return replace(now, raised=word in ("super", "up") and number != "0")
        case "f":
            return replace(now, font=symbol_fonts.get(number or "", ""))
    return now


def _unicode(text: str) -> str:
    units = memoryview(text.encode("utf-16")).cast("h")[1:]
    return r"{\uc0" + "".join(rf"\u{unit} " for unit in units) + "}"
