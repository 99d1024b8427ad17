"""What reading and writing agree on: a cell as text, and the names of columns."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

# A cell is a str, None for nothing, or whatever else its file typed it as.
Cells = Sequence[Any]

PIECE_ROWS = 4096  # enough to hide the cost per piece, and few enough to stay in the cache


class RareFields(dict[str, Any]):
    """A cell that holds those fields of a record that have no column of their own."""


def as_record(names: Iterable[str], cells: Iterable[Any]) -> dict[str, Any]:
    """Return a row by name, with its rare fields beside the others."""
    record = dict(zip(names, cells, strict=True))
    if RareFields in map(type, record.values()):
        for name, cell in list(record.items()):
            if type(cell) is RareFields and all(record.get(field) is None for field in cell):
                del record[name]
                record |= cell
    return record


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:  # NaN is how some tables say nothing
        return ""
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "backslashreplace")
    return str(cell)


def as_prose(cell: Any) -> str:
    """Return a cell as a document: a list of paragraphs or tags gives a line for each."""
    return "\n".join(map(as_text, cell)) if isinstance(cell, list) else as_text(cell)


def as_texts(column: Cells, convert: Callable[[Any], str] = as_text) -> Sequence[str]:
    return column if set(map(type, column)) <= {str} else list(map(convert, column))


def as_whole_number(text: str) -> int | str:
    """Return the number that a text is, if it is written as Python would and has 64 bits."""
    return int(text) if re.fullmatch("0|-?[1-9][0-9]{0,17}", text) else text


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")  # a file's name can hold lone surrogates


def distinct_names(names: Iterable[str]) -> list[str]:
    """Give each repeat of a name a number: ``score``, ``score_2``."""
    taken: dict[str, int] = {}  # each with the last number given to a repeat of it
    for wanted in names:
        name = wanted
        while name in taken:
            taken[wanted] += 1
            name = f"{wanted}_{taken[wanted]}"
        taken[name] = 1
    return list(taken)


def repeated(names: Sequence[str]) -> list[str]:
    if len(set(names)) == len(names):  # the usual case, and quicker than counting
        return []
    return [name for name, count in Counter(names).items() if count > 1]
