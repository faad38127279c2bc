from email.message import EmailMessage
from pathlib import Path

import pytest
from reading import lines_of, text_of

from igfd import read_documents


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Łukasz podpisał umowę w piątek."),
        ("cp1251", "Договор подписал Иван Петров."),
        ("cp1252", "Rent is £5 * 2."),
        ("cp1252", "part;price\nP1;£5\nP2;£7"),
        ("cp1252", "±3 °C, 3 × 4 ÷ 2"),
        ("cp1252", "It’s €5 – fine."),
        ("cp1253", "Ο Νίκος υπέγραψε τη σύμβαση."),
        ("cp1254", "Sözleşmeyi Ayşe Yılmaz imzaladı."),
        ("koi8-r", "Договор подписал Иван Петров."),
        ("gb18030", "合同由王先生在五月签署。"),
        ("cp932", "契約は佐藤さんが署名しました。"),
        ("utf-16-le", "Ada signed the lease."),
        ("utf-8-sig", "José signed."),
    ],
)
def test_text_is_read_in_its_encoding(encoding, text):
    assert text_of("note.txt", f"{text}\r\n", encoding) == f"{text}\n"


def test_a_stray_byte_is_named_and_spoils_nothing_else():
    with pytest.warns(UserWarning, match="note.txt is UTF-8 with stray bytes.*0x92 on line 2"):
        assert text_of("note.txt", "José Müller\nIt".encode() + b"\x92s") == "José Müller\nIt\ufffds"


def test_a_coloured_log_is_text():
    assert text_of("run.log", "\x1b[1;31mERROR\x1b[0m\x1b[K disk full") == "ERROR disk full"


def test_an_email_is_decoded():
    message = (
        "From: a@x.org\nTo: =?utf-8?q?Jos=C3=A9?= <\nX-Spam: no\nSubject: Miete =?utf-8?q?f=C3=BCr_Mai?=\n"
        "Content-Type: text/plain; charset=iso-8859-1; format=flowed\nContent-Transfer-Encoding: quoted-printable \n \n"
        "The rent is=20\n12= \n50 =80.\n"
    )
    assert lines_of("rent.eml", message) == ["# Miete für Mai", "From: a@x.org", "To: José <", "The rent is 1250 €."]


def test_an_email_gives_one_version_of_its_text_and_its_attached_documents():
    message, earlier = EmailMessage(), EmailMessage()
    earlier["Subject"] = "Offer"
    earlier.set_content("We offer 9.")
    message["To"] = "b@x.org"
    message.set_content("See the HTML.")
    message.add_alternative("<p>Both are <b>attached</b>.", subtype="html")
    message.add_attachment("part,left\nP1,7", subtype="csv", filename="stock.csv")
    message.add_attachment("KEY", filename="key.pem")
    message.add_attachment(earlier)
    Path("mail.eml").write_bytes(message.as_bytes())
    with pytest.warns(UserWarning, match="Skipped: mail.eml/key.pem"):
        documents = read_documents("mail.eml")
    assert {each.metadata["source"]: each.page_content for each in documents} == {
        "mail.eml": "To: b@x.org\n\nBoth are attached.",
        "mail.eml/stock.csv": "| part | left |\n| --- | --- |\n| P1 | 7 |",
        "mail.eml/message.eml": "# Offer\n\nWe offer 9.",
    }


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("Marta Quill.md", "Her extension is 4471.", "Marta Quill"),
        ("marta-quill_2027-05.txt", "Her extension is 4471.", "marta quill 2027-05"),
        ("Marta.md", "## Contact\n\n```\n# a comment\n```", "Marta"),
        ("Marta.md", "# Contact\n\nText.\n\n# Leave", "Marta"),
        ("Marta.html", "<title>Untitled Document</title><h2>Contact</h2>", "Marta"),
        ("a.md", "---\ntitle: 'Style guide'\n---\n\nText.", "Style guide"),
        ("a.md", "# Marta Quill\n\n## Contact\n\n```\n# a comment\n```", None),
        ("a.md", "Marta Quill\n===\n\nText.", None),
    ],
)
def test_a_file_s_name_is_its_title_when_it_has_no_other(name, text, title):
    Path(name).write_text(text)
    assert read_documents(name)[0].metadata.get("title") == title
