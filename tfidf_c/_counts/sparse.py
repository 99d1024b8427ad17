"""Rows as SciPy matrices, of whichever class SciPy still has and scikit-learn is set to give."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from tfidf_c._native.counter import Rows

Matrix = Any  # a csr_matrix or a csr_array
Arrays = tuple[Any, Any, Any]  # its values, columns and row starts

_SMALL = 256  # rows: for more, SciPy's constructor costs little beside making them


@cache
def csr_class(as_array: bool = False) -> Any:
    """Return ``csr_matrix``, unless an array is wanted or SciPy has nothing else."""
    from scipy import sparse

    return sparse.csr_array if as_array else getattr(sparse, "csr_matrix", sparse.csr_array)


def as_configured(matrix: Matrix) -> Matrix:
    """Follow scikit-learn's ``sparse_interface``, if it is loaded and has that setting."""
    get_config: Any = getattr(sys.modules.get("sklearn"), "get_config", dict)
    if (interface := get_config().get("sparse_interface")) is None:
        return matrix
    kind = csr_class(interface == "sparray")
    return matrix if type(matrix) is kind else kind(matrix)


def to_csr(rows: Rows, width: int) -> Matrix:
    """Wrap rows, which are sorted and without repeats, with no copy of their entries."""
    index_type = np.int32 if len(rows.values) < 2**31 else np.int64
    starts = rows.starts.astype(index_type, copy=False)
    arrays = rows.values, rows.columns.astype(index_type, copy=False), starts
    if len(starts) > _SMALL:
        return _constructed(csr_class(), width, arrays)
    return matrix_maker(csr_class(), len(starts) - 1, width)(arrays)


@lru_cache(maxsize=64)
def matrix_maker(kind: Any, height: int, width: int) -> Callable[[Arrays], Matrix]:
    """Return the quickest way to a small matrix of this shape."""
    if _can_fill_in(kind):
        return _filler(kind, height, width)
    return partial(_constructed, kind, width)


def _constructed(kind: Any, width: int, arrays: Arrays) -> Matrix:
    matrix = kind(arrays, shape=(len(arrays[2]) - 1, width))
    matrix.has_canonical_format = True
    return matrix


def _filler(kind: Any, height: int, width: int) -> Callable[[Arrays], Matrix]:
    """Copy a blank matrix: SciPy's constructor takes longer than vectorising a text."""
    nothing = np.empty(0), np.empty(0, np.int32), np.zeros(height + 1, np.int32)
    blank, new = vars(_constructed(kind, width, nothing)), object.__new__

    def filled_in(arrays: Arrays) -> Matrix:
        matrix = new(kind)
        matrix.__dict__ = blank.copy()
        matrix.data, matrix.indices, matrix.indptr = arrays
        return matrix

    return filled_in


@cache
def _can_fill_in(kind: Any) -> bool:
    """Whether, in this version of SciPy, that gives just what the constructor does."""
    arrays = np.ones(3, np.float32), np.array([0, 3, 1], np.int32), np.array([0, 2, 3], np.int32)
    try:
        filled, constructed = _filler(kind, 2, 4)(arrays), _constructed(kind, 4, arrays)
        same_values = np.array_equal(filled.toarray(), constructed.toarray())
        return same_values and repr(vars(filled)) == repr(vars(constructed))
    except Exception:
        return False
