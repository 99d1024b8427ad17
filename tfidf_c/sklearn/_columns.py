"""An estimator's vocabulary: sorted terms until ``vocabulary_`` is read, then the user's dict."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import repeat
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn import get_config

from tfidf_c._analysis import Pipeline
from tfidf_c._counting import count_known, count_mapped, to_csr
from tfidf_c._native.counter import RowFormat, Rows
from tfidf_c._native.strings import Strings
from tfidf_c._vocabulary import Places


class Columns:
    """Terms in column order. ``mapping`` is a private copy of the dict that they stand for."""

    def __init__(self, terms: Strings, mapping: dict[str, int] | None = None) -> None:
        self.terms = terms
        self.mapping = mapping

    @classmethod
    def of(cls, vocabulary: Any) -> Columns | None:
        """Return None unless it is a dict that gives each column to one str."""
        if type(vocabulary) is not dict:
            return None
        kinds = set(map(type, vocabulary)), set(map(type, vocabulary.values()))
        if not (_all_are(kinds[0], str) and _all_are(kinds[1], Integral)):
            return None
        terms = sorted(vocabulary, key=vocabulary.__getitem__)
        if list(map(vocabulary.__getitem__, terms)) != list(range(len(terms))):
            return None
        return cls(Strings.of(terms), dict(vocabulary))

    def count(self, rows: Iterable[Any], pipeline: Pipeline, form: RowFormat) -> Any:
        return matrix_of(count_known(rows, pipeline, self.terms, form), len(self.terms))


def count_few(rows: Any, pipeline: Pipeline, vocabulary: dict[Any, Any], form: RowFormat) -> Any:
    """Look the terms up in a dict that the user may have changed, instead of checking all of it."""

    def columns_of(terms: Strings) -> Places:
        columns = list(map(vocabulary.get, terms.tolist(), repeat(-1)))
        if columns and not -1 <= min(columns) <= max(columns) < len(vocabulary):
            raise ValueError("vocabulary_ has a column outside the matrix")
        return np.array(columns, np.int32)

    return matrix_of(count_mapped(rows, pipeline, columns_of, form), len(vocabulary))


def _all_are(kinds: set[type], wanted: type) -> bool:
    return all(issubclass(kind, wanted) for kind in kinds)


def matrix_of(rows: Rows, width: int) -> Any:
    return as_configured(to_csr(rows, width))


def as_configured(matrix: Any) -> Any:
    """Return the kind of sparse matrix that scikit-learn is set to give."""
    kind = csr_array if get_config().get("sparse_interface") == "sparray" else csr_matrix
    return matrix if type(matrix) is kind else kind(matrix)
