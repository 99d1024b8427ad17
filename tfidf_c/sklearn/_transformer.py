"""``TfidfTransformer``."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils.sparsefuncs_fast import (
    inplace_csr_row_normalize_l1,
    inplace_csr_row_normalize_l2,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from tfidf_c._base import threads
from tfidf_c._counts.sparse import as_configured, csr_class
from tfidf_c._native.weight import Formula
from tfidf_c._weighting import NORMS
from tfidf_c.sklearn import _original as original
from tfidf_c.sklearn._pickling import PicklesLikeSklearn

_COUNT_DTYPES = set(map(np.dtype, (np.int64, np.float64, np.float32)))
_TASK_ENTRIES = 200_000  # outweigh the cost of handing them to a thread


class TfidfTransformer(original.TfidfTransformer, PicklesLikeSklearn, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """scikit-learn's ``TfidfTransformer``: see there for the parameters.

    >>> TfidfTransformer().fit_transform([[3, 0], [1, 1]]).toarray().round(2)
    array([[1.  , 0.  ],
           [0.58, 0.81]])
    """

    def transform(self, X: Any, copy: bool = True) -> Any:
        """Turn counts into weights."""
        if not self._needs_no_checks(X):
            check_is_fitted(self)
            if not issparse(X) or X.dtype == np.float32:
                return super().transform(X, copy)
            X = validate_data(self, X, accept_sparse="csr", dtype=float, copy=copy, reset=False)
            if not _is_plain(X):
                return super().transform(X, copy=False)
        elif copy or X.dtype.kind == "i":
            X = X.astype(np.float64 if X.dtype.kind == "i" else X.dtype)
        formula = self._formula(X.shape[1], dtype=X.dtype)
        if formula is None or (self.sublinear_tf and X.data.min(initial=1) <= 0):
            return super().transform(X, copy=False)
        if X.dtype == np.float64:
            weigh(X, formula, self._idf())
        else:
            self._weigh_in_float32(X)
        return as_configured(X)

    def _needs_no_checks(self, X: Any) -> bool:
        """Whether X is counts as a vectorizer gives them. Checking takes ten times one text's."""
        return bool(
            type(X) in (csr_class(), csr_class(as_array=True))
            and X.dtype in _COUNT_DTYPES
            and X.shape[0]
            and X.shape[1:] == (vars(self).get("n_features_in_"),)
            and not hasattr(self, "feature_names_in_")
            and _is_plain(X)
            and X.has_canonical_format
            and np.isfinite(X.data).all()
        )

    def _weigh_in_float32(self, X: Any) -> None:
        """Take scikit-learn's own steps, for its rounding."""
        if self.sublinear_tf:
            np.log(X.data, X.data)
            X.data += 1
        if (idf := self._idf()) is not None:
            X.data *= idf[X.indices]
        if self.norm is not None:
            (inplace_csr_row_normalize_l2 if self.norm == "l2" else inplace_csr_row_normalize_l1)(X)

    def _idf(self) -> NDArray[np.float64] | None:
        return getattr(self, "idf_", None)

    def _formula(self, width: int, binary: bool = False, dtype: Any = np.float64) -> Formula | None:
        """Return None if the user has set something that C does not take."""
        idf = self._idf()
        if hasattr(self, "idf_") and not (
            type(idf) is np.ndarray
            and (idf.dtype, idf.shape, idf.strides) == (dtype, (width,), (idf.itemsize,))
        ):
            return None
        if self.norm not in NORMS:
            return None
        tf = "binary" if binary else "log" if self.sublinear_tf else "raw"
        return formula_of(tf, "smooth" if self.smooth_idf else "unsmoothed", self.norm)


formula_of = cache(Formula)


def _is_plain(matrix: Any) -> bool:
    """Whether C can safely walk this CSR matrix, and write its values."""
    starts, columns, values = matrix.indptr, matrix.indices, matrix.data
    return bool(
        columns.dtype == np.int32
        and columns.flags.c_contiguous
        and values.flags.carray
        and len(starts) == matrix.shape[0] + 1
        and starts[0] == 0
        and starts[-1] == len(columns) == len(values)
        and (starts[:-1] <= starts[1:]).all()
        and columns.view(np.uint32).max(initial=0) < matrix.shape[1]
    )


def weigh(matrix: Any, formula: Formula, idf: NDArray[np.float64] | None) -> None:
    """Weight a well-formed float64 CSR matrix in place, on all threads."""
    starts, columns = matrix.indptr, matrix.indices.astype(np.int32, copy=False)
    if len(columns) < _TASK_ENTRIES:
        formula.weigh(matrix.data, columns, starts, idf)
        return
    step = len(starts) * _TASK_ENTRIES // (len(columns) + 1) + 1
    threads.run(
        lambda first: formula.weigh(matrix.data, columns, starts[first : first + step + 1], idf),
        range(0, len(starts) - 1, step),
    )
