"""Writes small PDFs, with each piece of text at a chosen place."""

from fpdf import FPDF

from igfd.documents.pdf import read_pdf

PROSE = "The harbour office keeps a record of every vessel that enters or leaves the port."


class Sheet(FPDF):
    """A4 pages, 595 by 842 points."""

    def __init__(self):
        super().__init__(unit="pt")
        self.set_font("helvetica", size=10)
        self.add_page()

    def put(self, x, y, *lines, size=10, style="", family="helvetica", align="left"):
        """Sets lines one below the other, and returns where the last one ends."""
        self.set_font(family, style, size)
        for number, line in enumerate(lines):
            left = x - self.get_string_width(line) * {"left": 0, "centre": 0.5, "right": 1}[align]
            self.text(left, y + 1.3 * size * number, line)
        return left + self.get_string_width(lines[-1])

    def row(self, y, label, *cells, first=300, step=80, style=""):
        """A row of an unruled table, with its figures aligned to the right."""
        if label:
            self.put(50, y, label, style=style)
        for column, cell in enumerate(cells):
            if cell:
                self.put(first + step * column, y, cell, align="right", style=style)

    def texts(self):
        return [document.page_content for document in read_pdf(bytes(self.output()), "file.pdf")]

    def blocks(self):
        return "\n\n".join(self.texts()).split("\n\n")


def cells_of(table):
    header, _, *rows = ([cell.strip() for cell in line[1:-1].split(" | ")] for line in table.splitlines())
    return [header, *rows]


def handwritten(content, page="", catalog="", *objects):
    """A PDF of one page, for what fpdf2 cannot write. Further objects are numbered from 5."""
    parts = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R{page}>>",
        stream(content),
        *objects,
    ]
    body = "".join(f"{number} 0 obj\n{part}\nendobj\n" for number, part in enumerate(parts, start=1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def stream(text, more=""):
    return f"<<{more}/Length {len(text)}>>\nstream\n{text}\nendstream"


def in_any_script(*lines):
    """Each line is an x, a y and its characters as they stand from left to right. No font file is needed."""
    codes = {character: code for code, character in enumerate(sorted({c for *_, text in lines for c in text}), 65)}
    pairs = "".join(f"<{code:02x}><{character.encode('utf-16-be').hex()}>" for character, code in codes.items())
    mapping = (
        f"begincmap 1 begincodespacerange<00><ff>endcodespacerange {len(codes)} beginbfchar{pairs}endbfchar endcmap"
    )
    font = f"/Subtype/Type1/BaseFont/Helvetica/FirstChar 65/LastChar 164/Widths[{'600 ' * 100}]/ToUnicode 5 0 R"
    content = "".join(
        f"BT /F 10 Tf {x} {800 - y} Td <{bytes(map(codes.get, text)).hex()}> Tj ET " for x, y, text in lines
    )
    return handwritten(content, f"/Resources<</Font<</F<</Type/Font{font}>>>>>>", "", stream(mapping))
