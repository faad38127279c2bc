import warnings
from pathlib import Path

import pytest
from fpdf import FPDF
from reading import write_archive

from igfd import read_documents
from igfd.adapters.display import place_of
from igfd.documents import files
from igfd.documents.sentences import split_documents
from igfd.prompts.material import presented

AUDIT = "The audit was signed by the external firm in May, after the stock had been counted twice by two teams."


def read(*names):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        return read_documents(names), [str(each.message) for each in caught if each.category is UserWarning]


def sentences(name):
    return [presented(each, False) for each in split_documents(read(name)[0]) if not each["is_label"]]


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
    assert warned == []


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
        ("scan.pdf", "scan.pdf has no text"),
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


def test_a_folder_brings_no_code_keys_or_configuration():
    Path("docs").mkdir()
    for name in ("stock.csv", "config.json", "main.py", "run.log", "~$lease.docx"):
        Path("docs", name).write_text('"a"')
    Path("docs/keys.csv").write_text("Access key ID,Secret access key\r\nA,B")
    tracked = []
    with pytest.warns(UserWarning, match="Skipped"):
        documents = read_documents("docs", track=lambda paths: tracked.extend(paths) or paths)
    assert [Path(document.metadata["source"]).name for document in documents] == ["stock.csv"]
    assert len(tracked) == 5
    assert len(read_documents(["docs/keys.csv", "docs/config.json", "docs/main.py"])) == 3


@pytest.mark.parametrize("extension", ["docx", "xlsx", "pptx", "odt", "epub"])
def test_an_archive_that_unpacks_to_too_much_or_lacks_its_parts_is_refused(extension, monkeypatch):
    monkeypatch.setattr("igfd.documents.archives.ALWAYS_UNPACKED_BYTES", 1000)
    write_archive(f"bomb.{extension}", {"content.xml": " " * 100_000})
    with pytest.raises(ValueError, match=r"bomb\.\w+ cannot be read as .* It unpacks to"):
        read_documents(f"bomb.{extension}")
    write_archive(f"other.{extension}", {"a.txt": "Text."})
    with pytest.raises(ValueError, match=r"other\.\w+ cannot be read as .* It is damaged"):
        read_documents(f"other.{extension}")


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.csv", "a.json"])
def test_an_empty_file_is_named(name):
    Path(name).touch()
    assert read(name)[1] == [f"{name} has no text."]
