"""An estimator's vocabulary: sorted terms until ``vocabulary_`` is read, then the user's dict."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, repeat
from numbers import Integral
from typing import Any

import numpy as np

from tfidf_c._analysis import Pipeline
from tfidf_c._counts.counting import are_few, count_known, count_mapped
from tfidf_c._counts.sparse import as_configured, to_csr
from tfidf_c._counts.vocabulary import Places
from tfidf_c._native.base import CData
from tfidf_c._native.counter import KEEP_ROWS, RowFormat, Rows
from tfidf_c._native.strings import Strings
from tfidf_c._native.vocabulary import columns_in
from tfidf_c.sklearn._pipelines import feature_pipeline
from tfidf_c.sklearn._reading import Reading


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

    def agrees_on(self, rows: Iterable[list[Any]], vocabulary: dict[Any, Any]) -> bool:
        """Whether a dict, changed or not, still gives these rows' features the same columns."""
        if self.mapping is None or len(self.mapping) != len(vocabulary):
            return False
        features = list(chain.from_iterable(rows))
        return list(map(self.mapping.get, features)) == list(map(vocabulary.get, features))

    def count(self, rows: Iterable[Any], pipeline: Pipeline, form: RowFormat) -> Any:
        return matrix_of(count_known(rows, pipeline, self.terms, form), len(self.terms))


def count_by_lookup(
    rows: Iterable[Any], reading: Reading, vocabulary: dict[Any, Any], form: RowFormat
) -> Any:
    """Look the terms up in a dict that the user may have changed, instead of checking all of it."""

    def of_numerals(numerals: Strings) -> Places:
        columns = list(map(int, numerals.tolist()))
        if columns and not -1 <= min(columns) <= max(columns) < len(vocabulary):
            raise ValueError("vocabulary_ has a column outside the matrix")
        return np.array(columns, np.int32)

    if are_few(rows):
        try:
            mapping = partial(columns_in, vocabulary)
            if counted := count_few(rows, reading.pipeline, mapping, form):
                return matrix_of(counted, len(vocabulary))
        except TypeError:  # an analyzer's features need not be text, and C takes no others
            if not reading.takes_features:
                raise
    numerals = (
        list(map(str, map(vocabulary.get, row, repeat(-1)))) for row in reading.features(rows)
    )
    return matrix_of(count_mapped(numerals, feature_pipeline(), of_numerals, form), len(vocabulary))


def count_few(
    rows: list[Any], pipeline: Pipeline, mapping: Callable[[CData], Places], form: RowFormat
) -> Rows | None:
    """Return None if two terms of a row meet in a column: they must add up before weighting."""
    counter = pipeline.borrow(rows, KEEP_ROWS)
    counted = counter.all_rows(form, mapping(counter.lent_terms()))
    pipeline.give_back(counter)
    same = (counted.columns[1:] == counted.columns[:-1]).nonzero()[0]
    return None if len(same) and not np.isin(same + 1, counted.starts).all() else counted


def _all_are(kinds: set[type], wanted: type) -> bool:
    return all(issubclass(kind, wanted) for kind in kinds)


def matrix_of(rows: Rows, width: int) -> Any:
    return as_configured(to_csr(rows, width))
