"""Keeps rows of different keys apart, by giving each key columns of its own."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Set
from itertools import count
from typing import Any

import numpy as np

from tfidf_c._base import text_input
from tfidf_c._native.join import Vectors


def apart(rows: Vectors, keys: Iterable[Any]) -> Vectors:
    """Return rows that score 0 wherever their keys differ."""
    return _separated(rows, listed("keys", keys, len(rows)))


def both_apart(left: Vectors, right: Vectors, keys: Any) -> list[Vectors]:
    """Do as ``apart`` for two sets of rows, with a list of keys for each."""
    values = both_listed(keys, len(left), len(right))
    sides = left, right
    stacked = Vectors(
        np.concatenate([[0], *(np.diff(side.starts) for side in sides)]).cumsum(),
        np.concatenate([side.columns[side.starts[0] : side.starts[-1]] for side in sides]),
        np.concatenate([side.values[side.starts[0] : side.starts[-1]] for side in sides]),
        left.width,
        np.concatenate([side.squares for side in sides]),
    )
    rows = _separated(stacked, values)
    return [rows.slice(0, len(left)), rows.slice(len(left), len(rows))]


def both_listed(keys: Any, left_rows: int, right_rows: int) -> list[Hashable]:
    """Return the keys of two sides, end to end."""
    if not isinstance(keys, tuple | list) or len(keys) != 2:
        raise TypeError("keys must be two lists: (the left rows' keys, the right rows' keys)")
    return listed("keys[0]", keys[0], left_rows) + listed("keys[1]", keys[1], right_rows)


def listed(name: str, keys: Any, rows: int) -> list[Hashable]:
    not_a_list = isinstance(keys, str | bytes | Set | Mapping) or not isinstance(keys, Iterable)
    if not_a_list or len(getattr(keys, "shape", (rows,))) != 1:
        raise TypeError(
            f"{name} must be a list or a column with one value per row, not {type(keys).__name__}; "
            "to combine columns, zip them"
        )
    dates = isinstance(keys, np.ndarray) and keys.dtype.kind in "mM"
    values = _dates(keys) if dates else list(text_input.rows_of(keys))
    if len(values) != rows:
        raise ValueError(f"{name} has {len(values):,} values, but there are {rows:,} rows")
    return values


def _dates(keys: Any) -> list[Hashable]:
    """Return Python's dates where exact: before 2.2, NumPy hashes its own by their unit."""
    rounded = keys.astype(f"{keys.dtype.kind}8[us]")
    choices = zip(rounded.astype(keys.dtype) == keys, rounded.tolist(), keys, strict=True)
    return [date if exact else key for exact, date, key in choices]


def _separated(rows: Vectors, keys: list[Hashable]) -> Vectors:
    first_rows: dict[Hashable, int] = {}
    try:
        numbers = np.fromiter(map(first_rows.setdefault, keys, count()), np.int64, len(keys))
    except TypeError as error:
        raise TypeError(f"keys must be strings, numbers or tuples of them: {error}") from None
    missing = np.isin(numbers, [row for key, row in first_rows.items() if _is_missing(key)])
    numbers[missing] = np.flatnonzero(missing)
    return rows.separated(numbers)


def _is_missing(key: object) -> bool:
    if isinstance(key, tuple):
        return any(map(_is_missing, key))
    return text_input.is_missing(key) or bool(key != key)
