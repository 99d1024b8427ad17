"""CSV and TSV: finding the separator, and reading the rows."""

from __future__ import annotations

import csv
import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from tfidf_c._cli.reading.grid import Piece, first_rows, under_header
from tfidf_c._cli.reading.layout import find_header, holds
from tfidf_c._cli.reading.opening import open_lines
from tfidf_c._cli.reading.quotes import watched
from tfidf_c._cli.reading.settings import InputOptions

SAMPLED_CHARACTERS = 1 << 15  # and the rest of that line, to find the separator in
SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}  # likeliest first

_DECLARATION = re.compile(r'sep=([^"\r\n])\s*')  # a first line that tells Excel the separator


class _Trial(NamedTuple):
    fit: tuple[bool, bool, float]
    dialect: dict[str, Any]
    width: int


def read_separated(path: str, format: str, settings: InputOptions) -> Iterator[Piece]:
    csv.field_size_limit(sys.maxsize)
    with open_lines(path, settings, newline="") as lines:
        start, separators = _first_lines(lines), SEPARATORS[format]
        if start and (declared := _DECLARATION.fullmatch(start[0])):
            start[0], separators = "\n", declared[1]
        reader = None
        try:
            trials = (_try(each, start, settings) for each in settings.separator or separators)
            _, dialect, width = max(trials, key=lambda trial: trial.fit)
            reader = csv.reader(chain(start, lines), strict=True, **dialect)
            pieces = watched(path, reader, width) if settings.quoting is None else [reader]
            yield from under_header(path, chain.from_iterable(pieces), settings)
        except csv.Error as error:
            raise ValueError(
                f"line {reader.line_num if reader else 1}: {error}; look for a stray quotation "
                "mark there or above, or pass --no-quoting if cells are never quoted, or "
                '--backslash-escapes if a mark in a cell is written \\"'
            ) from None


def _first_lines(lines: Iterator[str]) -> list[str]:
    first, size = [], 0
    while size <= SAMPLED_CHARACTERS and (line := next(lines, "")):
        first.append(line)
        size += len(line)
    return first


def _try(separator: str, lines: list[str], settings: InputOptions) -> _Trial:
    """Return how well a separator explains a file's first lines, and what it implies.

    ``csv.Sniffer`` counts characters, quoted ones too, so prose in the cells misleads it.
    """
    quoting = csv.QUOTE_NONE if settings.quoting is False else csv.QUOTE_MINIMAL
    dialect: dict[str, Any] = {"delimiter": separator, "quoting": quoting}
    dialect["escapechar"] = "\\" if settings.backslash_escapes else None
    rows = first_rows(csv.reader(lines, **dialect))
    header = rows[find_header(rows, settings.column)] if rows else []
    alike = sum(len(row) == len(header) for row in rows) / max(sum(map(bool, rows)), 1)
    dialect["skipinitialspace"] = {name[:1] for name in header[1:]} == {" "}
    return _Trial((holds(header, settings.column), len(header) > 1, alike), dialect, len(header))
