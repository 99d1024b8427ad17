"""``HashingVectorizer``: it counts terms first, so each distinct one is hashed once."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from tfidf_c._base.lazy import cached_property
from tfidf_c._counts.counting import are_few, count_mapped
from tfidf_c._counts.sparse import as_configured, to_csr
from tfidf_c._counts.vocabulary import Places
from tfidf_c._native.base import CData
from tfidf_c._native.counter import RowFormat
from tfidf_c._native.vocabulary import hashed_columns
from tfidf_c._weighting import NORMS
from tfidf_c.sklearn import _original as original
from tfidf_c.sklearn._columns import count_few, matrix_of
from tfidf_c.sklearn._pickling import PicklesLikeSklearn
from tfidf_c.sklearn._reading import ReadingCache, overridden
from tfidf_c.sklearn._transformer import formula_of, weigh

_SIGNED_COUNTS = RowFormat(np.float64)
_FINISHED = {norm: RowFormat(np.float64, formula_of("raw", "none", norm)) for norm in NORMS}
_DTYPES = np.float64, np.float32, np.int64, np.int32, float, int


class HashingVectorizer(original.HashingVectorizer, PicklesLikeSklearn, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """scikit-learn's ``HashingVectorizer``: see there for the parameters.

    >>> HashingVectorizer(n_features=4, norm=None).transform(["red red wine"]).shape
    (1, 4)
    """

    @cached_property
    def _reader(self) -> ReadingCache:
        return ReadingCache()

    def transform(self, X: Any) -> Any:
        """Return the documents' hashed counts."""
        plain = isinstance(self.n_features, int | np.integer) and 0 < self.n_features < 2**31
        if (
            isinstance(X, str)
            or not plain
            or self.dtype not in _DTYPES
            or overridden(self, {"_get_hasher"})
        ):
            return super().transform(X)
        self._validate_ngram_range()
        reading = self._reader.reading(self)
        rows, are_text = reading.peek(X, spelled_out=False)
        if are_text and are_few(rows) and rows and (form := self._finished_format()):
            counted = count_few(rows, reading.pipeline, self._signed_columns, form)
            if counted:
                return matrix_of(counted, int(self.n_features))
        matrix = self._hashed(rows, reading.pipeline) if are_text else None
        if matrix is None or not matrix.shape[0]:  # other features, or an error of its wording
            matrix = self._get_hasher().transform(rows)
        if self.binary:
            matrix.data.fill(1)
        if self.norm in ("l1", "l2") and matrix.dtype == np.float64:
            weigh(matrix, formula_of("raw", "none", self.norm), None)
        elif self.norm is not None:
            matrix = normalize(matrix, norm=self.norm, copy=False)
        return as_configured(matrix)

    def _finished_format(self) -> RowFormat | None:
        """Return None where the rows need more steps after C has written them."""
        is_plain = self.dtype is np.float64 and not self.binary and self.norm in NORMS
        return _FINISHED[self.norm] if is_plain else None

    def _hashed(self, rows: Any, pipeline: Any) -> Any:
        counted = count_mapped(rows, pipeline, lambda t: self._signed_columns(t.c), _SIGNED_COUNTS)
        matrix = to_csr(counted, int(self.n_features))
        matrix.has_canonical_format = False  # terms may have met in a column
        matrix.sum_duplicates()
        matrix.data = matrix.data.astype(self.dtype, copy=False)
        return matrix

    def _signed_columns(self, terms: CData) -> Places:
        return hashed_columns(int(self.n_features), bool(self.alternate_sign), terms)
