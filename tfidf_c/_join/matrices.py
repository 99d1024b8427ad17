"""Checks users' sparse matrices and turns them into rows. The originals are never changed."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._counts.sparse import csr_class
from tfidf_c._native.join import Vectors

# A join keeps tables by column. Past this many columns per entry, the unused ones are dropped.
_COLUMNS_PER_ENTRY, _COLUMNS_ALWAYS_KEPT = 4, 1 << 16


class _Arrays(NamedTuple):
    starts: NDArray[Any]
    columns: NDArray[Any]
    values: NDArray[np.float64]


def rows_of(measure: str, **matrices: Any) -> list[Vectors]:
    """Return the rows of each named matrix, over one numbering of the columns."""
    arrays = [_arrays(name, matrix) for name, matrix in matrices.items()]
    width, *others = (matrix.shape[1] for matrix in matrices.values())
    if any(other != width for other in others):
        raise ValueError(
            f"{' and '.join(matrices)} must have the same columns, but have {width:,} and "
            f"{others[0]:,}; make both with one fitted Vectorizer"
        )
    entries = sum(len(each.columns) for each in arrays)
    if width > min(_COLUMNS_ALWAYS_KEPT + _COLUMNS_PER_ENTRY * entries, 2**31 - 1):
        used = np.unique(np.concatenate([each.columns for each in arrays]))
        arrays = [each._replace(columns=np.searchsorted(used, each.columns)) for each in arrays]
        width = len(used)
    found = [measured(name, *each, width) for name, each in zip(matrices, arrays, strict=True)]
    return found if measure == "cosine" else list(map(as_sets, found))


def as_sets(rows: Vectors) -> Vectors:
    """Return rows with a 1 for each entry that is not 0, and no other entry."""
    kept = rows.values != 0
    starts = np.append(0, kept.cumsum())[rows.starts]
    return Vectors(starts, rows.columns[kept], np.ones(starts[-1]), rows.width)


def _arrays(name: str, matrix: Any) -> _Arrays:
    """Return the matrix as CSR. SciPy's conversions trust its structure, so that comes first."""
    if len(matrix.shape) != 2:
        raise ValueError(f"{name} must have a row for each item, not the shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {matrix.dtype}")
    if matrix.shape[0] >= 2**31:
        raise ValueError(f"{name} has {matrix.shape[0]:,} rows; the limit is 2**31 - 1")
    height, width = matrix.shape
    if matrix.format == "csr":
        starts, columns, values = _compressed(name, matrix, height, width)
        return _Arrays(starts, columns, _floats(name, values))

    if matrix.format == "csc":
        _compressed(name, matrix, width, height)
    elif matrix.format == "bsr":
        _compressed(name, matrix, height // matrix.blocksize[0], width // matrix.blocksize[1])
    elif matrix.format == "lil":
        alike = list(map(len, matrix.rows)) == list(map(len, matrix.data))
        _require(name, alike and len(matrix.rows) == height, "its rows and data differ in length")
    elif matrix.format == "dia":
        alike = np.ndim(matrix.data) == 2 and np.shape(matrix.offsets) == (len(matrix.data),)
        _require(name, alike, "it must have one offset for each diagonal")
    entries = matrix.tocoo()
    _check_indices(name, entries.row, entries.data, height)
    _check_indices(name, entries.col, entries.data, width)
    values = _floats(name, entries.data)
    converted = csr_class()((values, (entries.row, entries.col)), shape=matrix.shape)
    return _Arrays(converted.indptr, converted.indices, converted.data)


def _compressed(name: str, matrix: Any, lines: int, length: int) -> _Arrays:
    starts, indices = np.asarray(matrix.indptr), np.asarray(matrix.indices)
    fits = starts.shape == (lines + 1,) and starts.dtype.kind == "i"
    _require(name, fits, f"indptr must hold {lines + 1:,} integers")
    rises = starts[0] == 0 and (starts[:-1] <= starts[1:]).all() and starts[-1] <= indices.size
    _require(name, rises, "indptr must rise from 0 to the number of entries")
    used = _Arrays(starts, indices[: starts[-1]], np.asarray(matrix.data)[: starts[-1]])
    _check_indices(name, used.columns, used.values, length)
    return used


def _check_indices(name: str, indices: NDArray[Any], values: NDArray[Any], length: int) -> None:
    fits = indices.shape == values.shape[:1] and indices.dtype.kind == "i"
    _require(name, fits, "it must have one integer index for each value")
    within = not len(indices) or (indices.min() >= 0 and indices.max() < length)
    _require(name, within, "an index lies outside its shape")


def _floats(name: str, values: NDArray[Any]) -> NDArray[np.float64]:
    _require(name, values.ndim == 1, "its data must have one dimension")
    return values.astype(np.float64, copy=False)


def _require(name: str, holds: object, rule: str) -> None:
    if not holds:
        raise ValueError(f"{name} is a malformed sparse matrix: {rule}")


def measured(
    name: str, starts: NDArray[Any], columns: NDArray[Any], values: NDArray[Any], width: int
) -> Vectors:
    """Return the rows of a well-formed CSR matrix, mended in a copy if they have faults."""
    rows = Vectors(starts, columns, values, width)
    if rows.unsorted:
        copy = csr_class()((values, columns, starts), shape=(len(rows), width), copy=True)
        copy.sum_duplicates()
        rows = Vectors(copy.indptr, copy.indices, copy.data, width)
    if rows.extreme:
        finite = np.isfinite(rows.values)
        if not finite.all():
            row = np.searchsorted(rows.starts, finite.argmin(), side="right") - 1
            raise ValueError(f"row {row} of {name} holds NaN or an infinite value")
        rows = _rescaled(rows)
    return rows


def _rescaled(rows: Vectors) -> Vectors:
    """Bring each row's largest value near 1. A power of two changes no bit of a cosine."""
    lengths = np.diff(rows.starts)
    largest = np.maximum.reduceat(np.abs(rows.values), rows.starts[:-1][lengths > 0])
    shifts = np.repeat(-np.frexp(largest)[1], lengths[lengths > 0])
    with np.errstate(under="ignore"):
        return Vectors(rows.starts, rows.columns, np.ldexp(rows.values, shifts), rows.width)
