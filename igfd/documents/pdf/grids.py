"""Reads ruled tables, whose rules say where each cell is."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from igfd.documents.pdf.cells import are_fields
from igfd.documents.pdf.layout import Line, Page, Rule, Table, Word
from igfd.documents.pdf.lines import joined, lines_of, spans_of
from igfd.documents.pdf.patterns import is_figure

NEAR = 3.0
MOST_RULES = 600  # More make a map or a chart.

Cell = tuple[int, int]  # the row and column where it starts


def take_ruled_tables(page: Page) -> list[Table]:
    """Returns the page's ruled tables, and takes their words off the page."""
    tables = []
    grids = [(across, down, _edges(down, across), _edges(across, down)) for across, down in _grids(page)]
    loose = (
        [word for word in page.words if not any(_is_inside(word, xs, ys) for _, _, xs, ys in grids)] if grids else []
    )
    for horizontals, verticals, xs, ys in grids:
        words = [word for word in page.words if _is_inside(word, xs, ys)]
        walls = [sum(rule.end - rule.start for rule in verticals if abs(rule.at - x) <= 1.5 * NEAR) for x in xs[1:-1]]
        if not words or max(walls, default=0) < 0.4 * (ys[-1] - ys[0]) or _is_part_of_rows(words, loose):
            continue
        owners = _owners(xs, ys, horizontals, verticals)
        held: dict[Cell, list[Word]] = defaultdict(list)
        for word in words:
            x, y = _middle(word)
            held[owners[bisect(ys, y) - 1][bisect(xs, x) - 1]].append(word)
        cells = {cell: lines_of(spans_of(inside, page.right_to_left)) for cell, inside in held.items()}
        if table := _table(owners, cells, xs, ys):
            tables.append(table)
            taken = set(map(id, words))
            page.words = [word for word in page.words if id(word) not in taken]
    return tables


def _middle(word: Word) -> tuple[float, float]:
    return (word.left + word.right) / 2, word.baseline - 0.3 * word.font.size


def _is_inside(word: Word, xs: list[float], ys: list[float]) -> bool:
    return ys[0] < word.baseline - 0.3 * word.font.size < ys[-1] and xs[0] < (word.left + word.right) / 2 < xs[-1]


def _is_part_of_rows(inside: list[Word], outside: list[Word]) -> bool:
    """A statement may rule only its figures, and leave their labels outside."""
    levels = {round(word.baseline) for word in inside}
    return len(levels & {round(word.baseline) for word in outside}) > 0.6 * len(levels)


def _grids(page: Page) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The sets of horizontal and vertical rules that touch one another."""
    if len(page.verticals) > MOST_RULES or len(page.horizontals) > 3 * MOST_RULES:
        return
    grids: list[tuple[set[Rule], list[Rule]]] = []
    for vertical in page.verticals:
        crossed = {rule for rule in page.horizontals if _reaches(vertical, rule.at) and _reaches(rule, vertical.at)}
        met = [grid for grid in grids if not crossed.isdisjoint(grid[0])]
        grids = [grid for grid in grids if crossed.isdisjoint(grid[0])]
        grids.append((crossed.union(*(grid[0] for grid in met)), [vertical, *(r for grid in met for r in grid[1])]))
    yield from ((sorted(horizontals), verticals) for horizontals, verticals in grids if len(horizontals) > 1)


def _reaches(rule: Rule, place: float) -> bool:
    return rule.start - NEAR <= place <= rule.end + NEAR


def _edges(rules: list[Rule], across: list[Rule]) -> list[float]:
    """A table may have no frame, so the ends of the rules across it are edges too."""
    edges: list[float] = []
    for place in sorted(
        [*(rule.at for rule in rules), min(rule.start for rule in across), max(rule.end for rule in across)]
    ):
        if not edges or place - edges[-1] > 1.5 * NEAR:
            edges.append(place)
    return edges


def _owners(xs: list[float], ys: list[float], horizontals: list[Rule], verticals: list[Rule]) -> list[list[Cell]]:
    """The cell that covers each place in the grid. A missing rule merges the places on its two sides."""
    walls = [[rule for rule in verticals if abs(rule.at - x) <= 1.5 * NEAR] for x in xs]
    owners: list[list[Cell]] = []
    for row, (top, bottom) in enumerate(pairwise(ys)):
        ceilings = [rule for rule in horizontals if abs(rule.at - top) <= 1.5 * NEAR]
        owners.append([])
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not any(rule.start < (top + bottom) / 2 < rule.end for rule in walls[column]):
                owners[row].append(owners[row][-1])
            elif row and not any(rule.start < (left + right) / 2 < rule.end for rule in ceilings):
                owners[row].append(owners[row - 1][column])
            else:
                owners[row].append((row, column))
    return owners


def _table(owners: list[list[Cell]], cells: dict[Cell, list[Line]], xs: list[float], ys: list[float]) -> Table | None:
    kept = sorted({column for _, column in cells})
    rows = [[row[column] for column in kept] for row in owners if any(cell in cells for cell in row)]
    if not _is_table(rows, cells):
        return None
    texts: list[list[str]] = []
    places: list[list[Cell]] = []
    for row in rows:
        texts += (parts := _unstacked([cells.get(cell, []) for cell in row]))
        places += [row] * len(parts)
    depth, is_marked = _header_depth(places, texts, cells)
    header = [joined(dict.fromkeys(column)) for column in zip(*texts[:depth], strict=True)]
    # A row that is one cell across the whole table, such as a section's name, is said once.
    body = [
        row if len(set(own)) > 1 else [row[0], *[""] * len(row[1:])] for own, row in zip(places, texts, strict=True)
    ]
    return Table(header, body[depth:], [(xs[column], xs[column + 1]) for column in kept], ys[0], is_marked)


def _is_table(rows: list[list[Cell]], cells: dict[Cell, list[Line]]) -> bool:
    """Frames around groups of figures or around columns of prose, and a chart's grid, are not a table's cells."""
    lines = [line for inside in cells.values() for line in inside]
    crowded = sum(len(line.spans) > 1 and is_figure(line.spans[-1].text) for line in lines)
    is_sparse = len(cells) < 0.25 * len({cell for row in rows for cell in row})
    is_prose = len(rows) == 1 and len(lines) > 3 * len(cells) and not any(is_figure(line.text) for line in lines)
    return len(rows[0]) > 1 and crowded <= 0.08 * len(lines) and not is_sparse and not is_prose


def _header_depth(rows: list[list[Cell]], texts: list[list[str]], cells: dict[Cell, list[Line]]) -> tuple[int, bool]:
    """The number of rows in the header, and whether anything but their place marks them as one."""
    first = next((index for index, row in enumerate(rows[:-1]) if len(set(row)) > 1), 0)  # after any title
    depth = first + 1
    while depth < len(rows) - 1 and _continues_header(rows[depth - 1], rows[depth], texts[depth]):
        depth += 1
    top, bottom = (
        all(line.font.bold for cell in rows[index] for line in cells.get(cell, []))
        for index in (first, min(depth, len(rows) - 1))
    )
    names = texts[first][1:]
    is_numbered = len(names) > 2 and names == [str(number + 1) for number in range(len(names))]
    if (top and not bottom) or is_numbered:
        return depth, True
    if len(rows) == 1 or any(map(is_figure, names)) or are_fields(texts):
        return 0, False
    return depth, any(is_figure(text) for row in texts[depth : depth + 2] for text in row[1:])


def _continues_header(above: list[Cell], row: list[Cell], texts: list[str]) -> bool:
    """A header has a further row where that divides one of its cells."""
    divides = any(a == b and c != d for (a, b), (c, d) in zip(pairwise(above), pairwise(row), strict=True))
    return divides and not any(map(is_figure, texts))


def _unstacked(cells: list[list[Line]]) -> list[list[str]]:
    """Figures that stand one above the other in a cell are rows with no rule between them."""
    stacks = [lines for lines in cells if sum(is_figure(line.text) for line in lines) > max(1, len(lines) / 2)]
    if not stacks:
        return [[joined(line.text for line in lines) for lines in cells]]
    levels = [line.baseline for line in lines_of(line for lines in stacks for line in lines)]
    rows = [[""] * len(cells) for _ in levels]
    for column, lines in enumerate(cells):
        for line in lines:
            nearest = min(range(len(levels)), key=lambda index: abs(levels[index] - line.baseline))
            is_shared = len(lines) == 1 and (column == 0 or abs(levels[nearest] - line.baseline) > NEAR)
            for row in rows if is_shared else [rows[nearest]]:
                row[column] = joined([row[column], line.text])
    return rows
