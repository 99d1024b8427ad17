"""Noticing two stray quotation marks, which make one cell of all the rows between them.

That is valid CSV, so it shows only in the cell's lines: they look like rows of the table.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tfidf_c._cli.feedback import note
from tfidf_c._cli.reading.grid import in_pieces

# So many lines of a cell do not look like rows by chance: with an id of their own each, or without.
SURE_NUMBERED_ROWS = 3
SURE_ROWS = 20
NAMED_SUSPECTS = 5

_LINE_BREAK = re.compile(r"\r\n?|\n")
_DIGITS = re.compile(r"\d+")
_CODE = re.compile(r"[!-~]{6,}")


class _Suspect(NamedTuple):
    """A row of several lines, most of which are as wide as the table."""

    numbered: bool  # each of those has its own id, date or amount in some column
    rows: int
    lines: str


def watched(path: str, reader: Any, width: int) -> Iterator[list[list[str]]]:
    """Yield a ``csv.reader``'s rows, some at a time, and then judge those of several lines."""
    separator = reader.dialect.delimiter
    suspects: list[_Suspect] = []
    line, long_rows = 1, 0
    for rows in in_pieces(reader):
        if line + len(rows) <= reader.line_num:  # more lines than rows
            for row in rows:
                text = separator.join(row)
                if "\n" in text or "\r" in text:
                    long_rows += 1
                    if text.count(separator) >= min(2 * (width - 1), width + 1):  # or it is one row
                        suspects += _suspected(_lines_of(row, separator), line, width)
                    line += len(_LINE_BREAK.findall(text))
                line += 1
        line = reader.line_num + 1
        yield rows
    if suspects:
        _judge(path, sorted(suspects, key=lambda it: it[:2], reverse=True), long_rows, width)


def _lines_of(row: list[str], separator: str) -> list[list[str]]:
    """Cut a row into lines of cells, as if no line break were quoted."""
    lines: list[list[str]] = [[]]
    for cell in row:
        first, *rest = _LINE_BREAK.split(cell)
        lines[-1] += first.split(separator) if rest else [first]
        lines += (line.split(separator) for line in rest)
    return lines


def _suspected(lines: list[list[str]], first: int, width: int) -> list[_Suspect]:
    place, half = f"{first} to {first + len(lines) - 1}", (sum(map(any, lines)) + 1) / 2
    fitting = [cells for cells in lines if len(cells) == width]
    # One line may fit merely because it holds the row's other cells.
    if len(fitting) > half:
        if len(fitting) == 2 and len({tuple(map(str.isdecimal, cells)) for cells in fitting}) == 2:
            return []  # the numbers are in other columns
        numbered = width > 1 and any(map(_are_ids, zip(*fitting, strict=True)))
        return [_Suspect(numbered, len(fitting), place)]
    # Some programs leave out the empty cells that end a row.
    starts = [cells[0] for cells in lines if 1 < len(cells) <= width]
    if len(starts) > max(half, SURE_NUMBERED_ROWS - 1) and _are_ids(starts):
        return [_Suspect(True, len(starts), place)]
    return [_Suspect(False, 0, place)] if len(starts) >= max(SURE_ROWS, len(lines) - 1) else []


def _are_ids(cells: Sequence[str]) -> bool:
    """Whether they differ only in their digits, or are distinct codes of one length."""
    distinct = set(cells)
    if len({_DIGITS.sub("0", cell) for cell in cells}) == 1:
        return len(distinct) > 1
    are_codes = all(map(_CODE.fullmatch, cells)) and len(set(map(len, cells))) == 1
    return are_codes and len(distinct) == len(cells) >= SURE_NUMBERED_ROWS


def _judge(path: str, suspects: list[_Suspect], long_rows: int, width: int) -> None:
    """Stop at strong signs of stray marks, and give a note at those that prose shows by chance."""

    def is_sure(suspect: _Suspect) -> bool:
        if suspect.numbered:
            return suspect.rows >= SURE_NUMBERED_ROWS or len(suspects) == long_rows
        # In a table of one column, any line looks like a row.
        return suspect.rows >= SURE_ROWS and (width > 1 or long_rows == 1)

    sure = list(filter(is_sure, suspects))
    first, *others = (suspect.lines for suspect in (sure or suspects)[:NAMED_SUSPECTS])
    also = f" (so too lines {', '.join(others)})" if others else ""
    message = (
        f"quotation marks make one row of lines {first}, which look like rows of their own{also}; "
        "pass --no-quoting if the marks are ordinary text, or --quoting if this is one row"
    )
    if sure:
        raise ValueError(message)
    note(f"{path}: {message}")
