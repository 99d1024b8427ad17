"""Rows of cells, from CSV or a workbook, as pieces: some rows at a time, by column."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import Any

from tfidf_c._base.display import counted
from tfidf_c._cli.cells import PIECE_ROWS, Cells, as_text, distinct_names
from tfidf_c._cli.feedback import listed, note
from tfidf_c._cli.reading.layout import Row, filled, find_header
from tfidf_c._cli.reading.settings import InputOptions

Piece = dict[str, Cells]

SAMPLED_ROWS = 50  # to find the header in


def in_pieces(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, PIECE_ROWS)), [])


def first_rows(rows: Iterator[Row]) -> list[Row]:
    return list(islice(dropwhile(lambda row: not filled(row), rows), SAMPLED_ROWS))


def under_header(path: str, rows: Iterator[Row], settings: InputOptions) -> Iterator[Piece]:
    """Read a grid whose header may lie under a title."""
    if not (start := first_rows(rows)):
        return
    if settings.no_header:
        start.insert(0, [f"column_{place + 1}" for place in range(max(map(len, start)))])
    position = 0 if settings.no_header else find_header(start, settings.column)
    if titles := [as_text(row[cells[0]]) for row in start[:position] if (cells := filled(row))]:
        note(f"{path}: skipped {counted(len(titles), 'row')} above the header: {listed(titles)}")

    header = [as_text(cell).strip() for cell in start[position]]
    names = distinct_names(name or f"column_{number}" for number, name in enumerate(header, 1))
    pieces = in_pieces(filter(None, chain(start[position + 1 :], rows)))
    for piece in chain([next(pieces, [])], pieces):  # a header alone is an empty piece
        if set(map(len, piece)) != {len(names)}:
            piece = [_fitted(row, len(names)) for row in piece]
        columns = zip(*piece, strict=True) if piece else [()] * len(names)
        yield {
            name: column
            for name, heading, column in zip(names, header, columns, strict=True)
            if heading or filled(column)
        }


def _fitted(row: Row, width: int) -> Row:
    if filled(row[width:]):
        raise ValueError(
            f"the row {listed(list(map(as_text, row)), width + 1)} has more cells than the "
            f"header's {width}; quote any cell that holds the separator, or pass --separator or "
            "--backslash-escapes"
        )
    return [*row[:width], *[""] * (width - len(row))]
