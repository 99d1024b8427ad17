"""Rows as SciPy matrices, of whichever class SciPy still has and scikit-learn is set to give."""

from __future__ import annotations

import sys
from functools import cache, lru_cache
from typing import Any

import numpy as np

from tfidf_c._native.counter import Rows

Matrix = Any  # a csr_matrix or a csr_array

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
    columns = rows.columns.astype(index_type, copy=False)
    kind = csr_class()
    make = _filled_in if len(starts) <= _SMALL and _can_fill_in(kind) else _constructed
    return make(kind, (rows.values, columns, starts), width)


def _constructed(kind: Any, arrays: tuple[Any, ...], width: int) -> Matrix:
    matrix = kind(arrays, shape=(len(arrays[2]) - 1, width))
    matrix.has_canonical_format = True
    return matrix


def _filled_in(kind: Any, arrays: tuple[Any, ...], width: int) -> Matrix:
    """Copy a blank matrix: SciPy's constructor takes as long as vectorising a text."""
    matrix = object.__new__(kind)
    vars(matrix).update(vars(_blank(kind, len(arrays[2]) - 1, width)))
    matrix.data, matrix.indices, matrix.indptr = arrays
    return matrix


@lru_cache(maxsize=64)
def _blank(kind: Any, height: int, width: int) -> Matrix:
    arrays = np.empty(0), np.empty(0, np.int32), np.zeros(height + 1, np.int32)
    return _constructed(kind, arrays, width)


@cache
def _can_fill_in(kind: Any) -> bool:
    """Whether, in this version of SciPy, that gives just what the constructor does."""
    arrays = np.ones(3, np.float32), np.array([0, 3, 1], np.int32), np.array([0, 2, 3], np.int32)
    try:
        filled, constructed = _filled_in(kind, arrays, 4), _constructed(kind, arrays, 4)
        same_values = np.array_equal(filled.toarray(), constructed.toarray())
        return same_values and repr(vars(filled)) == repr(vars(constructed))
    except Exception:
        return False
