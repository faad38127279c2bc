"""Reads a PowerPoint file as a document for each slide."""

from langchain_core.documents import Document
from lxml import etree

from igfd.documents.archives import Archive, Node, attribute, built
from igfd.documents.elements import Element, Heading, Paragraph, labelled
from igfd.documents.inline import RAISED, SIGNAL, marked
from igfd.documents.markdown import document_of
from igfd.documents.notices import notify
from igfd.documents.office import Converted
from igfd.documents.symbols import shown_in

DRAWING = etree.Element("{http://schemas.openxmlformats.org/drawingml/2006/main}p")


def read_pptx(data: bytes, source: str) -> list[Document]:
    archive = Archive(data)
    main = archive.main_part()
    parts = archive.related(main, "slide")
    listed = (parts.get(attribute(entry, "id")) for entry in archive.xml(main).iterfind("{*}sldIdLst/{*}sldId"))
    slides = {number: archive.xml(name) for number, name in enumerate(listed, start=1) if name}
    for number, slide in slides.items():
        _prepare(slide, number)
    contents = _by_slide(Converted(archive.packed(), "pptx"))
    if hidden := [number for number, slide in slides.items() if slide.get("show") in ("0", "false")]:
        notify(f"{source} has hidden slides, which are left out: {', '.join(map(str, hidden))}.")
    has_cover = 1 in slides and 1 not in hidden and slides[1].find(".//{*}ph[@type='ctrTitle']") is not None
    title = next((each.text for each in contents.get(1, []) if has_cover and isinstance(each, Heading)), "")
    return [
        document_of(elements, source, slide=number, title=title)
        for number, elements in contents.items()
        if elements and number not in hidden
    ]


def _prepare(slide: Node, number: int) -> None:
    """anydoc runs the slides together, so each begins with a signal. Its title comes next, wherever it was drawn."""
    for run in slide.iter("{*}r"):
        if (text := run.find("{*}t")) is not None:
            text.text = shown_in(attribute(run.find("{*}rPr/{*}latin"), "typeface"), text.text or "")
            if attribute(run.find("{*}rPr"), "baseline")[:1] not in ("", "-", "0"):
                text.text = marked(text.text, RAISED)
    for shapes in slide.iterfind("{*}cSld/{*}spTree"):
        titles = [shape for shape in shapes if attribute(shape.find("*/*/{*}ph"), "type") in ("title", "ctrTitle")]
        signal = built(shapes, "sp/txBody")
        signal[0].append(built(DRAWING, "p/r/t", f"{SIGNAL}{number}"))
        shapes[:] = [signal, *titles, *(shape for shape in shapes if shape not in titles)]


def _by_slide(converted: Converted) -> dict[int, list[Element]]:
    slides: dict[int, list[Element]] = {}
    current: list[Element] = []
    for block in converted.blocks:
        match converted.elements([block]):
            case [Paragraph(text)] if text.startswith(SIGNAL):
                current = slides[int(text[1:])] = []
            case elements:
                current += labelled("Speaker's notes:", elements) if block.kind == "block_quote" else elements
    return slides
