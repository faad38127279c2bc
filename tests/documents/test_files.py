import warnings
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fpdf import FPDF
from parts import ROOT

from igfd import read_documents
from igfd.adapters.display import place_of
from igfd.documents import files
from igfd.documents.sentences import split_documents
from igfd.prompts.material import presented

AUDIT = "The audit was signed by the external firm in May, after the stock had been counted twice by two teams."
EXPECTED = ["Pumps: The K40_x costs £5 * 2.", "Pumps: | Model | Years |: | K40 | 2 |"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(*names):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        return read_documents(names), [str(each.message) for each in caught if each.category is UserWarning]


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
    documents, warned = read("report.PDF")
    assert sentences("report.PDF") == ["Contents.", AUDIT, "It found nothing."]
    assert place_of({"document": 1, "start": 0, "metadata": documents[1].metadata}, documents) == "report.PDF, page 3"
    assert warned == ["report.PDF has no text on page 2. A scanned page needs OCR."]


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


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "<p>It holds 10<sup>6</sup> drops.<sup>2</sup> It is 3<sup>rd</sup>.",
            ["It holds 10^6 drops.[^2]", "It is 3rd."],
        ),
        ("<!doctype html><title>Mill</title><main><p>Ada signed.</main><p>End.", ["Mill: Ada signed.", "Mill: End."]),
        ("<blockquote>Rent is 950</blockquote><aside>12 came</aside>", ["Rent is 950", "12 came"]),
        (
            "<p>It was awarded to\nFjord Bygg\nAS in June.<p style='display:none'>No.",
            ["It was awarded to Fjord Bygg AS in June."],
        ),
        (
            "<table><tr><th>A<th>B<th>C<tr><td rowspan=3>a<td>1<td rowspan=2>c<tr><td>2<tr><td>3<td>d</table>",
            [f"| A | B | C |: {row}" for row in ("| a | 1 | c |", "| a | 2 | c |", "| a | 3 | d |")],
        ),
    ],
)
def test_markup_changes_no_fact(page, expected):
    Path("page.html").write_text(page)
    assert sentences("page.html") == expected


@pytest.mark.parametrize(("encoding", "text"), [("windows-1251", "Договор подписан."), ("iso-8859-2", "Łukasz żyje.")])
def test_html_is_read_in_the_encoding_that_it_declares(encoding, text):
    Path("page.html").write_text(f'<meta charset="{encoding}"><p>{text}', encoding=encoding)
    assert sentences("page.html") == [text]


def test_a_word_file_keeps_its_title_and_fields_and_names_what_is_left_out():
    document = docx.Document()
    document.add_heading("Lease", 0)
    document.add_heading("Dates", 1)
    paragraph = document.add_paragraph("Signed on ")._p
    paragraph.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="DATE"><w:r><w:t>3 May</w:t></w:r></w:fldSimple>'))
    paragraph.append(parse_xml(f"<m:oMath {nsdecls('m')}><m:r><m:t>x</m:t></m:r></m:oMath>"))
    document.add_picture(str(ROOT / "docs" / "page.png"))
    document.save("lease.docx")
    assert sentences("lease.docx") == ["Lease > Dates: Signed on 3 May"]
    assert read("lease.docx")[1] == ["lease.docx has equations, which are left out. Save it as PDF to keep them."]


def test_a_pdf_s_broken_words_are_mended():
    write_pdf("notes.pdf", "The man-\nagement is well-\nknown. Management left.")
    assert sentences("notes.pdf") == ["The management is well-known.", "Management left."]


def test_what_was_typed_into_a_pdf_form_is_read():
    def stream(text, more=""):
        return f"<<{more}/Length {len(text)}>>\nstream\n{text}\nendstream"

    fonts = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    parts = [
        "<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R]>>>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R{fonts}/Annots[5 0 R]>>",
        stream("BT /F 12 Tf 50 700 Td (Tenant:) Tj ET"),
        "<</Type/Annot/Subtype/Widget/FT/Tx/T(n)/V(Ada)/F 4/Rect[150 695 300 715]/AP<</N 6 0 R>>>>",
        stream("BT /F 12 Tf 2 5 Td (Ada) Tj ET", f"/Type/XObject/Subtype/Form/BBox[0 0 150 20]{fonts}"),
    ]
    body = "".join(f"{number} 0 obj\n{part}\nendobj\n" for number, part in enumerate(parts, start=1))
    Path("form.pdf").write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF")
    assert sentences("form.pdf") == ["Tenant:", "Ada"]


def test_a_folder_is_read_in_order_and_what_is_left_out_is_named():
    for name in ("docs/b.txt", "docs/a.md", "docs/old/c.md", "docs/.git/d.md", "docs/key.pem", "docs/broken.docx"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("Text.")
    write_pdf("docs/scan.pdf", "")
    documents, warned = read("docs")
    assert [Path(document.metadata["source"]).name for document in documents] == ["a.md", "b.txt", "c.md"]
    assert [Path(warning.split()[1]).name for warning in warned] == ["broken.docx", "key.pem", "scan.pdf"]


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


def test_one_path_or_several_are_read():
    Path("a.txt").write_text("Ola.")
    assert read_documents("a.txt") == read_documents(Path("a.txt")) == read_documents(["a.txt"]) != []
