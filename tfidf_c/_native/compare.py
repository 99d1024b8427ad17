"""Dense comparisons of sparse rows."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.base import check, ffi, lib, pointer


class _Lines:
    def __init__(self, matrix: Any) -> None:
        starts, places = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
        self._pointers = pointer(starts), pointer(places), pointer(matrix.data)
        self.c = ffi.new("tfidf_lines *", [*self._pointers, len(starts) - 1])


class DenseComparison:
    """The rows of a canonical float64 CSR matrix against those of a CSC one, as wide."""

    def __init__(self, metric: str, left: Any, right: Any) -> None:
        self._metric = getattr(lib, f"TFIDF_{metric.upper()}")
        self._left, self._right = _Lines(left), _Lines(right)
        self._sizes = np.zeros(right.shape[0])
        lib.tfidf_compare_sizes(self._metric, self._right.c, pointer(self._sizes))

    def fill(self, first: int, out: NDArray[np.float64]) -> None:
        """Compare the left rows from ``first`` on, one for each row of ``out``."""
        right = self._right.c, pointer(self._sizes), len(self._sizes)
        check(lib.tfidf_compare(self._metric, self._left.c, first, len(out), *right, pointer(out)))
