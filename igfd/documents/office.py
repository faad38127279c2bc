"""Turns what anydoc reads of an office file into elements.

anydoc drops superscripts and shows hidden text, so each format's module first edits the file to say what it shows.
"""

from collections.abc import Iterable, Iterator

import anydoc

from igfd.documents.cells import Cell, Row
from igfd.documents.elements import Code, Element, Heading, Item, Paragraph, all_bold, labelled, one_line
from igfd.documents.errors import ContentError
from igfd.documents.headings import with_bold_headings
from igfd.documents.inline import BOXES, STRUCK, marked, spelled_out
from igfd.documents.numbering import numeral
from igfd.documents.tables import table_or_layout

LIST_STYLES = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}


class Converted:
    def __init__(self, data: bytes, kind: anydoc.Format) -> None:
        try:
            document = anydoc.to_document(data, kind)  # This function has no hosted OCR, so it sends nothing.
        except anydoc.ConvertError as error:
            raise ContentError(f"{str(error)[:1].upper()}{str(error)[1:]}.") from None
        self.blocks = document.blocks
        self._notes = {note.id: note for note in document.notes}
        self._numbers: dict[str, int] = {}
        self._cited: list[str] = []

    def elements(self, blocks: Iterable[anydoc.Block]) -> list[Element]:
        """A note follows the paragraph, list or table that cites it."""
        elements: list[Element] = []
        for block in blocks:
            elements += self._elements([block])
            while self._cited:
                cited, self._cited = self._cited, []
                for note in cited:
                    elements += labelled(f"Note {self._numbers[note]}:", self._elements(self._notes[note].blocks))
        return elements

    def grid(self, table: anydoc.Table | None) -> list[Row]:
        rows: list[Row] = []
        # anydoc guesses at a first header row, but more of them are the author's choice.
        declared = table.header_rows if table and table.header_rows > 1 else 0
        for number, slots in enumerate(table.grid if table else ()):
            rows.append(row := [])
            for slot in slots:
                if cell := slot.cell:
                    elements = self._elements(cell.blocks)
                    row.append(Cell(one_line(elements), elements, number < declared, all_bold(elements)))
                else:
                    row.append(rows[slot.origin_row or 0][slot.origin_col or 0])
        return rows

    def _elements(self, blocks: Iterable[anydoc.Block]) -> list[Element]:
        return [element for block in blocks for element in self._block(block)]

    def _block(self, block: anydoc.Block) -> Iterator[Element]:
        match block.kind:
            case "paragraph" | "heading":
                if text := spelled_out(self._text(block.content or ())):
                    yield Heading(text, block.level) if block.level else Paragraph(text, is_bold=_is_bold(block))
            case "list" if items := block.list:
                for number, item in enumerate(items.items, start=items.start):
                    if elements := self._elements(item.blocks):
                        label = item.marker_label or f"{numeral(number, LIST_STYLES.get(items.marker, 'decimal'))}."
                        yield Item(elements if items.marker == "bullet" else labelled(label, elements))
            case "table" if table := block.table:
                yield from table_or_layout(self.grid(table), is_layout=table.kind == "layout")
            case "block_quote":
                yield from self._elements(block.blocks or ())
            case "code_block" if block.text:
                yield Code(block.text)
            case "math":
                yield Paragraph(f"${block.text}$")

    def _text(self, inlines: Iterable[anydoc.Inline]) -> str:
        return "".join(map(self._inline, inlines))

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text":
                text = inline.text or ""
                return marked(text, STRUCK) if inline.style and inline.style.strike else text
            case "link":
                return self._text(inline.content or ())
            case "line_break":
                return "\n"
            case "math":
                return f"${inline.text}$"
            case "checkbox":
                return f"{BOXES[bool(inline.checked)]} "
            case "note_ref" if (note := inline.note_id or "") in self._notes:
                if note not in self._numbers:
                    self._numbers[note] = len(self._numbers) + 1
                    self._cited.append(note)
                return f"[^{self._numbers[note]}]"
        return ""


def _is_bold(block: anydoc.Block) -> bool:
    styles = [inline.style for inline in block.content or () if inline.content or (inline.text or "").strip()]
    return bool(styles) and all(style and style.bold for style in styles)


def office_elements(data: bytes, kind: anydoc.Format) -> list[Element]:
    converted = Converted(data, kind)
    return with_bold_headings(converted.elements(converted.blocks))
