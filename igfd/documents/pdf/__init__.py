"""Reads a PDF as Markdown, with a Document for each page.

PDFium gives words and rules with their places. The other modules here work out the structure from those.
"""

from igfd.documents.pdf.reader import read_pdf

__all__ = ["read_pdf"]
