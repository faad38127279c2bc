import sys

import pypdfium2
import pytest
from pdf_files import PROSE, Sheet, cells_of, handwritten, stream
from PIL import Image

from igfd.documents.pdf import ocr, read_pdf

FONTS = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
DEPOSIT = "The deposit is 1,450 euros and is due on 3 March."


def scanned(*, after_a_typed_page, tilt=0):
    original = Sheet()
    original.put(50, 150, DEPOSIT, size=12)
    for index, row in enumerate([("Room", "Rent", "Size"), ("Attic", "410", "18"), ("Garden", "", "25")]):
        original.row(200 + 20 * index, *row)
    picture = pypdfium2.PdfDocument(bytes(original.output()))[0].render(scale=2).to_pil()
    pdf = Sheet()
    if after_a_typed_page:
        pdf.put(50, 100, PROSE)
        pdf.add_page()
    pdf.image(picture.rotate(tilt, expand=True, fillcolor="white").convert("L"), 0, 0, 595)
    pdf.put(50, 820, "Page 2")
    return pdf


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    ocr._engine.cache_clear()


def test_each_page_with_text_is_a_document_that_names_it():
    pdf = Sheet()
    for _ in range(1100):
        pdf.add_page()
    pdf.put(50, 200, PROSE)
    (document,) = read_pdf(bytes(pdf.output()), "log.pdf")
    assert (document.page_content, document.metadata) == (PROSE, {"source": "log.pdf", "page": 1101})


@pytest.mark.parametrize("tilt", [1.5, 90])
def test_a_tilted_scan_is_read_with_its_table_and_in_silence(tilt, capfd, monkeypatch):
    monkeypatch.setattr(ocr, "PIXELS", 1200)
    prose, deposit, table = scanned(after_a_typed_page=True, tilt=tilt).blocks()
    assert (prose, deposit) == (PROSE, DEPOSIT)
    assert cells_of(table) == [["Room", "Rent", "Size"], ["Attic", "410", "18"], ["Garden", "", "25"]]
    assert capfd.readouterr() == ("", "")


def test_a_picture_with_nothing_legible_is_named(monkeypatch):
    monkeypatch.setattr(ocr, "PIXELS", 400)
    pdf = Sheet()
    pdf.put(50, 100, PROSE)
    for _ in range(2):
        pdf.add_page()
        pdf.image(Image.new("L", (60, 80), "grey"), 0, 0, 595)
    with pytest.warns(UserWarning, match="file.pdf has no text that OCR can read on pages 2-3"):
        assert pdf.texts() == [PROSE]


@pytest.mark.usefixtures("without_ocr")
def test_without_the_extra_a_scanned_page_is_named_with_the_install_command():
    with pytest.warns(UserWarning, match=r"file.pdf needs OCR for page 2\..*pip install .*\[ocr\]"):
        assert scanned(after_a_typed_page=True).texts() == [PROSE]
    with pytest.raises(ValueError, match=r"file.pdf needs OCR for page 1\..*pip install .*\[ocr\]"):
        scanned(after_a_typed_page=False).texts()


def test_what_was_typed_into_a_form_is_read():
    field = "<</Type/Annot/Subtype/Widget/FT/Tx/T(n)/V(Ada)/F 4/Rect[150 695 300 715]/AP<</N 6 0 R>>>>"
    typed = stream("BT /F 12 Tf 2 5 Td (Ada) Tj ET", f"/Type/XObject/Subtype/Form/BBox[0 0 150 20]{FONTS}")
    data = handwritten(
        "BT /F 12 Tf 50 700 Td (Tenant:) Tj ET", f"{FONTS}/Annots[5 0 R]", "/AcroForm<</Fields[5 0 R]>>", field, typed
    )
    assert read_pdf(data, "form.pdf")[0].page_content == "Tenant: Ada"


def test_a_form_s_tick_boxes_and_undrawn_values_are_read():
    def field(y, rest):
        return f"<</Type/Annot/Subtype/Widget/T(n{y})/F 4/Rect[80 {y - 2} 112 {y + 10}]{rest}>>"

    boxes = [field(y, f"/FT/Btn/V/{on}/AS/{on}/AP<</N<</Yes 8 0 R>>>>") for y, on in [(700, "Yes"), (680, "Off")]]
    name = field(660, "/FT/Tx/V(Ada)/DA(/Helv 12 Tf 0 g)")
    tick = stream("0 0 m 9 9 l S", "/Type/XObject/Subtype/Form/BBox[0 0 12 12]")
    labels = "BT /F 12 Tf 120 700 Td (Collection) Tj 0 -20 Td (Courier) Tj -80 -20 Td (Name:) Tj ET"
    fields = "[5 0 R 6 0 R 7 0 R]"
    data = handwritten(labels, f"{FONTS}/Annots{fields}", f"/AcroForm<</Fields{fields}>>", *boxes, name, tick)
    assert read_pdf(data, "form.pdf")[0].page_content == "☒ Collection\n\n☐ Courier\n\nName: Ada"


def test_a_damaged_page_is_named_and_the_others_are_read():
    data = handwritten("BT /F 12 Tf 50 500 Td (It sank.) Tj ET", FONTS).replace(b"R]/Count 1", b"R 9 0 R]/Count 2")
    with pytest.warns(UserWarning, match="log.pdf is damaged at page 2"):
        assert read_pdf(data, "log.pdf")[0].page_content == "It sank."


def test_a_file_that_cannot_be_read_is_named_with_the_cause():
    locked = Sheet()
    locked.set_encryption(owner_password="x", user_password="x")
    for data, cause in [
        (locked.output(), "password"),
        (b"%PDF-1.4 torn", "damaged"),
        (b"", "damaged"),
        (Sheet().output(), "no text"),
    ]:
        with pytest.raises(ValueError, match=rf"^file\.pdf .*{cause}"):
            read_pdf(bytes(data), "file.pdf")
