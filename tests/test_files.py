from pathlib import Path

import docx
import pytest
from fpdf import FPDF

from igfd.cli import files
from igfd.cli.files import read_documents
from igfd.cli.terminal import place_of
from igfd.nodes.material import presented
from igfd.nodes.sentences import split_documents

AUDIT = "The audit was signed by the external firm in May, after the stock had been counted twice by two teams."
EXPECTED = ["Pumps: The K40_x costs £5 * 2.", "Pumps: | Model | Years |: | K40 | 2 |"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(*names):
    warnings = []
    return read_documents([Path(name) for name in names], warnings.append), warnings


def sentences(name):
    return [presented(each, True) for each in split_documents(read(name)[0]) if not each["is_label"]]


def write_pdf(name, *pages, password=None):
    pdf = FPDF()
    pdf.set_font("helvetica")
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(100, text=text)
    if password:
        pdf.set_encryption(owner_password=password, user_password=password)
    pdf.output(name)


def test_a_pdf_s_wrapped_lines_are_one_sentence_and_it_names_the_page():
    write_pdf("report.PDF", "Contents.", "", f"{AUDIT} It found nothing.")
    documents, warnings = read("report.PDF")
    assert sentences("report.PDF") == ["Contents.", AUDIT, "It found nothing."]
    assert place_of({"document": 1, "start": 0, "metadata": documents[1].metadata}, documents) == "report.PDF, page 3"
    assert warnings == ["report.PDF has no text on page 2. A scanned page needs OCR."]


def test_a_word_file_keeps_its_headings_and_tables():
    document = docx.Document()
    document.add_heading("Pumps")
    document.add_paragraph("The ").add_run("K40_x costs £5 * 2.").bold = True
    for cell, text in zip(document.add_table(2, 2)._cells, ["Model", "Years", "K40", "2"], strict=True):
        cell.text = text
    document.save("pumps.docx")
    assert sentences("pumps.docx") == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("layout", ["{}", "<table><tr><td>{}</td></tr></table>"])
def test_html_gives_what_a_browser_shows(encoding, layout):
    body = (
        "<h1>Pumps</h1><script>var a = 1;</script><p hidden>No.<p>The <a href='/k40'>K40_x</a>\ncosts £5 * <b>2</b>."
        "<!-- No. --><table><tr><td>Model<td>Years<tr><td>K40<td>2</table>"
    )
    page = f"<html><head><title>Shop</title><style>p {{}}</style><body>{layout.format(body)}"
    Path("pumps.html").write_text(page, encoding=encoding)
    assert sentences("pumps.html") == EXPECTED


def test_a_folder_is_read_in_order_and_what_is_left_out_is_named():
    for name in ("docs/b.txt", "docs/a.md", "docs/old/c.md", "docs/.git/d.md", "docs/key.pem", "docs/broken.docx"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("Text.")
    write_pdf("docs/scan.pdf", "")
    documents, warnings = read("docs")
    assert [Path(document.metadata["source"]).name for document in documents] == ["a.md", "b.txt", "c.md"]
    assert [Path(warning.split()[1]).name for warning in warnings] == ["broken.docx", "key.pem", "scan.pdf"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("scan.pdf", "scan.pdf has no text. If it is a scan"),
        ("locked.pdf", "locked.pdf cannot be read as a PDF.*password"),
        ("torn.pdf", "torn.pdf cannot be read as a PDF"),
        ("torn.docx", "torn.docx cannot be read as a Word file"),
        ("old.doc", "old.doc is in a format that igfd does not read"),
        ("empty", "empty holds no file"),
        ("huge.txt", "huge.txt is larger than the limit"),
    ],
)
def test_a_named_file_that_cannot_be_read_is_an_error(name, message, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10_000)
    write_pdf("scan.pdf", "")
    write_pdf("locked.pdf", AUDIT, password="x")
    for torn in ("torn.pdf", "torn.docx"):
        Path(torn).write_text("Half a file")
    Path("huge.txt").write_text("x" * 10_001)
    Path("empty").mkdir()
    with pytest.raises(ValueError, match=message):
        read(name)
