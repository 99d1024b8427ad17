"""Finding one's way in a table: its header, its text and its ids."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import click

from tfidf_c._cli.cells import Cells, as_text
from tfidf_c._cli.feedback import listed, note
from tfidf_c._cli.reading.settings import InputOptions

Row = Sequence[Any]

LISTED_COLUMNS = 50  # in a message
_LETTER = re.compile(r"(?<!\d)[^\W\d_]")  # but not that of 1e6 or 2020-01-02T03


class ColumnError(click.UsageError):
    """The options do not say which column or sheet to read."""


def folded(name: Any) -> str:
    return " ".join(unicodedata.normalize("NFKC", as_text(name)).casefold().split())


def filled(row: Row) -> list[int]:
    return [position for position, cell in enumerate(row) if as_text(cell).strip()]


def holds(row: Row, names: Sequence[str]) -> bool:
    """Whether a row has these names. A number may be a column's position, so it is not sought."""
    return {folded(name) for name in names if not name.isdecimal()} <= set(map(folded, row))


def find_header(rows: Sequence[Row], names: Sequence[str]) -> int:
    """Return the header's position among a table's first rows, which are not all empty.

    A row above it is a title: one that stops short of the usual row, and either fills at most half
    of it or has an empty row below. The ``names`` that the user asked for overrule that, unless
    they are cells of a table that has plainly begun.
    """
    used = {position: cells for position, cells in enumerate(map(filled, rows)) if cells}
    widths = Counter(cells[-1] + 1 for cells in used.values())
    width = max(widths, key=lambda width: (widths[width], width))
    first = next(
        position
        for position, cells in used.items()
        if cells[-1] + 1 >= width or (2 * len(cells) > width and position + 1 in used)
    )
    named = next((position for position in (first, *used) if holds(rows[position], names)), first)
    in_table = (
        named > first
        and all(position in used for position in range(first, named))
        and len(used[first]) >= max(len(used[named]), 2)
        and _is_all_words(rows[first])
        and not (named == first + 1 and _is_all_words(rows[named]))
    )
    return first if in_table else named


def _is_all_words(row: Row) -> bool:
    return all(_LETTER.search(as_text(row[position])) for position in filled(row))


def choose_columns(
    path: str, table: dict[str, Cells], settings: InputOptions
) -> tuple[list[str], str | None]:
    """Name the columns of text, and that of the ids if there is one, given the first rows."""
    option = settings.option_prefix

    def named(wanted: str, by: str) -> str:
        by_position = {str(position): name for position, name in enumerate(table, 1)}
        wanted = find_name(table, wanted) or by_position.get(wanted, wanted)
        return column_named(path, table, wanted, option + by)

    if settings.id_column is None:
        ids = find_name(table, settings.usual_id_column) if len(table) > 1 else None
    else:
        ids = named(settings.id_column, "id-column") if settings.id_column else None
    if settings.column:
        texts = [named(wanted, "column") for wanted in settings.column]
        if find_name(table, settings.column[0]) is None:
            _doubt_header(path, texts[0], table, settings)
        return texts, ids

    others = [name for name in table if name != ids] or list(table)
    if settings.every_column:
        return others, ids
    texts = [name for name in others if _is_mostly_words(table[name])] or others
    if len(texts) != 1 and any(table.values()):
        raise ColumnError(f"Say with {option}column where the text of {path} is. {_columns(table)}")
    if len(texts) == 1 and folded(texts[0]) != "text":
        _doubt_header(path, texts[0], table, settings)
    return texts, ids


def _doubt_header(path: str, name: str, table: dict[str, Cells], settings: InputOptions) -> None:
    """Name a column that the user did not, since a list's first row may pass for a header."""
    option = settings.option_prefix
    if settings.no_header:
        return
    if folded(name) in map(folded, table[name]):
        raise ColumnError(
            f"{path}: the first row would be the header, but {listed([name])} is also a cell below "
            f"it. Pass --no-header if there is no header, or name it with {option}column."
        )
    note(
        f"{path}: read the column {listed([name])}; {option}column chooses another, "
        "and --no-header reads the first row too"
    )


def find_name(names: Collection[str], wanted: str) -> str | None:
    """Return the name that is meant, whatever its letter case and spacing."""
    if wanted in names:
        return wanted
    return next((name for name in names if folded(name) == folded(wanted)), None)


def column_named(owner: str, names: Collection[str], wanted: str, option: str) -> str:
    """Spell a column as its table or index does, and refuse one that is not there."""
    if (name := find_name(names, wanted)) is None:
        raise ColumnError(f"{owner} has no column '{wanted}' for {option}. {_columns(names)}")
    return name


def _columns(names: Collection[str]) -> str:
    return f"Its columns are {listed(list(names), LISTED_COLUMNS)}." if names else "It has none."


def _is_mostly_words(column: Cells) -> bool:
    words = sum(isinstance(cell, str) and _LETTER.search(cell) is not None for cell in column)
    return 2 * words > len(filled(column))
