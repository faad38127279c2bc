import shutil

import pytest
from langchain_core.documents import Document
from parts import WordScorer, saying
from playwright.sync_api import sync_playwright

from igfd import create_evidence_graph, create_graph, explain

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
MARKUP = '</div><script>document.title = "run"</script><img src="x.png"> &amp; {{ 7 * 7 }} "quoted"'
TEXT = f"Soup is hot.\n\n  Tea is cold. Ola built the mill.\nThe mill is red. {MARKUP}"
INPUTS = {"question": "Who built the mill? <b>", "documents": [Document(TEXT, metadata={"source": MARKUP}), "Rain."]}


@pytest.fixture
def tab():
    if not BROWSER:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=BROWSER, args=flags).new_page()


@pytest.fixture
def page():
    return explain(create_graph(saying("It was <i>Ola</i>.\nAnswer: Ola <u>"), WordScorer(), evidence_count=1), INPUTS)


def test_the_page_shows_it_all_as_text_and_loads_nothing(tab, page, tmp_path):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    page.save(tmp_path / "page.html")
    tab.goto((tmp_path / "page.html").as_uri())

    assert tab.title() == INPUTS["question"]
    assert tab.inner_text("#answer") == "Ola <u>"
    assert tab.inner_text(".vote").strip() == "3 for Ola <u>"
    assert tab.locator("#chains li").all_text_contents() == ["It was <i>Ola</i>.\nAnswer: Ola <u>"] * 3
    assert tab.locator(".document").all_text_contents() == [TEXT, "Rain."]
    assert tab.locator("script, img, b, i, u").count() == 0
    assert len(requests) == 1

    tab.click("#evidence a")
    assert tab.inner_text("mark:target") == "Ola built the mill."
    colours = [
        tab.locator(".document [title]", has_text=text).evaluate("element => getComputedStyle(element).backgroundColor")
        for text in ("Ola built", "is red", "Soup")
    ]
    best, related, unrelated = (float(colour.rpartition(",")[2].strip(" )")) for colour in colours)
    assert best > related > unrelated == 0


def test_a_notebook_shows_it_in_a_frame(tab, page):
    tab.set_content(page._repr_html_())
    assert tab.frame_locator("iframe").locator(".document").first.text_content() == TEXT


def test_a_page_comes_with_the_plain_result():
    graph = create_evidence_graph(scorer=WordScorer())
    assert explain(graph, INPUTS).result == graph.invoke(INPUTS)
    assert "Who?" in explain(graph, {"question": "Who?", "documents": []}).html
