"""An ``Index`` as the reference of a match."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._counting import count
from tfidf_c._join import inputs
from tfidf_c._join.matrices import measured
from tfidf_c._native.join import Rows
from tfidf_c._search import Index
from tfidf_c._search.parts import merged_segment
from tfidf_c._texts import Texts
from tfidf_c._vocabulary import Vocabulary
from tfidf_c._weighting import formula

# With a query for every so many documents, a join repays the copying of the index into rows.
JOIN_FROM_ONE_IN = 50


def check_index(index: Index, queries: Any, **chosen: tuple[Any, Any]) -> None:
    """Refuse what cannot be matched against. ``chosen`` has each setting's value and default."""
    if index.weighting.norm != "l2":
        raise ValueError(
            "match needs an index that scores by cosine: build it with "
            "Index(Analyzer.chars(3), TfIdf()), or use its search_many"
        )
    if inputs.is_matrix(queries):
        raise TypeError("queries must be texts where the reference is an Index")
    for name, (value, default) in chosen.items():
        if value not in (default, getattr(index, name)):
            raise ValueError(f"an Index brings its own {name}, so pass no other")


def two_sides(queries: Texts, index: Index) -> tuple[Rows, Rows, NDArray[Any]]:
    """Return the rows of the queries and of the documents, and the documents' ids."""
    from scipy.sparse import csc_matrix

    index = index._with(snapshot := index._snapshot)  # other threads may go on changing theirs
    segment, tally = merged_segment(snapshot.parts), count(queries, index.analyzer.pipeline)
    own = Vocabulary(segment.terms, segment.df(None), None, len(index), snapshot.total_length)
    corpus, own_columns, query_columns = inputs.widened(own, tally.vocabulary)
    weighting = index.weighting.replace(norm=None)

    postings = segment.arrays
    counts = postings["counts"].astype(np.float64)
    counts[postings["large_postings"]] = postings["large_counts"]
    by_term = counts, postings["rows"].view(np.int32), postings["starts"].view(np.int64)
    matrix = csc_matrix(by_term, shape=(len(index), len(segment.terms))).tocsr()
    weights, columns = formula(weighting), own_columns.take(matrix.indices)
    idf = weights.idf(corpus.documents, corpus.df)
    weights.weigh(matrix.data, columns, matrix.indptr, idf, segment.sizes, corpus.mean_length)
    return (
        inputs.weighed(tally, query_columns, weighting, corpus),
        measured("the weights", matrix.indptr, columns, matrix.data, len(idf)),
        np.array(index.ids(), object if snapshot.id_kind is str else np.int64),
    )
