import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reading import STRUCK, lines_of, text_of, write_archive

from igfd import read_documents

NAMESPACES = nsdecls("w", "m")


@pytest.fixture
def word():
    return docx.Document()


def saved(word):
    word.save("file.docx")
    return lines_of("file.docx")


def add(parent, xml):
    parent.extend(parse_xml(f"<w:x {NAMESPACES}>{xml}</w:x>"))


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, data="", result=""):
    begin, middle, end = (f'<w:fldChar w:fldCharType="{kind}"' for kind in ("begin", "separate", "end"))
    return (
        f"<w:r>{begin}><w:ffData>{data}</w:ffData></w:fldChar></w:r><w:r><w:instrText>{code}</w:instrText></w:r>"
        f"<w:r>{middle}/></w:r>{run(result)}<w:r>{end}/></w:r>"
    )


def define_list(word, *levels):
    """Lists 90 and 91 share the levels, and list 92 starts again."""
    xml = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>{more}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text, more) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = word.part.numbering_part.element
    add(numbering, f'<w:abstractNum w:abstractNumId="90">{xml}</w:abstractNum>')
    for number, more in ((90, ""), (91, ""), (92, restart)):
        add(numbering, f'<w:num w:numId="{number}"><w:abstractNumId w:val="90"/>{more}</w:num>')


def put_in_list(element, depth, number=90):
    add(element.get_or_add_pPr(), f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>')


def test_clauses_have_the_numbers_that_word_shows(word):
    levels = ("upperRoman", "Article %1", ""), ("decimalZero", "%1.%2", "<w:isLgl/>"), ("lowerLetter", "(%3)", "")
    define_list(word, *levels)
    put_in_list(word.styles["Heading 1"].element, 0)
    for heading in ("Rent", "Pets"):
        word.add_heading(heading)
        for text, depth in (("Terms:", 1), ("one", 2), ("two", 2)):
            put_in_list(word.add_paragraph(text)._p, depth)
    assert saved(word)[4:] == ["# Article II Pets", "- 2.01 Terms:", "  - (a) one", "  - (b) two"]


@pytest.mark.parametrize(
    ("style", "second"),
    [("decimal", "2."), ("ordinal", "- 2nd."), ("cardinalText", "- Two."), ("chineseCounting", "- 二.")],
)
def test_a_list_goes_on_after_a_paragraph_until_it_is_restarted(word, style, second):
    define_list(word, (style, "%1.", ""))
    for number in (90, 91, 92, 92):
        put_in_list(word.add_paragraph("Item")._p, 0, number)
        word.add_paragraph("Between.")
    assert saved(word)[2::4] == [f"{second} Item"] * 2


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (run("No ", "<w:dstrike/>") + run("dogs.", "<w:strike/><w:b/>"), f"{STRUCK.format('No dogs')}."),
        (run("Pay 9.") + run(" Or 6.", "<w:vanish/>") + run(" Now.", '<w:vanish w:val="0"/>'), "Pay 9. Now."),
        (run("Pay 9.") + run(" Or 6.", '<w:rStyle w:val="Secret"/>'), "Pay 9."),
        (f"<w:del>{run('8')}</w:del><w:ins>{run('9')}</w:ins><w:moveFrom>{run('a')}</w:moveFrom>", "9"),
        (f"<w:moveTo>{run('Moved.')}</w:moveTo>", "Moved."),
        (
            run("10") + run("-", '<w:vertAlign w:val="superscript"/>') + run("6", '<w:vertAlign w:val="superscript"/>'),
            "10^-6",
        ),
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g A</w:t><w:noBreakHyphen/><w:t>7</w:t></w:r>', "μg A-7"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:t>Tea</w:t></w:r>', "🗹Tea"),
        (f"<w:sdt><w:sdtContent>{run('☒')}</w:sdtContent></w:sdt>{run(' Tea')}", "☒ Tea"),
        (field("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>') + run("Tea"), "☒ Tea"),
        (field("FORMCHECKBOX", '<w:checkBox><w:default w:val="0"/></w:checkBox>') + run("Tea"), "☐ Tea"),
        (
            field(
                "FORMDROPDOWN",
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="S"/><w:listEntry w:val="M"/></w:ddList>',
            ),
            "M",
        ),
        (f'<w:fldSimple w:instr="DATE">{run("3 May")}</w:fldSimple>', "3 May"),
        (run("So ") + "<m:oMath><m:r><m:t>x=2</m:t></m:r></m:oMath>", "So $x=2$"),
    ],
)
def test_a_paragraph_reads_as_word_shows_it(word, xml, expected):
    word.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    add(word.add_paragraph()._p, xml)
    assert saved(word) == [expected]


def test_the_title_margins_and_comments_are_read(word):
    word.add_heading("Lease", 0)
    word.add_comment(word.add_paragraph("A deposit is due.").runs, "No longer true.", author="Ada")
    word.add_paragraph("Rent 3", word.styles.add_style("toc 1", WD_STYLE_TYPE.PARAGRAPH))
    word.sections[0].first_page_header.paragraphs[0].text = "Turned off."
    filled(word.sections[0].header.add_table(1, 2, 9000), "Contract,K-4")
    add(word.sections[0].footer.paragraphs[0]._p, run("Valid until May - Page ") + field("PAGE", result="7"))
    assert saved(word) == [
        "Page header: Contract | K-4",
        "Page footer: Valid until May",
        "# Lease",
        "A deposit is due.",
        "Comment by Ada: No longer true.",
    ]
    assert read_documents("file.docx")[0].metadata["title"] == "Lease"


def test_a_footnote_follows_its_paragraph(word):
    add(word.add_paragraph("Rent is 9.")._p, '<w:r><w:footnoteReference w:id="5"/></w:r>')
    word.add_paragraph("End.")
    word.save("plain.docx")
    with zipfile.ZipFile("plain.docx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes"
    link = f'<Relationship Id="n" Type="{kind}" Target="footnotes.xml"/></Relationships>'.encode()
    parts["word/_rels/document.xml.rels"] = parts["word/_rels/document.xml.rels"].replace(b"</Relationships>", link)
    note = f'<w:footnote w:id="5"><w:p>{run("Before tax.")}</w:p></w:footnote>'
    write_archive("file.docx", parts | {"word/footnotes.xml": f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>"})
    assert lines_of("file.docx") == ["Rent is 9.[^1]", "Note 1: Before tax.", "End."]


def filled(table, texts):
    for cell, text in zip(table._cells, texts.split(","), strict=True):
        cell.text = text
    return table


def test_merged_nested_and_deleted_cells_keep_the_rows_whole(word):
    table = filled(word.add_table(5, 3), "Hall,Fee,,,Day,Night,Onyx,,,Opal,1,2,Jade,7,")
    for first, last in (((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 1), (2, 2))):
        table.cell(*first).merge(table.cell(*last))
    table.cell(2, 1).text = "free"
    add(table.rows[3]._tr.get_or_add_trPr(), "<w:del/>")
    filled(table.cell(4, 2).add_table(2, 2), "Early,Late,8,9")
    assert saved(word) == [
        "| Hall | Fee Day | Fee Night |",
        "| Onyx | free | free |",
        "| Jade | 7 | Early: 8, Late: 9 |",
    ]


def test_a_form_s_first_row_is_no_header(word):
    filled(word.add_table(3, 2), "Tenant,Ada Berg,Rent,900 euros,Agent,Bo Lund")
    assert saved(word)[:2] == ["|  |  |", "| Tenant | Ada Berg |"]


def test_an_opendocument_text_reads_as_it_is_shown():
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text", "style"))
    looks = {
        "up": 'style:text-position="super 58%"',
        "no": 'text:display="none"',
        "old": 'style:text-line-through-style="solid"',
    }
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    up, no, old = (f'<text:span text:style-name="{name}">6</text:span>' for name in looks)
    comment = "<office:annotation><text:p>Check.</text:p></office:annotation>"
    body = f'<text:h text:outline-level="1">Dose</text:h><text:p>Take 10{up}{no}{comment}, not {old}.</text:p>'
    content = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    content += f"<office:body><office:text>{body}</office:text></office:body>"
    footer = "<style:footer><text:p>Draft <text:page-number>2</text:page-number></text:p></style:footer>"
    write_archive(
        "dose.odt",
        {
            "content.xml": f"<office:document-content {names}>{content}</office:document-content>",
            "styles.xml": f"<office:document-styles {names}>{footer}</office:document-styles>",
        },
    )
    expected = ["Page footer: Draft", "# Dose", f"Take 10^6, not {STRUCK.format(6)}.", "Comment: Check."]
    assert lines_of("dose.odt") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\'80 5 for Jos\u233?", "€ 5 for José"),
        (r"10{\super 6} and 2\super 3\nosupersub  more", "10^6 and 2^3 more"),
        (r"Pay {\v 6\u233?\'80}{\deleted 7}{\strike 8} 9", f"Pay {STRUCK.format(8)} 9"),
        (r"5 {\f1 m}g", "5 μg"),
        (
            r"{\footer \pard Draft\par}Rent{\*\annotation Check.}",
            "Page footer: Draft\n\nRent[^1]\n\nNote 1: Comment: Check.",
        ),
        (
            r"\trowd\cellx1\cellx2\intbl A\cell B\cell\row\trowd\cellx1\cellx2\intbl x\cell 2\cell\row",
            "| A | B |\n| --- | --- |\n| x | 2 |",
        ),
    ],
)
def test_rich_text_reads_as_it_is_shown(body, expected):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}}"
    assert text_of("note.rtf", rf"{{\rtf1\ansi\ansicpg1252{fonts}{body}}}") == expected
