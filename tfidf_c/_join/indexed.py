"""An ``Index`` as the reference of a match."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from tfidf_c._base.text_input import Texts
from tfidf_c._counts.counting import count
from tfidf_c._join import inputs
from tfidf_c._join.matrices import measured
from tfidf_c._native.join import Vectors
from tfidf_c._search import Index, snapshot_of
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


def two_sides(queries: Texts, index: Index, measure: str) -> tuple[Vectors, Vectors, NDArray[Any]]:
    """Return the rows of the queries and of the documents, and the documents' ids."""
    snapshot = snapshot_of(index)
    documents, tally = snapshot.counts(), count(queries, snapshot.pipeline)
    corpus, own_columns, query_columns = inputs.widened(documents.vocabulary, tally.vocabulary)
    weighting, matrix = (
        inputs.weighting_for(measure, index.weighting).replace(norm=None),
        documents.matrix,
    )
    weights, columns = formula(weighting), own_columns.take(matrix.indices)
    idf = weights.idf(corpus.documents, corpus.df)
    weights.weigh(matrix.data, columns, matrix.indptr, idf, documents.sizes, corpus.mean_length)
    return (
        inputs.weighed(tally, query_columns, weighting, corpus),
        measured("the weights", matrix.indptr, columns, matrix.data, len(idf)),
        documents.ids,
    )
