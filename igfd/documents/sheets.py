"""Reads an Excel workbook as a document for each sheet, with its numbers as Excel shows them."""

import re

from langchain_core.documents import Document

from igfd.documents.archives import Archive, Node, attribute, built, text_of
from igfd.documents.cells import Row
from igfd.documents.elements import Heading, one_line
from igfd.documents.grids import grid_elements
from igfd.documents.inline import RAISED, SIGNAL, STRUCK, marked, spelled_out
from igfd.documents.markdown import document_of
from igfd.documents.notices import notify
from igfd.documents.office import Converted

UNCALCULATED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*(/>|>[^<]*</f>)(<v ?/>|<v></v>)?</c>')
UNNAMED = re.compile(r"(Sheet|Tabelle|Feuil|Hoja|Foglio|Blad|Лист) ?\d*")


def read_xlsx(data: bytes, source: str) -> list[Document]:
    archive = Archive(data)
    main = archive.main_part()
    parts = archive.related(main, "worksheet")
    sheets: dict[str, str] = {}  # each visible sheet's part, by its name
    for entry in archive.xml(main).iter("{*}sheet"):
        name, part = attribute(entry, "name"), parts.get(attribute(entry, "id"))
        if attribute(entry, "state", "visible") != "visible":
            notify(f"{source} has a hidden sheet, which is left out: {name}.")
        elif part:
            sheets[name] = part
            _prepare(archive, part, f"{source}, sheet {name},")
    for strings in archive.related(main, "sharedStrings").values():
        _mark_runs(archive, strings)
    grids = _grids(archive, list(sheets))
    _annotate(archive, sheets, grids)
    return [
        document_of([Heading(name, 2)] * (not UNNAMED.fullmatch(name)) + elements, source, sheet=name)
        for name, grid in grids.items()
        if (elements := grid_elements(grid))
    ]


def _prepare(archive: Archive, part: str, place: str) -> None:
    """A large sheet is slow to parse, so its bytes are searched first."""
    content = archive.read(part)
    if UNCALCULATED.search(content):
        notify(f"{place} has formulas with no saved result, which are read as empty. Open it in Excel and save it.")
    if b'hidden="' in content:
        sheet = archive.xml(part)
        is_filtered = any(
            b"filterColumn" in archive.read(each) for each in (part, *archive.related(part, "table").values())
        )
        hidden = [line for line in sheet.iter("{*}row", "{*}col") if line.get("hidden") in ("1", "true")]
        # A filter or a folded group only puts rows out of the way for a while.
        folded = [line for line in hidden if (is_filtered and line.get("r")) or line.get("outlineLevel", "0") != "0"]
        for line in folded:
            line.set("hidden", "0")
        if len(folded) < len(hidden):
            notify(f"{place} has hidden rows or columns, which are left out.")
    _mark_runs(archive, part)


def _mark_runs(archive: Archive, part: str) -> None:
    if b"rPr>" in archive.read(part):
        for run in archive.xml(part).iter("{*}r"):
            for text in run.iterfind("{*}t"):
                if attribute(run.find("{*}rPr/{*}vertAlign"), "val") == "superscript":
                    text.text = marked(text.text or "", RAISED)
                if _is_struck(run.find("{*}rPr")):
                    text.text = marked(text.text or "", STRUCK)


def _is_struck(font: Node | None) -> bool:
    return font is not None and any(strike.get("val") not in ("0", "false") for strike in font.iterfind("{*}strike"))


def _grids(archive: Archive, names: list[str]) -> dict[str, list[Row]]:
    converted = Converted(archive.packed(), "xlsx")
    grids, name = {}, names[0] if names else ""  # anydoc gives a lone sheet no heading.
    for block in converted.blocks:
        if block.kind == "heading":
            name = one_line(converted.elements([block]))
        elif block.kind == "table":
            grids[name] = converted.grid(block.table)
    return grids


def _annotate(archive: Archive, sheets: dict[str, str], grids: dict[str, list[Row]]) -> None:
    """Marks struck cells and adds comments.

    anydoc tells neither these nor a cell's address, so a second reading with a signal in each such cell finds them.
    """
    struck = _struck_styles(archive)
    remarks: list[tuple[bool, str]] = []
    for part in sheets.values():
        comments = {
            attribute(comment, "ref"): " ".join(text_of(comment, "{*}t").split())
            for listing in archive.related_xml(part, "comments")
            for comment in listing.iter("{*}comment")
        }
        for cell in list(archive.xml(part).iter("{*}c")) if struck or comments else ():
            remark = cell.get("s", "0") in struck, comments.get(cell.get("r", ""), "")
            if any(remark) and text_of(cell, "{*}v", "{*}t").strip():
                cell[:] = [built(cell, "is/t", f"{SIGNAL}{len(remarks)}")]
                cell.set("t", "inlineStr")
                remarks.append(remark)
    for name, signals in _grids(archive, list(sheets)).items() if remarks else ():
        pairs = (pair for rows in zip(grids.get(name, ()), signals, strict=False) for pair in zip(*rows, strict=False))
        for shown, signal in dict(pairs).items():
            if signal.text.startswith(SIGNAL):
                is_struck, comment = remarks[int(signal.text[1:])]
                shown.text = spelled_out(marked(shown.text, STRUCK)) if is_struck else shown.text
                shown.text += comment and f" (comment: {comment})"


def _struck_styles(archive: Archive) -> set[str]:
    for styles in archive.related_xml(archive.main_part(), "styles"):
        fonts = {str(index) for index, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
        formats = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(index) for index, style in formats if style.get("fontId") in fonts}
    return set()
