import datetime
import json
from pathlib import Path

import openpyxl
import pptx
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reading import STRUCK, lines_of, text_of

from igfd import read_documents
from igfd.adapters.display import place_of

PARTS = ["| part | price | left |", "| P1 | 1,5 |  |", "| P2 | 2,5 | 7 |"]


def place(path, words):
    documents = read_documents(path)
    [(number, document)] = [(n, each) for n, each in enumerate(documents) if words in each.page_content]
    item = {"document": number, "start": document.page_content.index(words), "metadata": document.metadata}
    return place_of(item, documents)


@pytest.mark.parametrize(
    ("content", "above"),
    [
        ('part,price,left\nP1,"1,5",\nP2,"2,5",7\n', []),
        ("\ufeffpart;price;left;\r\nP1;1,5;;\r\nP2;2,5;7;\r\n", []),
        ("part\tprice\tleft\n\nP1\t1,5\npart\tprice\tleft\n\t\t\nP2\t2,5\t7", []),
        ("sep=|\npart | price | left\nP1 | 1,5 |\nP2 | 2,5 | 7", []),
        ("Stock, by part\n\nDate:;May;\npart;price;left\nP1;1,5;\nP2;2,5;7", ["Stock, by part — Date: May"]),
    ],
)
def test_a_csv_file_is_one_table_however_it_was_saved(content, above):
    assert lines_of("parts.csv", content) == above + PARTS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            ",Cod,,Hake,\nBoat,2025,2024,2025,2024\nTern,1,2,3,4",
            ["| Boat | Cod 2025 | Cod 2024 | Hake 2025 | Hake 2024 |"],
        ),
        ("P1,100,2.5\nP2,200,3.5", ["|  |  |  |", "| P1 | 100 | 2.5 |"]),
        ("a,b\nx,1\n\nStaff\nname,age\nAda,40", ["| a | b |", "| x | 1 |", "Staff", "| name | age |"]),
        (
            "name,role\nAda,chair\n\nBo,clerk\nCy,guest",
            ["| name | role |", "| Ada | chair |", "| Bo | clerk |", "| Cy | guest |"],
        ),
        ("Part,,Size,Size\nid,name,w,h\nP1,Pan,1,2", ["| Part id | Part name | Size w | Size h |"]),
        ("part,price\n,EUR\nP1,4", ["| part | price EUR |"]),
        ("name,100m,200m\nAda,12.1,25.0", ["| name | 100m | 200m |"]),
        ("part,note\nP1,sold out\nP2,5 left", ["| part | note |"]),
        ("a,b\nx,1\n\ny,n/a\nz,3", ["| a | b |", "| x | 1 |", "| y | n/a |", "| z | 3 |"]),
        ("guest\nAda\nBo", ["| guest |", "| Ada |", "| Bo |"]),
    ],
)
def test_each_table_of_a_grid_gets_its_own_header(content, expected):
    assert lines_of("grid.csv", content)[: len(expected)] == expected


def test_a_row_names_its_line_in_the_file():
    Path("parts.csv").write_text('Stock\n\npart,note\nP1,"two\nlines"\n\nP2,x\nP3,y\n')
    assert [place("parts.csv", part) for part in ("P1", "P2", "P3")] == ["parts.csv:4", "parts.csv:7", "parts.csv:8"]


def test_json_records_are_a_table_and_other_objects_are_under_their_path():
    staff = [{"name": "Ada", "desk": {"floor": 2}}, {"name": "Bø", "keys": ["a", "b"]}]
    sites = [{"title": "Mill", "open": True, "staff": staff}]
    assert lines_of("firm.json", json.dumps({"rate": "RATE", "sites": sites}, indent=1).replace('"RATE"', "1.50")) == [
        "- rate: 1.50",
        "## sites > Mill",
        "- title: Mill",
        "- open: true",
        "## sites > Mill > staff",
        "| name | desk floor | keys |",
        "| Ada | 2 |  |",
        "| Bø |  | a, b |",
    ]
    assert [place("firm.json", words) for words in ("rate", "open", "Bø")] == [
        "firm.json:2",
        "firm.json:6",
        "firm.json:15",
    ]


def test_json_lines_are_records_and_broken_json_names_its_line():
    assert lines_of("log.jsonl", '{"a": 1}\n{"a": null}\n') == ["| a |", "| 1 |", "| null |"]
    with pytest.warns(UserWarning, match=r"torn\.json is read as plain text.*line 2"):
        assert text_of("torn.json", '{"a":\n}') == '{"a":\n}'


def test_a_workbook_s_cells_read_as_excel_shows_them():
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Loans")
    for row in (["In euros"], [], ["Bank", "Terms"], [None, "Rate", "Due"], ["Ness", 0.125, datetime.date(2027, 5, 3)]):
        sheet.append(row)
    sheet.append(["Holm", 0.2])
    sheet.merge_cells("A3:A4")
    sheet.merge_cells("B3:C3")
    sheet["B5"].number_format = sheet["B6"].number_format = "0.0%"
    sheet["B6"].font = Font(strike=True)
    sheet["A6"].comment = Comment("Repaid.", "Ada")
    book.save("loans.xlsx")
    assert lines_of("loans.xlsx") == [
        "## Loans",
        "In euros",
        "| Bank | Terms Rate | Terms Due |",
        "| Ness | 12.5% | 2027-05-03 |",
        f"| Holm (comment: Repaid.) | {STRUCK.format('20.0%')} |  |",
    ]
    assert place("loans.xlsx", "Ness") == "loans.xlsx, sheet Loans"


def test_what_a_workbook_does_not_show_is_named():
    book = openpyxl.Workbook()
    for row in (["Part", "Left"], ["Hidden", 1], ["Folded", 2], ["Sum", "=B2+B3"]):
        book.active.append(row)
    book.active.row_dimensions[2].hidden = True
    book.active.row_dimensions.group(3, 3, hidden=True)
    book.create_sheet("Costs").sheet_state = "hidden"
    book["Costs"]["A1"] = "Secret"
    book.save("stock.xlsx")
    with pytest.warns(UserWarning, match="stock.xlsx") as warnings:
        assert lines_of("stock.xlsx") == ["| Part | Left |", "| Folded | 2 |", "| Sum |  |"]
    for warning, words in zip(warnings, ("no saved result", "hidden rows", "hidden sheet"), strict=True):
        assert words in str(warning.message)


def test_each_slide_is_a_document_with_its_title_first():
    deck = pptx.Presentation()
    cover, _, hidden, last = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (0, 6, 5, 5))
    cover.shapes.title.text, hidden.shapes.title.text, last.shapes.title.text = "Review", "Secret", "Sales"
    hidden.element.set("show", "0")
    box = last.shapes.add_textbox(0, 0, 9, 9)
    box.text_frame.text = "In 10"
    raised = box.text_frame.paragraphs[0].add_run()
    raised.text = "6"
    raised.font._element.set("baseline", "30000")
    box.element.addnext(last.shapes.title.element)
    chart = CategoryChartData()
    chart.categories = ["North", "South"]
    chart.add_series("Tonnes", (4, 5))
    last.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, chart)
    last.notes_slide.notes_text_frame.text = "Pause."
    deck.save("deck.pptx")
    with pytest.warns(UserWarning, match="hidden slides, which are left out: 3"):
        documents, where = read_documents("deck.pptx"), place("deck.pptx", "North")
    assert [(each.metadata["slide"], each.metadata["title"]) for each in documents] == [(1, "Review"), (4, "Review")]
    table = "|  | Tonnes |\n| --- | --- |\n| North | 4 |\n| South | 5 |"
    assert documents[1].page_content == f"## Sales\n\nIn 10^6\n\n{table}\n\nSpeaker's notes: Pause."
    assert where == "deck.pptx, slide 4"
