"""Reads an EPUB book, whose chapters are web pages."""

from langchain_core.documents import Document

from igfd.documents.archives import Archive, attribute, resolved
from igfd.documents.errors import ContentError
from igfd.documents.html import decoded_html, parse_html
from igfd.documents.markdown import document_of

ENCRYPTION = "META-INF/encryption.xml"


def read_epub(data: bytes, source: str) -> list[Document]:
    archive = Archive(data, is_whole=True)
    name = attribute(archive.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path")
    package = archive.xml(name)
    items = {attribute(item, "id"): item for item in package.iter("{*}item")}
    spine = (items.get(attribute(entry, "idref")) for entry in package.iter("{*}itemref"))
    pages = (
        item for item in spine if "html" in attribute(item, "media-type") and attribute(item, "properties") != "nav"
    )
    chapters = dict.fromkeys(resolved(name, attribute(page, "href")) for page in pages)
    locked = archive.xml(ENCRYPTION).iter("{*}CipherReference") if ENCRYPTION in archive.parts else ()
    if any(resolved("", attribute(part, "URI")) in chapters for part in locked):
        raise ContentError("It is locked by DRM.")
    texts = (decoded_html(archive.read(chapter), source) for chapter in chapters)
    elements = [element for text in texts for element in parse_html(text)[0]]
    return [document_of(elements, source, title=" ".join(package.findtext(".//{*}title", "").split()))]
