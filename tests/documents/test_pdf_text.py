import pytest
from pdf_files import PROSE, Sheet, in_any_script

from igfd.documents.pdf import read_pdf


def test_wrapped_lines_are_one_paragraph_even_where_a_name_is_cut():
    pdf = Sheet()
    lines = [
        "The trustees met in March and went through the whole plan.",
        "After a long debate the contract went to Pellow",
        "Marine, whose offer was the lower of the two.",
    ]
    pdf.put(50, 100, *lines)
    pdf.put(50, 155, "The meeting then closed.")
    assert pdf.blocks() == [" ".join(lines), "The meeting then closed."]


@pytest.mark.parametrize(
    ("start", "end", "word"),
    [
        ("mainte-", "nance", "maintenance"),
        ("well-", "known", "well-known"),
        ("Anglo-", "French", "Anglo-French"),
        ("2020-", "2021", "2020-2021"),
        ("co-", "op", "co-op"),
        ("short-", "and long-term", "short- and long-term"),
    ],
)
def test_a_hyphen_at_a_line_s_end_stays_only_if_it_belongs_to_the_word(start, end, word):
    pdf = Sheet()
    pdf.put(50, 100, f"The co-op has approved the whole of the {start}", f"{end} plan for the pier.")
    assert pdf.blocks() == [f"The co-op has approved the whole of the {word} plan for the pier."]


@pytest.mark.parametrize("number", ["12", "- 12 -", "Page 12", "Page 12 of 40", "12/40", "xii", "A-12", "ACME000123"])
@pytest.mark.parametrize("y", [40, 810])
def test_a_sentence_that_crosses_pages_is_whole_and_has_no_page_number(number, y):
    pdf = Sheet()
    pdf.put(50, 760, "If the rent is more than ten days late, the tenant must pay a late fee of")
    pdf.put(297, y, number, align="centre")
    pdf.add_page()
    pdf.put(297, y, number.replace("12", "13"), align="centre")
    pdf.put(50, 80, "85 pounds to Mr. Vane. The landlord services the boiler.")
    assert pdf.texts() == [
        "If the rent is more than ten days late, the tenant must pay a late fee of 85 pounds to Mr. Vane.",
        "The landlord services the boiler.",
    ]


def test_a_sentence_crosses_pages_past_a_footnote():
    pdf = Sheet()
    pdf.put(50, 720, PROSE, "Each entry in that record is checked against the papers that are held by the")
    pdf.put(50, 770, "1 Since 1998.", size=8)
    pdf.add_page()
    pdf.put(50, 80, "customs house. It is then signed.")
    assert "held by the customs house.\n\n1 Since 1998." in pdf.texts()[0]


@pytest.mark.parametrize("count", [2, 6])
def test_running_headers_footers_and_stamps_are_left_out(count):
    pdf = Sheet()
    for number in range(1, count + 1):
        pdf.put(50, 40, "Tarvel Harbour Trust", style="B")
        pdf.put(50, 800, f"Annual review 2024 | {number + 6}", size=8)
        pdf.put(50, 812, "Not for circulation.", size=8)
        with pdf.rotation(45, 200, 500):
            pdf.put(200, 500, "DRAFT COPY", size=50)
        pdf.put(50, 100, f"Berth {number} is in use.")
        if number < count:
            pdf.add_page()
    assert pdf.texts() == [f"Berth {number} is in use." for number in range(1, count + 1)]


def test_a_watermark_and_a_stamp_in_the_margin_are_left_out_but_a_sideways_label_is_kept():
    pdf = Sheet()
    pdf.put(100, 140, "NOT FINAL", size=50)
    pdf.put(50, 100, *[PROSE] * 5)
    for x, text in [(25, "Downloaded on 4 May"), (300, "Tonnes landed")]:
        with pdf.rotation(90, x, 500):
            pdf.put(x, 500, text)
    assert pdf.blocks() == [" ".join([PROSE] * 5), "Tonnes landed"]


def test_vertical_japanese_is_read_down_and_from_the_right():
    columns = ["港の事務所は出入りするすべての船の記録を", "保管しています。"]
    glyphs = [(400 - 15 * x, 100 + 10 * y, text) for x, column in enumerate(columns) for y, text in enumerate(column)]
    assert read_pdf(in_any_script(*glyphs), "file.pdf")[0].page_content == "".join(columns)


def test_a_nested_list_is_indented():
    pdf = Sheet()
    for index, (x, text) in enumerate([(50, "- Ships"), (70, "- Petrel"), (50, "- Tugs")]):
        pdf.put(x, 100 + 14 * index, text)
    assert pdf.blocks() == ["- Ships", "  - Petrel", "- Tugs"]


def test_what_only_looks_like_a_running_header_is_kept():
    pdf = Sheet()
    for number in (101, 102, 103):
        pdf.put(50, 40, f"Invoice {number}")
        pdf.put(50, 70, "Status: paid.")
        if number < 103:
            pdf.add_page()
    assert pdf.texts() == [f"Invoice {number}\n\nStatus: paid." for number in (101, 102, 103)]


def test_a_figure_at_the_foot_of_a_page_is_not_its_number():
    pdf = Sheet()
    pdf.put(50, 760, "Balance")
    pdf.put(50, 785, "740")
    assert pdf.blocks() == ["Balance", "740"]


def test_a_double_spaced_page_among_others_has_whole_paragraphs():
    pdf = Sheet()
    pdf.put(50, 200, *["the harbour office keeps a record of every vessel that enters"] * 9, "the port.")
    pdf.add_page()
    lines = [
        "The trustees met in March and went through the whole of",
        "the plan for the pier, the slipway and both of the cranes, and",
        "the contract for the dredging of the channel went to Pellow",
        "Marine, whose offer was the lower.",
    ]
    for index, line in enumerate(lines):
        pdf.put(50, 200 + 24 * index, line)
    assert pdf.texts()[1] == " ".join(lines)


def test_a_transcript_s_line_numbers_are_left_out():
    pdf = Sheet()
    for number in range(1, 26):
        pdf.put(70, 80 + 26 * number, str(number), family="courier", align="right")
    pdf.put(100, 106, "The witness said that she had paid", family="courier")
    pdf.put(100, 132, "the whole sum.", family="courier")
    assert pdf.blocks() == ["The witness said that she had paid the whole sum."]


COLUMNS = [
    ["The ferry Marigold was built by the", "shipyard Tarvel in the year 2009.", "She carries forty cars and a crew."],
    ["The pilot boat Petrel was sold by", "Calder Boats after a fire, and she", "is painted in a dark shade of green."],
    ["The old tug Bramble was bought by", "the harbour trust for towing barges", "and is moored at the northern quay."],
]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("is_written_across", [False, True])
def test_columns_are_read_one_after_the_other(count, is_written_across):
    pdf = Sheet()
    pdf.put(40, 70, PROSE)
    places = [(column, line) for column in range(count) for line in range(3)]
    for column, line in sorted(places, key=lambda place: place[is_written_across]):
        pdf.put(40 + 180 * column, 100 + 13 * line, COLUMNS[column][line])
    assert pdf.blocks() == [PROSE, *(" ".join(lines) for lines in COLUMNS[:count])]


@pytest.mark.parametrize(
    ("before", "raised", "after", "text"),
    [
        ("The staff numbers 46", "2", " and will grow.", "The staff numbers 46[^2] and will grow."),
        ("The staff numbers 46", "2", ".", "The staff numbers 46[^2]."),
        ("It was sold in 1988.", "7", " It sank.", "It was sold in 1988.[^7] It sank."),
        ("The tank holds 10", "6", " litres.", "The tank holds 10^6 litres."),
        ("The rate is 10", "-3", ", at most.", "The rate is 10^-3, at most."),
        ("The hall has 80 m", "2", " of floor.", "The hall has 80 m^2 of floor."),
        ("It opens on the 4", "th", " of May.", "It opens on the 4th of May."),
    ],
)
@pytest.mark.parametrize("is_written_last", [False, True])
def test_a_superscript_does_not_become_a_digit(before, raised, after, text, is_written_last):
    pdf = Sheet()
    x = pdf.put(50, 100, before)
    pieces = [(x, 96.5, raised, 7), (x + 0.7 * pdf.get_string_width(raised), 100, after, 10)]
    for x, y, piece, size in pieces[:: -1 if is_written_last else 1]:
        pdf.put(x, y, piece, size=size)
    pdf.put(50, 780, "2 Seasonal packers are not counted.", size=8)
    assert pdf.blocks() == [text, "2 Seasonal packers are not counted."]


def test_a_subscript_stays_in_its_word():
    pdf = Sheet()
    pdf.put(pdf.put(pdf.put(50, 100, "It gives off H"), 102, "2", size=7), 100, "O as steam.")
    assert pdf.blocks() == ["It gives off H2O as steam."]


def test_lists_and_code_keep_their_lines():
    pdf = Sheet()
    pdf.put(50, 100, PROSE)
    pdf.put(50, 125, "·", "·")
    pdf.put(65, 125, "its name", "its owner")
    pdf.put(50, 165, "1. Open the book.", "2. Sign it.")
    pdf.put(60, 205, "# Count them.", "for ship in port:", "    count  += 1", family="courier")
    pdf.put(50, 260, PROSE)
    code = "```\n# Count them.\nfor ship in port:\n    count  += 1\n```"
    assert pdf.blocks() == [PROSE, "- its name", "- its owner", "1. Open the book.", "2. Sign it.", code, PROSE]


@pytest.mark.parametrize("line", ["# of berths in use is four.", "> 5 ships wait.", "``` is a fence.", "<b> is a tag."])
def test_text_that_looks_like_markdown_is_escaped(line):
    pdf = Sheet()
    pdf.put(50, 100, line)
    assert pdf.blocks() == [f"\\{line}"]


def test_headings_have_one_level_for_each_style_over_the_whole_file():
    pdf = Sheet()
    for y, text, size in [(80, "Harbour rules", 20), (160, "Berths", 14), (240, "Visitors", 10)]:
        pdf.put(50, y, text, size=size, style="B")
        pdf.put(50, y + 25, PROSE, PROSE)
    pdf.add_page()
    for y, text, size in [(120, "Residents", 10), (200, "Fees", 14)]:
        pdf.put(50, y, text, size=size, style="B")
        pdf.put(50, y + 14, PROSE, PROSE)
    headings = [block for block in pdf.blocks() if block.startswith("#")]
    assert headings == ["# Harbour rules", "## Berths", "### Visitors", "### Residents", "## Fees"]


def test_numbers_rank_headings_in_one_style():
    pdf = Sheet()
    for index, text in enumerate(["1 Berths", "1.1 Visitors", "2 Fees"]):
        pdf.put(50, 100 + 60 * index, text, style="B")
        pdf.put(50, 120 + 60 * index, PROSE)
    assert pdf.blocks()[::2] == ["# 1 Berths", "## 1.1 Visitors", "# 2 Fees"]


def test_bookmarks_name_headings_that_type_does_not_show():
    pdf = Sheet()
    for level, text in enumerate(["Berths", "Visitors"]):
        pdf.start_section(text, level)
        pdf.put(50, 100 + 60 * level, text)
        pdf.put(50, 120 + 60 * level, PROSE)
    assert pdf.blocks() == ["# Berths", PROSE, "## Visitors", PROSE]


@pytest.mark.parametrize(
    "text",
    ["Do not moor at the fuel quay overnight.", "Date: 4 May 2024", "Table 2: Berths", "(in millions)", "Warning"],
)
def test_bold_type_alone_makes_no_heading(text):
    pdf = Sheet()
    pdf.put(50, 100, text, style="B")
    pdf.put(50, 125, PROSE)
    assert pdf.blocks() == [text, PROSE]


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (
            [(50, 100, "港の事務所は出入りするすべての船の記録を保管して"), (50, 113, "います。")],
            "港の事務所は出入りするすべての船の記録を保管しています。",
        ),
        ([(300, 100, "םילקש 450 אוה ןודקיפה")], "הפיקדון הוא 450 שקלים"),
        ([(300, 100, "ةديدج Blue Star ةكرش نم ةنيفسلا")], "السفينة من شركة Blue Star جديدة"),
        ([(50, 100, "The sign says םלוע םולש in red.")], "The sign says שלום עולם in red."),
        ([(50, 100, "The \ufb01rst na¨ıve ship is \U0001d538.")], "The first naïve ship is \U0001d538."),
    ],
)
def test_other_scripts_are_in_reading_order(lines, text):
    assert read_pdf(in_any_script(*lines), "file.pdf")[0].page_content == text


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_page_that_is_turned_reads_as_an_upright_one(angle):
    pdf = Sheet()
    with pdf.rotation(angle, 297, 421):
        pdf.put(100, 400, PROSE, "It is kept for ten years.")
    assert pdf.blocks() == [f"{PROSE} It is kept for ten years."]
