import pytest
from reading import STRUCK, lines_of, text_of, write_archive

from igfd import read_documents


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "layout", ["{}", "<table><tr><td>{}</td></tr></table>", "<table><tr><td><td>{}<tr><td></table>"]
)
def test_a_page_reads_as_a_browser_shows_it(encoding, layout):
    body = (
        "<h1>Pumps</h1><script>var a = 1;</script><p hidden>No.<p>The <a href='/k40'>K40_x</a>\ncosts £5 * <b>2</b>."
        "<!-- No. --><table><tr><td>Model<td>Years<tr><td>K40<td>2</table>"
    )
    page = f"<html><head><title>Shop</title><style>p {{}}</style><body>{layout.format(body)}"
    expected = "# Pumps\n\nThe K40_x costs £5 * 2.\n\n| Model | Years |\n| --- | --- |\n| K40 | 2 |"
    assert text_of("pumps.html", page, encoding) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>10<sup>6</sup> drops.<sup>2</sup> It is 3<sup>rd</sup>.", ["10^6 drops.[^2] It is 3rd."]),
        ("<!doctype html><title>Mill</title><main><p>Ada signed.</main><p>End.", ["# Mill", "Ada signed.", "End."]),
        ("<blockquote>Rent is 950</blockquote><aside>12 came</aside>", ["Rent is 950", "12 came"]),
        ("<title/><p>One<br>two<br><br>Three", ["One  ", "two", "Three"]),
        ("<p># 1 seller<p>&lt;script&gt; runs<p>[1]: Ada", ["\\# 1 seller", "\\<script> runs", "\\[1]: Ada"]),
        ("<pre>\n  a\n    ```b</pre><p><code>x<code>y</code></code>", ["````", "a", "  ```b", "````", "`xy`"]),
        ("<input type=checkbox checked>Tea <input type=radio>Milk <input type=hidden value=9>", ["☒ Tea ☐ Milk"]),
        ("Size: <select><option>S<option selected>M</select>", ["Size: M"]),
        ("<ol start=9><li>a<li>b<ol type=i><li value=4>c</ol></ol><ul><li>d", ["9. a", "10. b", "    - iv. c", "- d"]),
        (
            "<dl><dt>A<dt>B<dd><p>One.<p>Two.<div><dt>C<dd>Three.</div></dl>",
            ["A, B", ": One.", "  Two.", "C", ": Three."],
        ),
        (
            "<p><b>Rent</b><p>It is due.<p><b>Total: 90</b><p style='font-weight:700'>Pets<p>None.",
            ["## Rent", "It is due.", "Total: 90", "## Pets", "None."],
        ),
    ],
)
def test_markup_changes_no_fact(page, expected):
    assert lines_of("page.html", page) == expected


@pytest.mark.parametrize(
    "old",
    [
        "<del>$64</del>",
        "<s>$<b>64</b></s>",
        "<span style='TEXT-DECORATION: red line-through'>$64</span>",
        "<style>.price .was, #x { text-decoration-line: line-through }</style><span class=was>$64</span>",
    ],
)
def test_struck_text_is_called_so(old):
    assert text_of("page.html", f"<p class=price>Price: {old} $49") == f"Price: {STRUCK.format('$64')} $49"


def test_each_struck_sentence_and_cell_is_marked():
    page = "<s><p>No dogs. No cats.</s><table><tr><th>A<th>B<tr style='text-decoration:line-through'><td>x<td>y</table>"
    dogs, cats, x, y = map(STRUCK.format, ["No dogs", "No cats", "x", "y"])
    assert lines_of("page.html", page) == [f"{dogs}. {cats}.", "| A | B |", f"| {x} | {y} |"]


@pytest.mark.parametrize(
    "extra",
    [
        "<p style='DISPLAY : none'>No.</p>",
        "<p style='visibility:hidden'>No.</p>",
        "<style>.draft { display: none !important }</style><p class=draft>No.</p>",
        "<style>p.on { display: block } p { display: none } .on::after { display: none }</style><p>No.</p>",
        "<style>@media print { .on { display: none } } body { display: none } a:-x-odd( { }</style>",
        "<nav>Shop <a href=/>Start</a></nav>",
        "<div class=navheader><table><tr><td><a href=a>Prev</a><th>Part II</table></div>",
        "<ul id=main-menu><li><a href=a>Shop</a><li><a href=b>Jobs</a></ul>",
        "<p><a href=a>Prev</a> | <a href=b>Up</a> | <a href=c>Home</a> | <a href=d>Next »</a></p>",
    ],
)
def test_hidden_text_and_navigation_are_left_out(extra):
    page = f"{extra}<div class=menu><p class=on>Soup is 5, as on the <a href=n>next</a> day.</div>"
    assert text_of("page.html", page) == "Soup is 5, as on the next day."


STACKED = "<tr><{0} rowspan=2>Boat<{0} colspan=2>Cod<tr><{0}>2025<{0}>2024<tr><td>Tern<td>1<td>2"
STATEMENT = (
    "<tr><td><td><td colspan=6>Year ended<tr><td>(in millions)<td><td colspan=3>2025<td colspan=3>2024"
    "<tr><td>Income<td><td>$<td>(1,200<td>)<td>$<td>900<td><tr><td>Tax<td><td colspan=2>40<td><td><td><td>"
)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        *((STACKED.format(tag), ["| Boat | Cod 2025 | Cod 2024 |", "| Tern | 1 | 2 |"]) for tag in ("th", "td")),
        (
            "<tr><th>A<th>B<th>C<tr><td rowspan=3>a<td>1<td rowspan=2>c<tr><td>2<tr><td colspan=2>x|y",
            ["| A | B | C |", "| a | 1 | c |", "| a | 2 | c |", "| a | x\\|y | x\\|y |"],
        ),
        (
            "<caption>Fares</caption><tr><th colspan=2>2024<tr><th>To<th>Fare<tr><th colspan=2>North<tr><td>Orrin<td>",
            ["Fares — 2024", "| To | Fare |", "| North |  |", "| Orrin |  |"],
        ),
        (
            STATEMENT,
            [
                "| (in millions) | Year ended 2025 | Year ended 2024 |",
                "| Income | $(1,200) | $900 |",
                "| Tax | 40 |  |",
            ],
        ),
        ("<tr><th>Tenant<td>Ada<tr><th>Agent<td>Bo", ["|  |  |", "| Tenant | Ada |", "| Agent | Bo |"]),
        (
            "<tr><td>Hall<td>Fee<tr><td>Onyx<td><table><tr><td>Day<td>Night<tr><td>75<td>110</table>",
            ["| Hall | Fee |", "| Onyx | Day: 75, Night: 110 |"],
        ),
        ("<tr><th>Plan<th>Chat<tr><td>Pro<td><img alt=Yes>", ["| Plan | Chat |", "| Pro | Yes |"]),
        ("<tr><td>(a)<td>Rent is due.", ["(a) Rent is due."]),
    ],
)
def test_each_value_of_a_table_is_under_its_whole_header(rows, expected):
    assert lines_of("page.html", f"<table>{rows}</table>") == expected


@pytest.mark.parametrize(("encoding", "text"), [("windows-1251", "Договор подписан."), ("iso-8859-2", "Łukasz żyje.")])
def test_a_page_is_read_in_the_encoding_that_it_declares(encoding, text):
    assert text_of("page.html", f'<meta charset="{encoding}"><p>{text}', encoding) == text


def test_a_long_list_keeps_its_numbers():
    assert lines_of("page.html", "<ol>" + "<li>x" * 8000)[-1] == "8000. x"


def test_spans_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr("igfd.documents.cells.MAX_CELLS", 5000)
    with pytest.raises(ValueError, match=r"page\.html cannot be read.*more than 5,000 cells"):
        text_of("page.html", "<table><tr><td colspan=1000 rowspan=9>x" + "<tr>" * 8)


def test_a_book_is_read_in_the_order_of_its_spine():
    items = "".join(f'<item id="{n}" href="part%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in "ab")
    spine = '<spine><itemref idref="b"/><itemref idref="a"/></spine>'
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="book/book.opf"/></container>',
        "book/book.opf": f"<package><metadata><title>Tides</title></metadata>{items}{spine}</package>",
        "book/part a.xhtml": "<h1>Ebb</h1><p>It falls.</p>",
        "book/part b.xhtml": "<h1><a id='x'/>Flood</h1><p>It rises.</p>",
    }
    write_archive("book.epub", parts)
    assert lines_of("book.epub") == ["# Flood", "It rises.", "# Ebb", "It falls."]
    assert read_documents("book.epub")[0].metadata["title"] == "Tides"
    write_archive(
        "locked.epub", parts | {"META-INF/encryption.xml": '<e><CipherReference URI="book/part a.xhtml"/></e>'}
    )
    with pytest.raises(ValueError, match="locked by DRM"):
        read_documents("locked.epub")
