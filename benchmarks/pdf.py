"""Measures how much of each PDF's text and how many of its numeric table rows the reader keeps.

The reference is PDFium's plain text, which shares none of the reader's layout analysis.
A numeric row is a line of it that has a label and ends in two or more figures.
"""

import argparse
import re
import time
import unicodedata
from collections import Counter
from pathlib import Path

import pypdfium2

from igfd.documents.pdf import read_pdf

NUMBER = r"\d[\d,]*(?:\.\d+)?"
FIGURE = re.compile(rf"[$(+-]*({NUMBER})[)%]*|[$]?[—–]%?")
YEAR = re.compile(r"(?:19|20)\d\d")
# A number after one of these words is part of the label.
NUMBERED = re.compile(
    r"\(?(?:Note|Level|Jan|Feb|Mar|Apr|May|June?|July?|Aug|Sept?|Oct|Nov|Dec)(?:r?uary|ch|il|ust|[eo]m?ber|\.)?"
)
MEASURES = ["whole", "under a header", "and the right year"]


def words_of(text):
    """Each Chinese, Japanese or Korean character counts as a word."""
    text = unicodedata.normalize("NFKC", re.sub("[\ufffe\x02]|(?<=[a-z])-(?=[a-z])", "", text)).lower()
    return Counter(re.findall(r"[\u3040-\ud7a3]|[^\W\d_\u3040-\ud7a3]+|\d+", text))


def body_of(pages):
    """Leaves out a page's two first and two last lines if, digits aside, five pages or more have them there."""
    lines = [[(re.sub(r"\d+", "", line).strip(), line) for line in page.splitlines()] for page in pages]
    outer = Counter(key for page in lines for key in {key for key, _ in page[:2] + page[-2:]})
    return "\n".join(
        line for page in lines for n, (key, line) in enumerate(page) if 2 <= n < len(page) - 2 or outer[key] < 5
    )


def numeric_rows(text):
    """Each row's label, and its figures with their indices in the text."""
    for line in re.finditer(r"[^\r\n]+", text):
        tokens = [token for token in re.finditer(r"\S+", line[0]) if token[0] not in ("$", "%", ")", "(", ")%")]
        figures = []
        while tokens and (figure := FIGURE.fullmatch(tokens[-1][0])) and not YEAR.fullmatch(tokens[-1][0].strip(",")):
            closes_label = ")" in tokens[-1][0] and "(" not in tokens[-1][0] and "( " not in line[0]
            if closes_label or tokens[-1][0].endswith(",") or (len(tokens) > 1 and NUMBERED.fullmatch(tokens[-2][0])):
                break
            token = tokens.pop()
            figures[:0] = [(figure[1], line.start() + token.start() + figure.end(1) - 1)] if figure[1] else []
        label = re.findall(r"[A-Za-z]{2,}", " ".join(token[0] for token in tokens))
        if label and len(figures) > 1:
            yield label, figures


def table_rows(markdown):
    for table in re.findall(r"(?m)(?:^\|.*\n?)+", markdown):
        header, _, *rows = ([cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in table.splitlines())
        yield from ((header, row) for row in rows)


def year_above(layer, text, index):
    """The nearest year that is printed straight above a figure, unless a line of prose comes first."""
    x, y, _, _ = layer.get_charbox(index)
    for line in reversed(list(re.finditer(r"[^\r\n]+", text[:index]))[:-1]):
        if len(re.findall(r"\b[a-z]+\b", line[0])) > 9 and not FIGURE.fullmatch(line[0].split()[-1]):
            return None
        for year in re.finditer(r"\b(?:19|20)\d\d\b", line[0]):
            left, bottom, _, _ = layer.get_charbox(line.start() + year.start())
            if bottom > y and left - 5 < x < layer.get_charbox(line.start() + year.end() - 1)[2] + 15:
                return year[0]
        if len(re.findall(r"\b(?:19|20)\d\d\b", line[0])) > 1:  # the header, with no year over this figure
            return None
    return None


def grade(label, figures, rows, years):
    """How many of the measures the best matching row passes."""
    best = 0
    for header, row in rows:
        if not all(word in " ".join(row) for word in label):
            continue
        numbers = [re.findall(NUMBER, re.sub(r"\[?\^\d+\]?", "", cell)) for cell in row]
        cells = [(column, found[0]) for column, found in enumerate(numbers) if column and len(found) == 1]
        for start in range(len(cells)):
            run = cells[start : start + len(figures)]
            if [number for _, number in run] == [number for number, _ in figures]:
                names = [header[column] for column, _ in run]
                is_headed = all(names) and len(set(names)) == len(names)
                is_dated = all(not year or year in name for year, name in zip(years, names, strict=True))
                best = max(best, 1 + is_headed + (is_headed and is_dated))
    return best


def measure(path, show_misses):
    data = path.read_bytes()
    start = time.perf_counter()
    read = {document.metadata["page"]: document.page_content for document in read_pdf(data, str(path))}
    counts, texts = Counter(seconds=time.perf_counter() - start), []
    for number, page in enumerate(pypdfium2.PdfDocument(data), start=1):
        layer = page.get_textpage()
        texts.append(text := layer.get_text_range())
        rows = list(table_rows(read.get(number, "")))
        for label, figures in numeric_rows(text):
            passed = grade(label, figures, rows, [year_above(layer, text, index) for _, index in figures])
            counts.update(["rows", *MEASURES[:passed]])
            if show_misses and passed < len(MEASURES):
                print(f"  {path.stem}:{number} not {MEASURES[passed]}:", *label, *(figure for figure, _ in figures))
    expected = words_of(body_of(texts))
    counts.update(
        pages=len(texts), words=expected.total(), kept=(expected & words_of("\n".join(read.values()))).total()
    )
    return counts


def report(name, counts):
    shares = [f"{counts[measure] / counts['rows']:.1%}" if counts["rows"] else "" for measure in MEASURES]
    kept = f"{counts['kept'] / max(counts['words'], 1):.2%}"
    print(
        "",
        name,
        counts["pages"],
        f"{counts['seconds']:.1f}",
        counts["words"],
        kept,
        counts["rows"],
        *shares,
        "",
        sep=" | ",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the rows that fail")
    arguments = parser.parse_args()
    print("", "file", "pages", "seconds", "words", "kept", "numeric rows", *MEASURES, "", sep=" | ")
    total = Counter()
    for path in arguments.files:
        report(path.name, counts := measure(path, arguments.misses))
        total.update(counts)
    report("all", total)


if __name__ == "__main__":
    main()
