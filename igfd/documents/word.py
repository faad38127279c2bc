"""Reads a Word file as Word shows it, with its tracked changes accepted."""

import re
from itertools import groupby

from langchain_core.documents import Document

from igfd.documents.archives import Archive, Node, attribute, built, remove, text_of
from igfd.documents.inline import BOXES, RAISED, STRUCK, marked, spelled_out
from igfd.documents.markdown import document_of
from igfd.documents.notices import notify
from igfd.documents.office import office_elements
from igfd.documents.symbols import shown_in
from igfd.documents.word_styles import Numbering, Styles, is_on, value_of

PAGE_FIELD = re.compile(r"\b(PAGE|NUMPAGES|SECTIONPAGES)\b")
PAGE_WORDS = re.compile(r"\bpage\s+(of\b|/)?\s*(?=$|\W)", re.IGNORECASE)


def read_docx(data: bytes, source: str) -> list[Document]:
    archive = Archive(data)
    main = archive.main_part()
    styles = Styles(archive.related_xml(main, "styles"))
    numbering = archive.related_xml(main, "numbering")
    document = archive.xml(main)
    margins = {kind: _margins_in_use(archive, kind) for kind in ("header", "footer")}
    notes = archive.related_xml(main, "footnotes") + archive.related_xml(main, "endnotes")
    for part in (document, *notes, *margins["header"], *margins["footer"]):
        _remove_unseen(part, styles)
        _write_out_formatting(part, styles, Numbering(numbering, styles))
    for level in (level for part in numbering for level in part.iter("{*}lvl")):
        _make_bullet(level)
    if document.find(".//{*}altChunk") is not None:
        notify(f"{source} embeds another file, which is left out. Open it in Word and save it.")
    title = _title(document, styles)
    _add_comments(document, archive.related_xml(main, "comments"))
    _add_margins(document, margins)
    return [document_of(office_elements(archive.packed(), "docx"), source, title=title)]


def _margins_in_use(archive: Archive, kind: str) -> list[Node]:
    """Word keeps a first page's or an even page's header in the file after it has been turned off."""
    main = archive.main_part()
    parts, settings = archive.related(main, kind), archive.related_xml(main, "settings")
    has_even = any(is_on(each.find("{*}evenAndOddHeaders")) for each in settings)
    document = archive.xml(main)
    is_used = {"first": any(map(is_on, document.iter("{*}titlePg"))), "even": has_even}
    links = (link for link in document.iter(f"{{*}}{kind}Reference") if is_used.get(attribute(link, "type"), True))
    return [archive.xml(parts[key]) for key in dict.fromkeys(attribute(link, "id") for link in links) if key in parts]


def _remove_unseen(part: Node, styles: Styles) -> None:
    """A table of contents only repeats the headings, and a fallback repeats a text box for older versions of Word."""
    contents = (line for line in part.iter("{*}p") if re.fullmatch(r"toc \d", styles.name_of(line)))
    deleted_rows = (row for row in part.iter("{*}tr") if row.find("{*}trPr/{*}del") is not None)
    changes = (change for change in part.iter("{*}del", "{*}moveFrom") if len(change))
    fallbacks = (node for node in part.iter("{*}Fallback") if node.find("../{*}Choice//{*}txbxContent") is not None)
    for node in (*contents, *deleted_rows, *changes, *fallbacks):
        remove(node)


def _write_out_formatting(part: Node, styles: Styles, numbering: Numbering) -> None:
    for paragraph in list(part.iter("{*}p")):
        inherited = styles.of_paragraph(paragraph)
        for run in list(paragraph.iter(_tag(paragraph, "r"))):
            if next(run.iterancestors("{*}p"), None) is paragraph:
                _write_out_run(run, styles.of_run(run, inherited))
        own = {node.tag for node in paragraph.iterfind("{*}pPr/{*}rPr/*") if is_on(node)}
        has_text = bool(text_of(paragraph, "{*}t"))
        is_gone = not has_text and own & {_tag(paragraph, name) for name in ("del", "moveFrom", "vanish")}
        if not is_gone and (label := numbering.next_label(paragraph)) and has_text:
            paragraph.insert(int(paragraph.find("{*}pPr") is not None), built(paragraph, "r/t", f"{label} "))


def _write_out_run(run: Node, properties: dict[str, Node]) -> None:
    if is_on(properties.get("vanish")):
        remove(run)
        return
    for child in list(run):
        text = _shown(child, attribute(properties.get("rFonts"), "ascii"))
        if text and attribute(properties.get("vertAlign"), "val") == "superscript":
            text = marked(text, RAISED)
        if text and child.tag == _tag(run, "fldChar"):
            run.addprevious(built(run, "r/t", text))
        elif text and text != child.text:
            run.replace(child, built(run, "t", text))


def _shown(node: Node, font: str) -> str:
    match str(node.tag).rpartition("}")[2]:
        case "t":
            return shown_in(font, node.text or "")
        case "sym" if re.fullmatch(r"(?i)(00|f0|2\d)?[2-9a-f][\da-f]|2[\da-f]{3}", code := attribute(node, "char")):
            return shown_in(attribute(node, "font"), chr(int(code, 16)))
        case "noBreakHyphen":
            return "-"
        case "ptab":
            return " "
        case "fldChar" if (box := node.find(".//{*}checkBox")) is not None:
            checked = box.find("{*}checked")
            return f"{BOXES[is_on(box.find('{*}default') if checked is None else checked)]} "
        case "fldChar" if (menu := node.find(".//{*}ddList")) is not None:
            entries = {str(index): entry for index, entry in enumerate(menu.iterfind("{*}listEntry"))}
            return attribute(entries.get(value_of(menu, "result") or value_of(menu, "default", "0")), "val")
    return ""


def _make_bullet(level: Node) -> None:
    """The number is now in the text, and anydoc only has to nest the items."""
    for style in list(level.iter("{*}numFmt", "{*}AlternateContent")):
        remove(style)
    level.append(bullet := built(level, "numFmt"))
    bullet.set(_tag(level, "val"), "bullet")


def _title(document: Node, styles: Styles) -> str:
    for paragraph in document.iter("{*}p"):
        if styles.name_of(paragraph) == "title" and (text := _words(paragraph)):
            return text
    return ""


def _add_comments(document: Node, parts: list[Node]) -> None:
    """Each follows the paragraph that it is about, and says whose remark it is."""
    comments = {attribute(comment, "id"): comment for part in parts for comment in part.iter("{*}comment")}
    for reference in reversed(list(document.iter("{*}commentReference"))):
        comment = comments.get(attribute(reference, "id"))
        paragraph = next(reference.iterancestors("{*}p"), None)
        if comment is not None and paragraph is not None:
            author = attribute(comment, "author")
            text = " ".join(map(_words, comment.iter("{*}p")))
            paragraph.addnext(built(document, "p/r/t", f"Comment{author and f' by {author}'}: {text}"))


def _add_margins(document: Node, margins: dict[str, list[Node]]) -> None:
    """Each line or table row of the page headers and footers, once. They come first, under no section's heading."""
    lines = (
        f"Page {kind}: {text}"
        for kind, parts in margins.items()
        for part in parts
        for _, paragraphs in groupby(list(part.iter("{*}p")), key=lambda each: next(each.iterancestors("{*}tr"), each))
        if (text := " | ".join(filter(None, map(_without_page_number, paragraphs))))
    )
    for body in document.iterfind("{*}body"):
        body[:0] = [built(document, "p/r/t", line) for line in dict.fromkeys(lines)]


def _without_page_number(paragraph: Node) -> str:
    is_number = has_number = False
    for node in list(paragraph.iter("{*}instrText", "{*}fldChar", "{*}fldSimple", "{*}t")):
        if PAGE_FIELD.search(text_of(node, "{*}instrText") + attribute(node, "instr")):
            is_number, has_number = not len(node), True
            node.clear()
        elif attribute(node, "fldCharType") == "end":
            is_number = False
        elif is_number:
            node.text = ""
    text = _words(paragraph)
    return PAGE_WORDS.sub("", f"{text} ").strip(" -–|/") if has_number else text


def _words(paragraph: Node) -> str:
    """A paragraph's text on one line, without that of a text box in it."""
    runs = (run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p"), None) is paragraph)
    texts = []
    for run in runs:
        text = "".join(node.text or " " for node in run.iterchildren("{*}t", "{*}tab", "{*}br"))
        is_struck = any(is_on(run.find(f"{{*}}rPr/{{*}}{name}")) for name in ("strike", "dstrike"))
        texts.append(marked(text, STRUCK) if is_struck else text)
    return spelled_out("".join(texts))


def _tag(like: Node, name: str) -> str:
    return f"{str(like.tag).rpartition('}')[0]}}}{name}"
