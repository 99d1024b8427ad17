"""The weighting formulas."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tfidf_c._native.base import CData, ffi, lib, pointer, pointer_type

_WEIGHTING = pointer_type("tfidf_weighting")


class Formula:
    """A weighting as C knows it. The names have been checked."""

    def __init__(
        self,
        tf: str,
        idf: str,
        norm: str | None,
        log_base: float = math.e,
        k1: float = 0.0,
        b: float = 0.0,
        delta: float = 0.0,
    ) -> None:
        names = f"TF_{tf}", f"IDF_{idf}", f"NORM_{norm}"
        kinds = [getattr(lib, f"TFIDF_{name.upper()}") for name in names]
        self.c: CData = ffi.new(_WEIGHTING, [*kinds, math.log(log_base), k1, b, delta])

    def idf(self, documents: int, df: ArrayLike) -> NDArray[np.float64]:
        """Return the idf part for each document frequency."""
        frequencies = np.ascontiguousarray(df, np.uint64)
        idf = np.empty(len(frequencies))
        lib.tfidf_idf(self.c, documents, pointer(frequencies), len(idf), pointer(idf))
        return idf

    def weigh(
        self,
        values: NDArray[np.float64],
        columns: NDArray[np.int32],
        row_starts: NDArray[Any],
        idf: NDArray[np.float64] | None,
        documents: NDArray[np.uint32] | None = None,
        mean_length: float = 0.0,
    ) -> None:
        """Turn the ``values`` of a well-formed CSR matrix from counts to weights, in place.

        ``documents`` has a row's length and largest count in each of its rows.
        """
        starts = np.ascontiguousarray(row_starts, np.int64)
        sizes = ffi.NULL if documents is None else ffi.from_buffer("tfidf_document[]", documents)
        lib.tfidf_weigh(
            self.c,
            pointer(idf),
            mean_length,
            sizes,
            pointer(starts),
            len(starts) - 1,
            pointer(columns),
            pointer(values),
        )
