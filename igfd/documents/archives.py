"""Opens the ZIP archives of XML that Office, OpenDocument and EPUB files are."""

import io
import posixpath
import zipfile
import zlib
from urllib.parse import unquote

from lxml import etree

from igfd.documents.errors import ContentError

Node = etree._Element

MAX_UNPACKED_BYTES = 200_000_000
ALWAYS_UNPACKED_BYTES = 20_000_000
MAX_RATIO = 100  # Real documents pack to a tenth or so, and ZIP bombs to a thousandth.
# Pictures, films and fonts hold no text to read, so they are never unpacked.
TEXT_PARTS = (".xml", ".rels", ".opf", ".xhtml", ".html", ".htm", "mimetype")
PARSER = etree.XMLParser(resolve_entities=False)


class Archive:
    """Its parts may be edited as XML trees, and packed again for another library to read."""

    def __init__(self, data: bytes, is_whole: bool = False) -> None:
        self._trees: dict[str, Node] = {}
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                members = [each for each in archive.infolist() if is_whole or each.filename.endswith(TEXT_PARTS)]
                size = sum(member.file_size for member in members)
                if size > (limit := min(max(MAX_RATIO * len(data), ALWAYS_UNPACKED_BYTES), MAX_UNPACKED_BYTES)):
                    raise ContentError(f"It unpacks to {size / 1e6:,.0f} MB, and its limit is {limit / 1e6:.0f} MB.")
                # The size is passed on, or a part that understates it would be unpacked whole before the check.
                self.parts = {member.filename: archive.open(member).read(member.file_size) for member in members}
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise ContentError("It is damaged, has a password, or is another kind of file.") from error

    def read(self, name: str) -> bytes:
        if name not in self.parts:
            raise ContentError(f"It is damaged: it lacks its part {name}.")
        return self.parts[name]

    def xml(self, name: str) -> Node:
        if name not in self._trees:
            try:
                self._trees[name] = etree.fromstring(self.read(name), PARSER)
            except etree.XMLSyntaxError as error:
                raise ContentError(f"Its part {name} is damaged: {error.msg}.") from None
        return self._trees[name]

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind that an Office file's part refers to, by the reference's id. The root's name is ""."""
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        links = self.xml(listing) if listing in self.parts else ()
        targets = {
            link.get("Id", ""): resolved(name, link.get("Target", ""))
            for link in links
            if link.get("Type", "").endswith(f"/{kind}")
        }
        return {key: target for key, target in targets.items() if target in self.parts}

    def related_xml(self, name: str, kind: str) -> list[Node]:
        return [self.xml(part) for part in self.related(name, kind).values()]

    def main_part(self) -> str:
        for name in self.related("", "officeDocument").values():
            return name
        raise ContentError("It is damaged, or is another kind of file.")

    def packed(self) -> bytes:
        edited = {name: etree.tostring(tree, encoding="utf-8") for name, tree in self._trees.items()}
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in (self.parts | edited).items():
                archive.writestr(name, content)
        return packed.getvalue()


def resolved(part: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(link))).lstrip("/")


def attribute(node: Node | None, name: str, default: str = "") -> str:
    """An attribute in any namespace, since a format's editions differ in theirs."""
    pairs = node.items() if node is not None else []
    return next((str(value) for key, value in reversed(pairs) if str(key).rpartition("}")[2] == name), default)


def text_of(node: Node, *tags: str) -> str:
    return "".join(str(text) for text in node.itertext(*tags, with_tail=not tags))


def remove(node: Node) -> None:
    """Unlike lxml's own, this keeps the text that follows the node."""
    if (parent := node.getparent()) is not None:
        if (before := node.getprevious()) is not None:
            before.tail = (before.tail or "") + (node.tail or "")
        else:
            parent.text = (parent.text or "") + (node.tail or "")
        parent.remove(node)


def built(like: Node, path: str, text: str = "") -> Node:
    """New nested nodes such as "p/r/t" around a text, in the namespace of another node."""
    first, *inner = (etree.QName(etree.QName(like).namespace, name).text for name in path.split("/"))
    node = innermost = like.makeelement(first)
    for tag in inner:
        innermost = etree.SubElement(innermost, tag)
    if text:
        innermost.text = text
        innermost.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    return node
