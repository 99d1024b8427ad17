"""What scikit-learn's ``fit_transform`` is handed in place of the documents and of their matrix.

Its code then runs as it is, with all its checks, and prunes the vocabulary by its own rules before
any row is written. That code is private, so a use that is not foreseen here is an error.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._counts.counting import Tally
from tfidf_c._counts.vocabulary import Places, columns_of
from tfidf_c._native.counter import RowFormat
from tfidf_c.sklearn._columns import matrix_of


class Deferred:
    """Documents on their way to a matrix, with as much of a CSC matrix as pruning asks for."""

    __slots__ = "binary", "documents", "dtype", "kept", "tally"
    tally: Tally
    format = "csc"

    def __init__(self, documents: Any, dtype: Any) -> None:
        self.documents = documents
        self.dtype = np.dtype(dtype)
        self.binary = False
        self.kept: NDArray[np.intp] | None = None

    @property
    def shape(self) -> tuple[int, int]:
        _foreseen(self.kept is None)
        return self.tally.vocabulary.documents, len(self.tally.vocabulary.terms)

    @property
    def indptr(self) -> NDArray[np.int64]:
        _foreseen(self.kept is None)
        return np.concatenate([[0], self.tally.vocabulary.df.view(np.int64).cumsum()])

    @property
    def data(self) -> Deferred:
        return self

    def fill(self, value: int) -> None:
        _foreseen(value == 1)
        self.binary = True

    def sum(self, axis: int) -> NDArray[Any]:
        sums = self.tally.vocabulary.df if self.binary else self.tally.vocabulary.totals
        _foreseen(axis == 0 and sums is not None and self.kept is None)
        # In SciPy's type for sums, since NumPy's unstable sort orders ties by the type.
        return np.asarray(sums, np.zeros(1, self.dtype).sum().dtype)

    def __getitem__(self, key: tuple[slice, NDArray[np.intp]]) -> Deferred:
        rows, kept = key
        _foreseen(isinstance(rows, slice) and rows == slice(None) and kept.dtype.kind == "i")
        _foreseen(bool((kept[:-1] < kept[1:]).all()))
        self.kept = kept if len(kept) < self.shape[1] else None
        return self

    def matrix(self, form: RowFormat) -> Any:
        columns: Places | None = None
        width = len(self.tally.vocabulary.terms)
        if self.kept is not None:
            columns, width = columns_of(self.kept, width), len(self.kept)
        return matrix_of(self.tally.rows(form, columns), width)


def _foreseen(use: bool) -> None:
    if not use:
        raise NotImplementedError("this scikit-learn prunes in a new way: upgrade tfidf-c")
