"""Lays token sequences in rows, and rows in batches."""

from collections.abc import Callable, Iterable, Sequence, Sized
from typing import TypeVar

from igfd.models.engine.trie import Tokens, Trie, shared_length

Row = TypeVar("Row", bound=Sized)

# Attention is quadratic in a row's length, so rows stay short.
ROW_TOKENS = 192
# A new row repeats the prefix that it is cut from. A row may grow by this many times that prefix to avoid it.
REPEAT_PENALTY = 8


def pack(sequences: Iterable[Tokens], max_tokens: int, row_tokens: int = ROW_TOKENS) -> list[Trie]:
    """Sorted sequences as tries, in order. Only a row of one sequence is ever longer than `max_tokens`."""
    rows: list[Trie] = []
    for sequence in sequences:
        shared = shared_length(rows[-1].last, sequence) if rows else 0
        room = min(row_tokens + REPEAT_PENALTY * shared, max_tokens)
        if not rows or len(rows[-1]) + len(sequence) - shared > room:
            rows.append(Trie())
        rows[-1].add(sequence)
    return rows


def unpacked(sequences: Iterable[Tokens]) -> list[Trie]:
    """A row for each sequence."""
    return pack(sequences, max_tokens=-1)


def batches(rows: Sequence[Row], max_tokens: int, size: Callable[[Row], int] = len) -> list[list[Row]]:
    """Rows of like length together, within `max_tokens` once padded. The longest come first, to fail early."""
    grouped: list[list[Row]] = []
    for row in sorted(rows, key=size, reverse=True):
        if not grouped or size(grouped[-1][0]) * (len(grouped[-1]) + 1) > max_tokens:
            grouped.append([])
        grouped[-1].append(row)
    return grouped
