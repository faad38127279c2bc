"""Picks the reader for a file by its extension."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath

from langchain_core.documents import Document

from igfd.documents.errors import ContentError
from igfd.documents.notices import notify
from igfd.documents.titles import add_titles


@dataclass(frozen=True)
class Format:
    name: str
    reader: str  # as "module.function", so that its library is imported only when it is needed
    extensions: str
    # A folder also holds code, keys and configuration, which should not reach a hosted reader unasked.
    is_document: bool = True


FORMATS = [
    Format("a PDF", "pdf.read_pdf", ".pdf"),
    Format("a Word file", "word.read_docx", ".docx .docm"),
    Format("an Excel workbook", "sheets.read_xlsx", ".xlsx .xlsm"),
    Format("a PowerPoint file", "slides.read_pptx", ".pptx .pptm .ppsx"),
    Format("an OpenDocument text", "open_document.read_odt", ".odt"),
    Format("RTF", "rich_text.read_rtf", ".rtf"),
    Format("an EPUB book", "epub.read_epub", ".epub"),
    Format("a web page", "html.read_html", ".html .htm .xhtml"),
    Format("an email", "mail.read_eml", ".eml"),
    Format("a table", "delimited.read_csv", ".csv .tsv"),
    Format("JSON", "json_data.read_json", ".json .jsonl .ndjson", is_document=False),
    Format("text", "text.read_plain", ".txt .text .md .markdown .rst"),
]
BY_EXTENSION = {extension: each for each in FORMATS for extension in each.extensions.split()}
OTHER = Format("text", "text.read_plain", "", is_document=False)
SAVE_AS = {
    **dict.fromkeys((".doc", ".pages"), "DOCX or PDF"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "XLSX or CSV"),
    **dict.fromkeys((".ppt", ".odp"), "PPTX or PDF"),
    ".msg": "EML",
}


def format_of(source: str, must_be_document: bool = False) -> Format:
    extension = PurePath(source).suffix.lower()
    if extension in SAVE_AS:
        raise ValueError(f"{source} is in a format that igfd does not read. Save it as {SAVE_AS[extension]}.")
    found = BY_EXTENSION.get(extension, OTHER)
    if must_be_document and not found.is_document:
        raise ValueError(f"{source} is not in a document format. Such a file is read only if you name it.")
    return found


def read_bytes(data: bytes, source: str, kind: Format) -> list[Document]:
    module, function = kind.reader.split(".")
    try:
        documents: list[Document] = getattr(import_module(f"igfd.documents.{module}"), function)(data, source)
    except ContentError as error:
        raise ValueError(f"{source} cannot be read as {kind.name}. {error}") from None
    except RecursionError:
        raise ValueError(f"{source} nests its parts too deeply to be read. Save it as text.") from None
    if not any(document.page_content.strip() for document in documents):
        notify(f"{source} has no text.")
    add_titles(documents, source)
    return documents or [Document("", metadata={"source": source})]
