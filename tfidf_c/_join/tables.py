"""Users' tables: naming their columns, and reading a column's cells as texts."""

from __future__ import annotations

import datetime
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tfidf_c._base import checks, text_input

Names = tuple[Hashable, Hashable]  # one column's name on the left, and on the right


class InputTable:
    """A pandas, Polars or Arrow table, a list of dicts, or a dict of columns."""

    def __init__(self, role: str, table: Any) -> None:
        self.role, self._table = role, table
        self._records = isinstance(table, Sequence) and all(isinstance(r, Mapping) for r in table)
        self.names: list[Hashable]
        if isinstance(table, str | bytes) or not (self._records or _has_columns(table)):
            raise TypeError(
                f"{role} must be a pandas, Polars or Arrow table, or a list of dicts, "
                f"not {type(table).__name__}"
            )
        if self._records:
            self.names = list(dict.fromkeys(name for record in table for name in record))
        elif isinstance(table, Mapping):
            self.names = list(table)
        else:
            self.names = list(table.column_names if _is_arrow(table) else table.columns)
        lengths = set(map(len, table.values())) if isinstance(table, Mapping) else {len(table)}
        if len(lengths) > 1:
            raise ValueError(f"the columns of {role} differ in length")
        self.rows: int = max(lengths, default=0)

    def cells(self, name: Hashable) -> Iterable[Any]:
        if self._records and (name in self.names or not self.rows):
            return [record.get(name) for record in self._table]
        if name not in self.names:
            raise ValueError(f"{self.role} has no column {name!r}, only {self.names!r:.300}")
        if self.names.count(name) > 1:
            raise ValueError(f"{self.role} has two columns named {name!r}: rename one")
        return text_input.rows_of(self._table[name])

    def texts(self, name: Hashable) -> list[str]:
        return [cell if type(cell) is str else _text(cell) for cell in self.cells(name)]

    def keys(self, names: Iterable[Hashable]) -> list[Hashable]:
        """Return each row's cells in these columns. An empty one is None."""
        cells = ([text.strip() or None for text in self.texts(name)] for name in names)
        return list(zip(*cells, strict=True))


def _is_arrow(table: Any) -> bool:
    return hasattr(type(table), "column_names")


def _has_columns(table: Any) -> bool:
    if isinstance(table, Mapping):
        return all(hasattr(c, "__len__") and not isinstance(c, str) for c in table.values())
    return hasattr(table, "__len__") and (_is_arrow(table) or hasattr(table, "columns"))


def _text(cell: Any) -> str:
    """Write a value alike whichever type a reader gave it: 1999.0 as 1999, midnight as its day."""
    if text_input.is_missing(cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, Mapping):
        cell = list(cell.values())
    if isinstance(cell, list | tuple | np.ndarray):
        return ", ".join(map(_text, cell))
    return str(cell)


def names_of(column: Any) -> Names:
    """Return a column's name on each side."""
    if isinstance(column, tuple | list) and len(column) == 2:
        return column[0], column[1]
    if isinstance(column, Iterable) and not isinstance(column, str):
        raise TypeError(
            f"a column is a name, or a (left, right) pair of names, not {column!r:.200}"
        )
    return column, column


def listed(columns: Any) -> list[Names]:
    """Return the columns that a user has named, by one name or a list."""
    one = isinstance(columns, str) or not isinstance(columns, Iterable)
    found = list(dict.fromkeys(map(names_of, [columns] if one else columns)))
    if not found:
        raise ValueError("columns is empty: name at least one")
    return found


def weighted(columns: Any) -> dict[Names, float]:
    """Return each named column's weight: 1, unless a mapping gives it."""
    if not isinstance(columns, Mapping):
        return dict.fromkeys(listed(columns), 1.0)
    weights = {
        names_of(column): checks.number(f"the weight of {column!r}", weight, 0, 1e12)
        for column, weight in columns.items()
    }
    if not any(weights.values()):
        raise ValueError("columns must give at least one column a weight above 0")
    return {names: weight for names, weight in weights.items() if weight}


def key_columns(keys: Any, *tables: InputTable) -> list[Names]:
    """Return the columns that ``keys`` names: none, if it holds the keys themselves."""

    def is_column(key: Any) -> bool:
        pair = key if isinstance(key, tuple) and len(key) == 2 else (key, key)
        return all(isinstance(n, str) and n in t.names for n, t in zip(pair, tables, strict=False))

    if isinstance(keys, str) or (len(tables) == 2 and is_column(keys)):
        return [names_of(keys)]
    if isinstance(keys, list | tuple) and keys and all(map(is_column, keys)):
        return listed(keys)
    return []


def keys_of(keys: Any, *tables: InputTable) -> Any:
    """Return ``keys`` as values: a list for one table, and a list for each of two."""
    columns = key_columns(keys, *tables)
    if not columns:
        return keys
    sides = [table.keys(pair[side] for pair in columns) for side, table in enumerate(tables)]
    return sides if len(sides) == 2 else sides[0]
