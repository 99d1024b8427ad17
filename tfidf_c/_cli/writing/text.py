"""Results as CSV, TSV, JSON Lines or JSON."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from tfidf_c._base.display import harmless
from tfidf_c._cli.cells import PIECE_ROWS, Cells, as_record, as_text, as_texts

# A spreadsheet runs a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r" *[=+\-@\t\r]")
_ANY_FORMULA = re.compile("\0" + _FORMULA.pattern)  # one search of many cells beats a match on each
# A sign before an amount or a telephone number computes nothing, and nor do dashes alone.
_SIGNED = re.compile(r" *(?:[+-][\d.,()%\s$¢-¥\u20a0-\u20c0]*(?:(?<=\d)[eE][+-]?\d+ *)?|-+ *)")
_PLAIN_TYPES = {int, float, type(None)}


def lines_of(
    format: str,
    names: list[str],
    columns: list[Cells],
    for_excel: bool = False,
    on_terminal: bool = False,
    raw: bool = False,
) -> Iterator[str]:
    """Yield the text of the results, some lines at a time."""
    size = len(columns[0]) if columns else 0
    pieces = (
        [column[start : start + PIECE_ROWS] for column in columns]
        for start in range(0, size, PIECE_ROWS)
    )
    if format in ("csv", "tsv"):
        separator = "," if format == "csv" else "\t"
        ending = "\r\n" if for_excel else "\n"
        if for_excel:
            yield "\ufeff"  # without it, Excel takes UTF-8 for a local code page
        yield _separated([[name] for name in names], separator, ending, on_terminal, raw)
        yield from (_separated(piece, separator, ending, on_terminal, raw) for piece in pieces)
    elif format == "jsonl":
        yield from ("\n".join(_records(names, piece, on_terminal)) + "\n" for piece in pieces)
    else:
        yield "["
        for number, piece in enumerate(pieces):
            yield (",\n" if number else "\n") + ",\n".join(_records(names, piece, on_terminal))
        yield "\n]\n"


def _separated(
    columns: Sequence[Cells], separator: str, ending: str, on_terminal: bool, raw: bool
) -> str:
    if on_terminal:
        columns = [[harmless(as_text(cell)) for cell in column] for column in columns]
    cells = [as_texts(column) if raw else _inert(column) for column in columns]

    def written(quoting: Any) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
        writer.writerows(zip(*cells, strict=True))
        return text.getvalue()

    lines = written(csv.QUOTE_MINIMAL)
    # Before Python 3.13, a carriage return is quoted only if lines end in one.
    return written(csv.QUOTE_NONNUMERIC) if ending == "\n" and "\r" in lines else lines


def _inert(column: Cells) -> Cells:
    """Return cells that a spreadsheet will not run."""
    try:
        joined = "\0" + "\0".join(column)
    except TypeError:  # not every cell is a text
        plain = set(map(type, column)) <= _PLAIN_TYPES
        return column if plain else _inert(list(map(as_text, column)))
    if not _ANY_FORMULA.search(joined):
        return column
    return [
        f"'{text}" if _FORMULA.match(text) and not _SIGNED.fullmatch(text) else text
        for text in column
    ]


def _records(names: list[str], columns: list[Cells], on_terminal: bool) -> Iterator[str]:
    encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_text)
    for row in zip(*columns, strict=True):
        record = as_record(names, row)
        try:
            line = encoder.encode(record)
        except ValueError:  # JSON has no NaN and no infinity, so they become null
            lenient = json.dumps(record, default=as_text)
            line = encoder.encode(json.loads(lenient, parse_constant=lambda _: None))
        yield harmless(line) if on_terminal else line
