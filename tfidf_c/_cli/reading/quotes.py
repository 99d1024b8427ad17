"""Noticing two stray quotation marks, which make one cell of all the rows between them.

That is valid CSV, so it shows only in the cell's lines: they look like rows of the table.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tfidf_c._cli.feedback import note
from tfidf_c._cli.reading.grid import in_pieces

JUDGED_ROWS = 100  # of several lines: a file that has more was written with quoted line breaks

_LINE_BREAK = re.compile(r"\r\n?|\n")
_DIGITS = re.compile(r"\d+")


class _Long(NamedTuple):
    """A row of several lines, each cut into cells as if no line break were quoted."""

    first_line: int
    lines: list[list[str]]

    def like_rows(self, width: int) -> list[list[str]]:
        """Return the lines that are as wide as the table, if most are."""
        fitting = [cells for cells in self.lines if len(cells) == width]
        # One line may fit merely because it holds the row's other cells.
        return fitting if 2 * (len(fitting) - 1) > sum(map(any, self.lines)) - 1 else []

    def has_numbered_rows(self, width: int) -> bool:
        """Whether those lines each have their own id, date or amount in some column."""
        return width > 1 and any(
            len({_DIGITS.sub("0", cell) for cell in column}) == 1 < len(set(column))
            for column in zip(*self.like_rows(width), strict=True)
        )


def watched(path: str, reader: Any, width: int) -> Iterator[list[list[str]]]:
    """Yield a ``csv.reader``'s rows, some at a time, and then judge those of several lines."""
    long: list[_Long] = []
    line = 1
    for rows in in_pieces(reader):
        if line + len(rows) <= reader.line_num:  # more lines than rows
            for row in rows:
                if len(long) == JUDGED_ROWS:
                    break
                if "\n" in (text := "".join(row)) or "\r" in text:
                    long.append(_Long(line, _lines_of(row, reader.dialect.delimiter)))
                    line += len(long[-1].lines) - 1
                line += 1
        line = reader.line_num + 1
        yield rows
    _judge(path, long, width)


def _lines_of(row: list[str], separator: str) -> list[list[str]]:
    lines: list[list[str]] = [[]]
    for cell in row:
        first, *rest = _LINE_BREAK.split(cell)
        lines[-1] += first.split(separator) if rest else [first]
        lines += (line.split(separator) for line in rest)
    return lines


def _judge(path: str, long: list[_Long], width: int) -> None:
    """Stop at two signs of stray marks, and give a note at one, which prose can show by chance."""
    numbered = [row for row in long if row.has_numbered_rows(width)]
    none_is_prose = all(row.like_rows(width) for row in long)
    if suspects := numbered or (long if none_is_prose else []):
        first, lines = suspects[0]
        message = (
            f"quotation marks make one row of lines {first} to {first + len(lines) - 1}, which "
            "look like rows of their own; pass --no-quoting if the marks are ordinary text, or "
            "--quoting if this is one row"
        )
        if numbered and none_is_prose:
            raise ValueError(message)
        note(f"{path}: {message}")
