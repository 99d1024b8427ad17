"""Turns what users pass, texts or matrices, into rows."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks
from tfidf_c._counts.counting import Tally, count
from tfidf_c._counts.vocabulary import Places, Vocabulary
from tfidf_c._join.keys import apart
from tfidf_c._join.matrices import measured, rows_of
from tfidf_c._native.counter import RowFormat
from tfidf_c._native.join import Rows
from tfidf_c._weighting import BM25, TfIdf, Weighting, formula


def checked(threshold: Any, analyzer: Any, weighting: Any, progress: Any) -> float:
    """Check the arguments that all joins take, and return the threshold."""
    checks.instance("analyzer", analyzer, Analyzer)
    checks.instance("weighting", weighting, TfIdf, BM25)
    checks.progress(progress)
    try:
        return checks.number("threshold", threshold, 0, 1)
    except ValueError as error:
        raise ValueError(f"{error}: it is a cosine, so write 80% as 0.8") from None


def is_matrix(items: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # slow to import, and texts do not need it
    return sparse is not None and bool(sparse.issparse(items))


def one_side(
    items: Any, analyzer: Analyzer, weighting: Weighting, keys: Iterable[Any] | None
) -> Rows:
    """Return the rows of a matrix, or of texts as a ``Vectorizer`` would weigh them."""
    if is_matrix(items):
        (rows,) = rows_of(items=items)
    else:
        tally = count(items, analyzer.pipeline)
        rows = weighed(tally, None, weighting, tally.vocabulary)
    return rows if keys is None else apart(rows, keys)


def two_sides(queries: Any, reference: Any, analyzer: Analyzer, weighting: Weighting) -> list[Rows]:
    """Return the rows of two matrices, or of two lists of texts weighed by the second."""
    if is_matrix(queries) and is_matrix(reference):
        return rows_of(queries=queries, reference=reference)
    if is_matrix(queries) or is_matrix(reference):
        raise TypeError("queries and reference must both be texts, or both be sparse matrices")
    left, right = count(queries, analyzer.pipeline), count(reference, analyzer.pipeline)
    corpus, right_columns, left_columns = widened(right.vocabulary, left.vocabulary)
    weighting = weighting.replace(norm=None)  # as an Index has them, for the same bits
    return [
        weighed(left, left_columns, weighting, corpus),
        weighed(right, right_columns, weighting, corpus),
    ]


def widened(corpus: Vocabulary, queries: Vocabulary) -> tuple[Vocabulary, Places, Places]:
    """Add the queries' terms to a corpus, at a df of 0. Also give each side's columns."""
    return corpus.merged(Vocabulary(queries.terms, np.zeros_like(queries.df), None, 0, 0))


def weighed(tally: Tally, columns: Places | None, weighting: Weighting, corpus: Vocabulary) -> Rows:
    weights = formula(weighting)
    idf = weights.idf(corpus.documents, corpus.df)
    arrays = tally.rows(RowFormat(np.float64, weights, idf, corpus.mean_length), columns)
    return measured("the weights", *arrays, len(idf))
