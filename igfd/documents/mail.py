"""Reads an email: its sender, recipients, date, subject and text, and the documents attached to it."""

import codecs
import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

import webencodings
from langchain_core.documents import Document

from igfd.documents.elements import Element, Heading, Paragraph
from igfd.documents.errors import ContentError
from igfd.documents.formats import format_of, read_bytes
from igfd.documents.html import parse_html
from igfd.documents.markdown import document_of
from igfd.documents.notices import notify
from igfd.documents.text import decoded

SYNTAX_LINE = re.compile(rb"^$|=$|^content-transfer-encoding:", re.IGNORECASE)
HEADERS = ("From", "To", "Cc", "Date")


def read_eml(data: bytes, source: str) -> list[Document]:
    """An attachment's source is its name under the email's, as if that were a folder."""
    lines = data.removeprefix(codecs.BOM_UTF8).lstrip().splitlines()
    # A gateway may pad the lines. In these three kinds of line, the parser would take the spaces for content.
    lines = [line.rstrip() if SYNTAX_LINE.search(line.rstrip()) else line for line in lines]
    message = message_from_bytes(b"\n".join(lines), policy=policy.default)
    if not message.keys():
        raise ContentError("It has no headers such as From and Subject.")
    subject = _header(message, "Subject")
    heading: list[Element] = [Heading(subject, 1)] if subject else []
    heading += [Paragraph(f"{name}: {value}") for name in HEADERS if (value := _header(message, name))]
    texts, attached = [], []
    for part in _parts(message):
        name, kind = part.get_filename(), part.get_content_type()
        if kind == "message/rfc822":
            attached += _read_attachment(
                part.get_content().as_bytes(), f"{source}/{(name or 'message').removesuffix('.eml')}.eml"
            )
        elif kind in ("text/plain", "text/html") and not name:
            text = _text(part, source)
            texts.append(document_of(parse_html(text)[0], source).page_content if kind == "text/html" else text)
        elif part.is_attachment() or part.get_content_maintype() != "image":  # An inline picture is a logo.
            attached += _read_attachment(_payload(part), f"{source}/{name or 'attachment'}")
    document = document_of(heading, source, title=subject)
    document.page_content = "\n\n".join([document.page_content, *texts]).strip()
    return [document, *attached]


def _read_attachment(data: bytes, source: str) -> list[Document]:
    try:
        return read_bytes(data, source, format_of(source, must_be_document=True))
    except ValueError as error:
        notify(f"Skipped: {error}")
        return []


def _header(message: EmailMessage, name: str) -> str:
    """As free text, since the parser of addresses raises for some malformed ones."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    return " ".join(str(policy.default.header_fetch_parse("Subject", raw)).split())


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Of a text's alternatives only the last, which is the richest and the one that a mail program shows."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = cast(list[EmailMessage], list(part.iter_parts()))
    if part.get_content_subtype() == "alternative":
        children = [each for each in children if each.get_content_type() != "text/calendar"][-1:]
    for child in children:
        yield from _parts(child)


def _payload(part: EmailMessage) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _text(part: EmailMessage, source: str) -> str:
    charset = part.get_content_charset("ascii")
    # Mail programs write "us-ascii" and "utf-8" whatever the text is in. Other names mean what they do to a browser.
    is_told = "ascii" not in charset and charset != "utf-8" and webencodings.lookup(charset)
    text = webencodings.decode(_payload(part), charset)[0] if is_told else decoded(_payload(part), source)
    text = text.replace("\r\n", "\n")
    if part.get_param("format") == "flowed":  # A space at the end of a line says that the paragraph goes on.
        return re.sub(r"(?m)(?<!^--) \n(?![>\n])", "" if part.get_param("delsp") == "yes" else " ", text)
    return text
