"""Reads an OpenDocument text, as LibreOffice writes it."""

from collections.abc import Iterator

from langchain_core.documents import Document

from igfd.documents.archives import Archive, Node, attribute, built, remove, text_of
from igfd.documents.elements import Element, Paragraph
from igfd.documents.inline import RAISED
from igfd.documents.markdown import document_of
from igfd.documents.office import office_elements


def read_odt(data: bytes, source: str) -> list[Document]:
    archive = Archive(data)
    content = archive.xml("content.xml")
    shared = [archive.xml("styles.xml")] if "styles.xml" in archive.parts else []
    styles = {attribute(style, "name"): style for part in (*shared, content) for style in part.iter("{*}style")}
    title = ""
    for node in list(content.iter("{*}p", "{*}h", "{*}span", "{*}section")):
        chain = list(_chain(attribute(node, "style-name"), styles))
        holders = [node, *(each for style in chain for each in style.iterfind("{*}text-properties"))]
        if _setting(holders, "display") == "none":
            remove(node)
        elif _setting(holders, "text-position")[:1] in tuple("123456789") or "super" in _setting(
            holders, "text-position"
        ):
            node.text, node.tail = RAISED[0] + (node.text or ""), RAISED[1] + (node.tail or "")
        elif not title and any(attribute(style, "name") == "Title" for style in chain):
            title = _words(node)
    for comment in reversed(list(content.iter("{*}annotation"))):
        for paragraph in list(comment.iterancestors("{*}p", "{*}h"))[:1]:
            author = text_of(comment, "{*}creator")
            text = " ".join(map(_words, comment.iter("{*}p")))
            paragraph.addnext(built(paragraph, "p", f"Comment{author and f' by {author}'}: {text}"))
        remove(comment)
    margins: list[Element] = [Paragraph(line) for line in dict.fromkeys(_margins(shared))]
    return [document_of(margins + office_elements(archive.packed(), "odt"), source, title=title)]


def _chain(name: str, styles: dict[str, Node]) -> Iterator[Node]:
    """A style, and then those that it is based on."""
    seen = set()
    while name in styles and name not in seen:
        seen.add(name)
        yield styles[name]
        name = attribute(styles[name], "parent-style-name")


def _setting(holders: list[Node], name: str) -> str:
    return next(filter(None, (attribute(holder, name) for holder in holders)), "")


def _margins(parts: list[Node]) -> Iterator[str]:
    for part in parts:
        for number in list(part.iter("{*}page-number", "{*}page-count")):
            remove(number)
        for kind in ("header", "footer"):
            paragraphs = (
                each for margin in part.iter(f"{{*}}{kind}", f"{{*}}{kind}-first") for each in margin.iter("{*}p")
            )
            yield from (f"Page {kind}: {text}" for text in map(_words, paragraphs) if text)


def _words(paragraph: Node) -> str:
    for space in paragraph.iter("{*}tab", "{*}s", "{*}line-break"):
        space.text = " "
    return " ".join(text_of(paragraph).split())
