"""Reads a Word file as Markdown."""

import io
import re
import warnings
import zipfile

# Each heading moves down a level, to stand under the document's title.
WORD_STYLES = "\n".join(
    ["p.Title => h1:fresh", *(f"p[style-name='Heading {n}'] => h{n + 1}:fresh" for n in range(1, 6))]
)
FIELD_TAG = re.compile(rb"</?w:fldSimple\b[^>]*>")


def docx_text(data: bytes, name: str) -> str:
    import mammoth

    from igfd.documents.html import markdown_of

    try:
        no_images = mammoth.images.img_element(lambda image: {})
        page = mammoth.convert_to_html(_with_plain_fields(data), convert_image=no_images, style_map=WORD_STYLES)
    except Exception as error:  # it raises whatever its zip and XML readers do
        raise ValueError(f"{name} cannot be read as a Word file, and may be damaged or have a password.") from error
    if any("oMath" in message.message for message in page.messages):
        warnings.warn(f"{name} has equations, which are left out. Save it as PDF to keep them.", stacklevel=2)
    return markdown_of(page.value, name)


def _with_plain_fields(data: bytes) -> io.BytesIO:
    """mammoth drops a simple field, such as a date or a cross-reference, with its text."""
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as given, zipfile.ZipFile(plain, "w") as archive:
        for part in (part for part in given.namelist() if part.endswith((".xml", ".rels"))):
            archive.writestr(part, FIELD_TAG.sub(b"", given.read(part)))
    return plain
