"""JSON and JSON Lines, whose records need not have the same fields."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from tfidf_c._cli.cells import RareFields, distinct_names
from tfidf_c._cli.reading.grid import Piece, in_pieces
from tfidf_c._cli.reading.layout import folded
from tfidf_c._cli.reading.opening import open_lines, read_text
from tfidf_c._cli.reading.settings import InputOptions

# Columns beyond the widest record's. Each costs a cell in every row, so further fields share one.
SPARE_COLUMNS = 64
RARE_FIELDS = "other_fields"


def read_records(
    path: str, format: str, settings: InputOptions, columns: set[str]
) -> Iterator[Piece]:
    """``columns`` are the fields that have a column so far, in any input, and gains this one's."""
    named = {*settings.column, settings.id_column or settings.usual_id_column}
    records = _json(path, settings) if format == "json" else _json_lines(path, settings)
    return (_by_column(some, columns, set(map(folded, named))) for some in in_pieces(records))


def _json(path: str, settings: InputOptions) -> Iterator[Any]:
    content = _parsed(read_text(path, settings), 1)
    if isinstance(content, dict):
        lists = [value for value in content.values() if isinstance(value, list)]
        if len(lists) == 1 and all(isinstance(record, dict) for record in lists[0]):
            content = lists[0]  # as in {"count": 2, "items": [...]}
    if not isinstance(content, list):
        raise ValueError("it must hold a list of records or of texts")
    return iter(content)


def _json_lines(path: str, settings: InputOptions) -> Iterator[Any]:
    with open_lines(path, settings) as lines:
        for number, line in enumerate(lines, 1):
            if not line.isspace():
                yield _parsed(line.rstrip(), number)


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        advice = "; for one list of records, pass --input-format json" if text == "[" else ""
        if error.msg == "Extra data" and "\n" in text:
            advice = "; for one record a line, pass --input-format jsonl"
        raise ValueError(f"{place} is not JSON ({error.msg}){advice}") from None
    except RecursionError:
        raise ValueError(f"line {line} starts JSON that is nested too deeply") from None


def _by_column(values: list[Any], columns: set[str], named: set[str]) -> Piece:
    if any(isinstance(value, list) for value in values):
        raise ValueError("each record must be an object or a text, not a list")
    records = [value if isinstance(value, dict) else {"text": value} for value in values]
    counts = Counter(chain.from_iterable(records))
    most = max(map(len, records)) + SPARE_COLUMNS
    for name, _ in counts.most_common():
        if len(columns) < most or folded(name) in named:
            columns.add(name)
    piece: Piece = {
        name: [record.get(name) for record in records] for name in counts if name in columns
    }
    if len(piece) < len(counts):
        piece[distinct_names([*piece, RARE_FIELDS])[-1]] = [
            RareFields(item for item in record.items() if item[0] not in columns) or None
            for record in records
        ]
    return piece
