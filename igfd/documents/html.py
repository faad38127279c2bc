"""Reads a web page as a browser shows it, without its navigation."""

import re
import textwrap
from collections.abc import Iterator

from langchain_core.documents import Document
from selectolax.lexbor import LexborHTMLParser, LexborNode

from igfd.documents.cells import Cell, Row, check_size
from igfd.documents.css import is_hidden, styles_of
from igfd.documents.elements import Code, Definition, Element, Heading, Item, Paragraph, all_bold, labelled, one_line
from igfd.documents.headings import with_bold_headings
from igfd.documents.inline import BOXES, RAISED, STRUCK, marked, spelled_out
from igfd.documents.markdown import document_of
from igfd.documents.navigation import navigation_of
from igfd.documents.numbering import numeral
from igfd.documents.tables import table_or_layout
from igfd.documents.text import decoded

UNSEEN = (
    "title, script, style, template, svg, iframe, datalist, annotation, rp, rt, dialog:not([open]), "
    "[hidden]:not([hidden=until-found])"
)
BLOCKS = {
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog", "div", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "nav",
    "option", "p", "section", "summary", "td", "textarea", "th", "tr",
}  # fmt: skip
HEADINGS = {f"h{level}": level for level in range(1, 7)}
LOOKS = {"s": "struck", "del": "struck", "strike": "struck", "b": "bold", "strong": "bold", "code": "code"}
LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
DECLARES_ENCODING = re.compile(rb"""(<meta[^>]+charset|<\?xml[^>]+encoding)\s*=["'\s]*+(?!utf-?8)""", re.IGNORECASE)
NO_TITLE = re.compile(
    r"(untitled ?)?(document|page)?|\S+\.html?", re.IGNORECASE
)  # An editor's placeholder names nothing.
# XHTML may close any element in its opening tag, which an HTML parser leaves open to the end of the page.
SELF_CLOSED = re.compile(r"<(a|div|span|title|script|style|iframe|textarea|s|del|sup)(\s[^<>]*)?/>")


def read_html(data: bytes, source: str) -> list[Document]:
    elements, title = parse_html(decoded_html(data, source))
    top = [element for element in elements if isinstance(element, Heading) and element.level == 1]
    if title and not top and not any(isinstance(first, Heading) and first.text == title for first in elements[:1]):
        elements.insert(0, Heading(title, 1))
    return [document_of(elements, source, title=top[0].text if len(top) == 1 else title)]


def decoded_html(data: bytes, source: str) -> str:
    return decoded(data, source, is_declared=bool(DECLARES_ENCODING.search(data[:4096])))


def parse_html(text: str) -> tuple[list[Element], str]:
    """The page's elements, and the title in its head."""
    page = LexborHTMLParser(SELF_CLOSED.sub(r"<\1\2></\1>", text))
    title = " ".join(node.text().split()) if (node := page.css_first("title:not(svg *)")) else ""
    return with_bold_headings(_Walker(page).elements_of(page.body)), "" if NO_TITLE.fullmatch(title) else title


class _Walker:
    """Gathers the text of inline nodes, and makes it a paragraph wherever a block begins or ends."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self.styles = styles_of(page)
        self.left_out = {node.mem_id for node in (*page.css(UNSEEN), *navigation_of(page))}
        self.left_out |= {node for node, style in self.styles.items() if is_hidden(style)}
        self.elements: list[Element] = []
        self.runs: list[str] = []
        self.runs_are_bold = True
        self.look: frozenset[str] = frozenset()  # "struck", "bold" and "code", which a node passes on to its children

    def elements_of(self, node: LexborNode | None) -> list[Element]:
        self._end_paragraph()
        outer, self.elements = self.elements, []
        if node:
            self._walk(node)
        self._end_paragraph()
        inner, self.elements = self.elements, outer
        return inner

    def _end_paragraph(self) -> None:
        if self.runs:
            text, self.runs = "".join(self.runs), []
            if text.strip("` \n\t"):
                texts = map(spelled_out, re.split(r"\n *\n", text))  # Old pages part paragraphs with <br><br>.
                self.elements += [Paragraph(text, is_bold=self.runs_are_bold) for text in texts if text]
            self.runs_are_bold = True

    def _write(self, text: str) -> None:
        text = text.replace("\n", " ")
        self.runs.append(marked(text, STRUCK) if "struck" in self.look else text)
        self.runs_are_bold &= "bold" in self.look or text.isspace()

    def _walk(self, parent: LexborNode) -> None:
        outer, self.look = self.look, self.look | self._look_of(parent)
        for node in parent.iter(include_text=True):
            if (text := node.text_content) is not None:
                self._write(text)
            elif node.mem_id not in self.left_out:
                self._visit(node, node.tag or "")
        self.look = outer

    def _look_of(self, node: LexborNode) -> set[str]:
        style = self.styles.get(node.mem_id, {})
        look = {LOOKS[node.tag]} if node.tag in LOOKS else set()
        if "line-through" in style.get("text-decoration", ""):
            look.add("struck")
        if style.get("font-weight") in ("bold", "bolder", "600", "700", "800", "900"):
            look.add("bold")
        return look

    def _visit(self, node: LexborNode, tag: str) -> None:
        style = self.styles.get(node.mem_id, {})
        display = style.get("display", "block" if tag in BLOCKS else "inline")
        if (elements := self._structure(node, tag)) is not None:
            self._end_paragraph()
            self.elements += elements
        elif not display.startswith("inline"):
            self._end_paragraph()
            self._walk(node)
            self._end_paragraph()
        elif tag == "br":
            self.runs.append("\n")
        elif tag == "input":
            self._write(_value_of(node))
        elif tag == "select" and (chosen := node.css("option[selected]")):
            self._write(f" {', '.join(option.text() for option in chosen)} ")
        elif tag == "math" and (formula := node.attrs.get("alttext")):
            self._write(formula)
        else:
            is_raised = tag == "sup" or style.get("vertical-align") == "super"
            is_code = tag == "code" and "code" not in self.look
            around = "`" if is_code else " " if tag == "button" or display in ("inline-block", "inline-flex") else ""
            before, after = RAISED if is_raised else (around, around)
            self.runs.append(before)
            self._walk(node)
            self.runs.append(after)

    def _structure(self, node: LexborNode, tag: str) -> list[Element] | None:
        if tag in HEADINGS:
            text = one_line(self.elements_of(node))
            return [Heading(text, HEADINGS[tag])] if text else []
        match tag:
            case "pre":
                code = textwrap.dedent("".join(self._verbatim(node))).strip("\n").rstrip()
                return [Code(code)] if code else []
            case "ul" | "ol" | "menu":
                return list(self._items(node))
            case "dl":
                return list(self._definitions(node))
            case "table":
                return self._table(node)
        return None

    def _verbatim(self, parent: LexborNode) -> Iterator[str]:
        for node in parent.iter(include_text=True):
            if (text := node.text_content) is not None:
                yield text
            elif node.mem_id not in self.left_out:
                text = "".join(self._verbatim(node))
                yield spelled_out(marked(text, STRUCK)) if "struck" in self._look_of(node) else text
                yield "\n" if node.tag in ("br", "div") and not text.endswith("\n") else ""

    def _parts(self, parent: LexborNode, wrappers: tuple[str, ...] = ()) -> Iterator[LexborNode]:
        """The visible children of a list or a table, which pass a strike-through on to what they hold."""
        outer, self.look = self.look, self.look | self._look_of(parent)
        for node in parent.iter(include_text=True):
            if node.mem_id not in self.left_out and not node.is_comment_node:
                yield from self._parts(node, wrappers) if node.tag in wrappers else [node]
        self.look = outer

    def _loose(self, node: LexborNode) -> list[Element]:
        """What stands in a list but in none of its items."""
        if (text := node.text_content) is not None:
            return [Paragraph(text)] if (text := " ".join(text.split())) else []
        elements = self._structure(node, node.tag or "")
        return self.elements_of(node) if elements is None else elements

    def _items(self, parent: LexborNode) -> Iterator[Element]:
        step = -1 if "reversed" in parent.attrs else 1
        number = _number(parent, "start", 1 if step == 1 else sum(node.tag == "li" for node in parent.iter()))
        style = LIST_STYLES.get(parent.attrs.sget("type"), "decimal")
        for node in self._parts(parent):
            if node.tag != "li":
                yield from self._loose(node)
                continue
            number = _number(node, "value", number)
            if elements := self.elements_of(node):
                yield Item(labelled(f"{numeral(number, style)}.", elements) if parent.tag == "ol" else elements)
            number += step

    def _definitions(self, parent: LexborNode) -> list[Element]:
        elements: list[Element] = []
        terms: list[str] = []
        for node in self._parts(parent, wrappers=("div",)):
            if not (content := self._loose(node)):
                continue
            if node.tag == "dt":
                terms.append(one_line(content))
            elif terms:
                elements.append(Definition(", ".join(terms), content))
                terms = []
            elif elements and isinstance(elements[-1], Definition):
                elements[-1].elements += content
            else:
                elements += content
        return elements + [Paragraph(term) for term in terms]

    def _table(self, parent: LexborNode) -> list[Element]:
        captions: list[Element] = []
        groups: dict[str | None, list[Row]] = {"thead": [], "tbody": [], "tfoot": []}
        for node in self._parts(parent):
            if node.tag == "caption":
                captions += self.elements_of(node)
            elif node.tag in groups:
                groups[node.tag] += self._rows(node)
        rows = [row for group in groups.values() for row in group]
        return table_or_layout(rows, one_line(captions), is_layout=parent.attrs.get("role") == "presentation")

    def _rows(self, group: LexborNode) -> Iterator[Row]:
        spanning: dict[int, tuple[Cell, int]] = {}  # by column: the cell, and the first row that it does not cover
        size = 0
        for number, line in enumerate(node for node in self._parts(group) if node.tag == "tr"):
            spanning = {column: span for column, span in spanning.items() if span[1] > number}
            column = 0
            for node in (node for node in self._parts(line) if node.tag in ("td", "th")):
                cell = self._cell(node, is_header=node.tag == "th" or group.tag == "thead")
                end = number + (_number(node, "rowspan", 1) or 65534)  # HTML's 0 means every row that is left.
                while column in spanning:
                    column += 1
                width = min(max(_number(node, "colspan", 1), 1), 1000)
                spanning |= dict.fromkeys(range(column, column + width), (cell, end))
                check_size(size + len(spanning))
            row = [
                spanning[column][0] if column in spanning else Cell() for column in range(max(spanning, default=-1) + 1)
            ]
            size += len(row)
            check_size(size)
            yield row

    def _cell(self, node: LexborNode, is_header: bool) -> Cell:
        elements = self.elements_of(node)
        if not elements and (image := node.css_first("img[alt]")):  # A picture of a tick says "yes".
            return Cell(" ".join(image.attrs.sget("alt").split()), is_header=is_header)
        return Cell(one_line(elements), elements, is_header, all_bold(elements))


def _value_of(field: LexborNode) -> str:
    kind = field.attrs.sget("type").lower()
    if kind in ("checkbox", "radio"):
        return f" {BOXES['checked' in field.attrs]} "
    is_shown = kind not in ("hidden", "password", "submit", "button", "reset", "image")
    return f" {field.attrs.sget('value')} " if is_shown else ""


def _number(node: LexborNode, attribute: str, default: int) -> int:
    value = node.attrs.sget(attribute).strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default
