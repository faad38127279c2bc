import pytest
from pdf_files import PROSE, Sheet, cells_of, in_any_script

from igfd.documents.pdf import read_pdf

LEDGER = [
    ["Customer", "Paid", "Overdue"],
    ["Aldous Bakery", "310", "95"],
    ["Brayford Mill", "", "740"],
    ["Corran Dairy", "520", ""],
]
BORDERS = ["ALL", "NONE", "HORIZONTAL_LINES", "INTERNAL", "MINIMAL", "NO_HORIZONTAL_LINES", "SINGLE_TOP_LINE"]


def with_table(rows, **options):
    pdf = Sheet()
    with pdf.table(rows, **{"text_align": "LEFT", **options}):
        pass
    return pdf


@pytest.mark.parametrize("borders", BORDERS)
@pytest.mark.parametrize("align", ["LEFT", "CENTER", "RIGHT"])
def test_an_empty_cell_keeps_its_place(borders, align):
    (table,) = with_table(
        LEDGER, borders_layout=borders, text_align=align, first_row_as_headings=borders != "ALL"
    ).blocks()
    assert cells_of(table) == LEDGER


@pytest.mark.parametrize("borders", ["ALL", "NONE"])
@pytest.mark.parametrize("repeats", [0, 1])
@pytest.mark.parametrize("cell", ["{}", "Driver {}"])
def test_a_table_has_its_header_on_every_page(borders, repeats, cell):
    header, rows = ["Depot", "Vans", "Drivers"], [[f"Depot {n}", cell.format(n), cell.format(2 * n)] for n in range(90)]
    tables = [
        cells_of(page) for page in with_table([header, *rows], borders_layout=borders, repeat_headings=repeats).texts()
    ]
    assert [table[0] for table in tables] == [header] * 3
    assert [row for table in tables for row in table[1:]] == rows


def test_a_new_table_on_the_next_page_keeps_its_own_header():
    pdf = with_table(LEDGER)
    pdf.add_page()
    other = [["Supplier", "Ordered", "Received"], ["Fenn", "4", "3"], ["Gale", "8", "8"]]
    with pdf.table(other, text_align="LEFT"):
        pass
    assert list(map(cells_of, pdf.texts())) == [LEDGER, other]


@pytest.mark.parametrize("borders", ["ALL", "HORIZONTAL_LINES", "NONE"])
@pytest.mark.parametrize("align", ["LEFT", "JUSTIFY"])
@pytest.mark.parametrize("level", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_cell_s_wrapped_lines_stay_in_it(borders, align, level):
    rows = [
        ["Rule", "Meaning", "Fine"],
        ["Speed", PROSE, "40"],
        ["Waste from galleys, engine rooms and holds of visiting ships", PROSE, "90"],
    ]
    (table,) = with_table(
        rows, borders_layout=borders, text_align=align, v_align=level, line_height=13, padding=6
    ).blocks()
    assert cells_of(table) == rows


def test_a_merged_cell_fills_every_row_and_column_that_it_covers():
    pdf = Sheet()
    with pdf.table(num_heading_rows=2) as table:
        table.row([{"text": "Boat", "rowspan": 2}, {"text": "Hake", "colspan": 2}])
        table.row(["2023", "2024"])
        table.row([{"text": "Heron", "rowspan": 2}, "498", "541"])
        table.row([{"text": "laid up", "colspan": 2}])
    assert cells_of(*pdf.blocks()) == [
        ["Boat", "Hake 2023", "Hake 2024"],
        ["Heron", "498", "541"],
        ["Heron", "laid up", "laid up"],
    ]


@pytest.mark.parametrize("has_rules", [False, True])
def test_a_statement_s_figures_keep_their_row_period_and_unit(has_rules):
    pdf = Sheet()
    pdf.put(297, 60, "STATEMENTS OF INCOME", style="B", align="centre")
    pdf.put(297, 73, "(in millions)", style="B", align="centre")
    for centre, period in [(325, "Three Months Ended"), (485, "Six Months Ended")]:
        pdf.put(centre, 100, period, align="centre")
        if has_rules:
            pdf.line(centre - 72, 103, centre + 58, 103)
    pdf.row(115, "", *["June 30,"] * 4)
    pdf.row(127, "", "2023", "2022", "2023", "2022")
    pdf.row(142, "Net sales", "1,204", "1,100", "2,390", "2,150")
    pdf.row(142, "", *"$$$$", first=255)
    pdf.row(155, "Loss on the sale of vessels, net")
    pdf.row(168, "  of tax", "(15)", "", "(15)", "(4)")
    pdf.row(181, "Margin", "8.1 %", "7.9 %", "8.0 %", "7.7 %")
    pdf.put(50, 205, PROSE)
    title, unit, table, prose = pdf.blocks()
    assert (title, unit, prose) == ("# STATEMENTS OF INCOME", "(in millions)", PROSE)
    assert cells_of(table) == [
        ["", *(f"{months} Months Ended June 30, {year}" for months in ("Three", "Six") for year in (2023, 2022))],
        ["Net sales", "$1,204", "$1,100", "$2,390", "$2,150"],
        ["Loss on the sale of vessels, net of tax", "(15)", "", "(15)", "(4)"],
        ["Margin", "8.1%", "7.9%", "8.0%", "7.7%"],
    ]


def test_a_label_that_occurs_twice_names_its_section():
    pdf = Sheet()
    rows = [("", "2023", "2022"), ("Per share:",), ("Basic", "1.20", "1.10"), ("Shares:",), ("Basic", "443", "441")]
    for index, row in enumerate(rows):
        pdf.row(100 + 13 * index, *row)
    assert cells_of(*pdf.blocks())[2::2] == [["Per share: Basic", "1.20", "1.10"], ["Shares: Basic", "443", "441"]]


def test_one_table_right_below_another_has_its_own_header():
    pdf = Sheet()
    first = [["", "2023", "2022"], ["Cod", "12", "14"], ["Hake", "7", "9"]]
    second = [["", "2021", "2020"], ["Cod", "11", "10"], ["Hake", "5", "6"]]
    for index, row in enumerate(first + second):
        pdf.row(100 + 14 * index, *row)
    assert list(map(cells_of, pdf.blocks())) == [first, second]


def test_a_wider_table_after_a_short_sentence_has_its_own_header():
    pdf = Sheet()
    first, second = [["Year", "Amount"], ["Next", "25"], ["Later", "30"]], [["", "2023", "2022"], ["Tax", "63", "88"]]
    for index, row in enumerate(first):
        pdf.row(100 + 14 * index, *row, first=500)
    pdf.put(50, 150, "Taxes were:")
    for index, row in enumerate(second):
        pdf.row(170 + 14 * index, *row, first=400)
    assert list(map(cells_of, pdf.blocks()[::2])) == [first, second]


def test_a_table_with_no_header_does_not_lose_its_first_row_to_one():
    pdf = Sheet()
    pdf.row(100, "Rent", "950")
    pdf.row(114, "Deposit", "1,450")
    assert cells_of(*pdf.blocks()) == [["", ""], ["Rent", "950"], ["Deposit", "1,450"]]


@pytest.mark.parametrize("borders", ["ALL", "NONE"])
def test_names_beside_their_values_have_no_header(borders):
    rows = [["Tenant", "Ada Quill"], ["Landlord", "Bo Fenn"], ["Rent", "950"]]
    assert cells_of(*with_table(rows, borders_layout=borders, first_row_as_headings=False).blocks()) == [
        ["", ""],
        *rows,
    ]


@pytest.mark.parametrize("borders", ["ALL", "NONE"])
@pytest.mark.parametrize(
    "rows",
    [
        [["Zone", "1", "2", "3"], ["Adult", "4.00", "5.00", "6.00"], ["Child", "2.00", "2.50", "3.00"]],
        [["Boat", "Crew", "Cars"], ["Petrel", "not known", "none"], ["Heron", "9", "40"], ["Tern", "4", "12"]],
        [["Ferry", "Leaves", "Date"], ["Petrel", "08:15", "2024-05-01"], ["", "09:00", "2024-05-03"]],
    ],
)
def test_a_header_may_be_figures_and_a_row_may_have_none(borders, rows):
    assert cells_of(*with_table(rows, borders_layout=borders, line_height=13).blocks()) == rows


def test_numbered_clauses_and_justified_prose_are_not_tables():
    pdf = Sheet()
    for index in range(3):
        pdf.put(50, 100 + 20 * index, f"3.{index + 1}")
        pdf.put(90, 100 + 20 * index, PROSE)
    pdf.set_xy(50, 200)
    pdf.multi_cell(130, 13, PROSE * 3, align="J")
    assert pdf.blocks() == [f"3.1 {PROSE}", f"3.2 {PROSE}", f"3.3 {PROSE}", PROSE * 3]


def test_a_right_to_left_table_starts_with_its_right_column():
    rows = [["שם", "מחיר"], ["תפוח", "12"], ["אגס", "15"]]
    lines = [
        (400 - 100 * x, 100 + 14 * y, cell if cell.isdecimal() else cell[::-1])
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    ]
    assert cells_of(read_pdf(in_any_script(*lines), "file.pdf")[0].page_content) == rows
