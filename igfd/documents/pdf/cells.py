"""Sorts the spans of an unruled table's body into columns and rows."""

from collections import Counter
from itertools import pairwise

from igfd.documents.pdf.layout import Column, Line, Rule, Span, overlap
from igfd.documents.pdf.lines import joined
from igfd.documents.pdf.patterns import is_figure

DEEPEST_INDENT = 70  # of a row's label


def columns_of(lines: list[Line]) -> list[Column]:
    """Narrow spans place the columns, so that a wide one which lies across two of them does not merge them."""
    columns: list[Column] = []
    bridges: list[Span] = []
    for span in sorted((span for line in lines for span in line.spans), key=lambda span: span.width):
        met = [index for index, (left, right) in enumerate(columns) if span.left < right and left < span.right]
        if not met:
            columns.append((span.left, span.right))
        elif len(met) == 1:
            columns[met[0]] = (min(columns[met[0]][0], span.left), max(columns[met[0]][1], span.right))
        else:
            bridges.append(span)
    return _merged(sorted(columns), lines, bridges)


def _merged(columns: list[Column], lines: list[Line], bridges: list[Span]) -> list[Column]:
    """Labels at two indents are one column, and so are figures and a centred dash. They seldom share a row."""
    rows: list[set[int]] = [set() for _ in columns]
    for row, line in enumerate(lines):
        for span in line.spans:
            rows[column_of(span, columns)].add(row)
    labelled = {row for row, line in enumerate(lines) if not is_figure(line.spans[0].text)}
    merged: list[Column] = []
    taken: set[int] = set()
    for (left, right), own in zip(columns, rows, strict=True):
        if merged:
            start, end = merged[-1]
            is_indent = len(merged) == 1 and own <= labelled and left - start < DEEPEST_INDENT
            bridged = sum(span.left < end and left < span.right for span in bridges)
            if bridged + (is_indent or left - end < 4) > 2 * len(own & taken):
                merged[-1], taken = (start, right), taken | own
                continue
        merged, taken = [*merged, (left, right)], own
    return merged


def column_of(span: Span, columns: list[Column]) -> int:
    """The column that a span is nearest to. A label that runs on into other columns stays in the first."""
    if span.left < columns[0][1]:
        return 0
    return max(range(len(columns)), key=lambda index: overlap((span.left, span.right), columns[index]))


def rows_of(lines: list[Line], columns: list[Column], rules: list[Rule]) -> list[list[str]]:
    """The cells of each row, with wrapped lines joined."""
    rows: list[list[str]] = []
    parted = {id(line) for above, line in pairwise(lines) if _is_parted(above, line, rules)}
    for above, line in zip([None, *lines], lines, strict=False):
        cells = [""] * len(columns)
        for span in line.spans:
            column = column_of(span, columns)
            cells[column] = joined([cells[column], span.text])
        if above and id(line) not in parted and _is_wrapped(above, line, rows[-1], cells, columns, bool(parted)):
            rows[-1] = [joined(parts) for parts in zip(rows[-1], cells, strict=True)]
        else:
            rows.append(cells)
    return _with_sections(rows)


def are_fields(rows: list[list[str]]) -> bool:
    """Names beside values of several kinds, as in "Tenant, Ada" and "Rent, 950", have no header."""
    if any(len(row) != 2 for row in rows):
        return False
    is_mixed = len(rows) > 2 and not any(map(str.isdigit, rows[1][1])) and any(is_figure(value) for _, value in rows)
    is_glossary = len(rows[0][1].split()) > 7 and rows[0][0] != "" and not any(is_figure(row[1]) for row in rows)
    return rows[0][0].endswith(":") or is_glossary or (is_mixed and not is_figure(rows[1][1]))


def _is_parted(above: Line, line: Line, rules: list[Rule]) -> bool:
    """Whether a rule or some space lies between two lines."""
    if line.baseline - above.baseline > 1.6 * line.font.size:
        return True
    across = (above.spans[0].left, above.spans[0].right)
    top, bottom = above.baseline, line.baseline - line.font.size / 2
    return any(top < rule.at < bottom and overlap((rule.start, rule.end), across) > 0 for rule in rules)


def _is_wrapped(
    above: Line, line: Line, row: list[str], cells: list[str], columns: list[Column], parts_rows: bool
) -> bool:
    """Whether a line carries on the row above it. `parts_rows` says that rules or space part other rows."""
    gap = (line.baseline - above.baseline) / line.font.size
    had_figures, has_figures = (any(map(is_figure, texts[1:])) for texts in (row, cells))
    # Times and dates do not wrap, just as figures do not.
    is_stacked = any(a and b and not any(map(str.isalpha, a + b)) for a, b in zip(row, cells, strict=True))
    if (had_figures and has_figures) or is_stacked or row[0].endswith(":"):
        return False
    if gap < 0.8 or not cells[0] or not (row[0] or had_figures):
        return True
    runs_on = cells[0].lstrip("(")[:1].islower() or row[0].endswith((",", "-", " and", " of", " to", " for", " the"))
    if parts_rows and any(row[1:]) and any(cells[1:]):
        is_partial = sum(map(bool, cells)) < sum(map(bool, row)) and not has_figures
        return runs_on or is_partial or any(cell[:1].islower() for cell in cells)
    if any(row[1:]):
        return not any(cells[1:]) and (runs_on or (cells[0][0] == "(" and not cells[0].endswith(":")))
    next_word = line.words[0].right - line.words[0].left
    is_full = above.right + next_word + 4 * line.font.size > columns[1][0] and above.right >= columns[0][1] - next_word
    return runs_on or (is_full and above.font.bold == line.spans[0].font.bold)


def _with_sections(rows: list[list[str]]) -> list[list[str]]:
    """A label that occurs twice, such as "Basic", needs the name of its section to mean anything."""
    counts, section = Counter(row[0] for row in rows), ""
    for row in rows:
        if not any(row[1:]):
            section = row[0].rstrip(":")
        elif section and row[0] and counts[row[0]] > 1:
            row[0] = f"{section}: {row[0]}"
    return rows
