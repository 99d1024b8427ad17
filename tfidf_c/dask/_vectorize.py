"""Fitting a ``Vectorizer`` on the workers, and transforming there."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import dask
import numpy as np

from tfidf_c._base import checks
from tfidf_c._counts.vocabulary import Vocabulary, merge_all
from tfidf_c._vectorize import Vectorizer
from tfidf_c._vectorize.fitting import Fit, Settings
from tfidf_c._vectorize.model import Model
from tfidf_c.dask._inputs import SHUFFLED, partitions
from tfidf_c.dask._pinning import pinned_rows
from tfidf_c.dask._stages import Stage

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def fit(vectorizer: Vectorizer, texts: Any) -> Vectorizer:
    """Fit a vectorizer on a Bag or Series of texts, and return it.

    The workers count, merge and prune. Only the terms that stay come back.

    >>> import dask.bag
    >>> texts = dask.bag.from_sequence(["red kettle", "blue kettle", "red pan"], npartitions=2)
    >>> fit(Vectorizer(min_df=2), texts).vocabulary_
    {'kettle': 0, 'red': 1}
    """
    checks.instance("vectorizer", vectorizer, Vectorizer)
    settings = vectorizer._settings()
    shared = Stage.shared("settings", settings)
    counts = partitions(texts).read("count", counted, shared)
    seen = counts.reduce("merge", merged if settings.given is None else _added)
    ((vocabulary, pruned),) = seen.map("prune", _pruned, shared).compute()
    if settings.given is not None:
        vocabulary = replace(vocabulary, terms=settings.given)
    model = settings.unpruned_model(vocabulary)
    vectorizer._fit = Fit.of(settings, model, pruned)
    return vectorizer


def transform(vectorizer: Vectorizer, texts: Any, *, ids: Any = None, labels: Any = None) -> Any:
    """Return the texts' weights as a lazy Dask array, with a CSR block for each partition.

    With ``ids`` or ``labels``, which are partitioned like the texts, return a tuple: the matrix,
    then an array of each, in step with its rows. After a shuffle one of them is needed, and the
    rows are read at once and kept. Their number is unknown until ``compute_chunk_sizes``.

    >>> import dask.bag
    >>> rows = dask.bag.from_sequence([("a", "red kettle"), ("b", "blue kettle")], npartitions=2)
    >>> texts = rows.pluck(1)
    >>> matrix, ids = transform(fit(Vectorizer(), texts), texts, ids=rows.pluck(0))
    >>> matrix.compute().toarray().round(2), ids.compute().tolist()
    (array([[0.  , 0.58, 0.81],
           [0.81, 0.58, 0.  ]]), ['a', 'b'])
    """
    from tfidf_c.dask._arrays import column_of, matrix_of

    checks.instance("vectorizer", vectorizer, Vectorizer)
    model = vectorizer._model
    source = partitions(texts, ids=ids, labels=labels)
    if source.shuffled:
        if ids is None and labels is None:
            raise ValueError(SHUFFLED)
        source = pinned_rows(source)  # or arrays that are computed apart would differ in order
    # Sent as a task, not scattered, so that the scheduler can send it again if workers are lost.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        shared = Stage.shared("model", model).persist()
    blocks, heights = (
        source.read("transform", _weighed, shared, wrap=False),
        [np.nan] * len(source.stage),
    )
    matrix = matrix_of(blocks, heights, len(model.vocabulary.terms), model.dtype)
    columns = [
        column_of(source.stage, place, heights, getattr(column, "dtype", None))
        for place, column in enumerate((ids, labels), 1)
        if column is not None
    ]
    return (matrix, *columns) if columns else matrix


def merged(*vocabularies: Vocabulary) -> Vocabulary:
    return merge_all(vocabularies)[0]


def counted(texts: Any, settings: Settings) -> Vocabulary:
    return settings.count(texts, rows=False).vocabulary


def _weighed(texts: Any, ids: Any, labels: Any, model: Model) -> csr_matrix:
    return model.transform(texts)


def _added(*vocabularies: Vocabulary) -> Vocabulary:
    """Merge counts of given terms. They are not sorted, so all must be seen to be one list."""
    return merged(*(replace(each, terms=vocabularies[0].terms) for each in vocabularies))


def _pruned(seen: Vocabulary, settings: Settings) -> tuple[Vocabulary, bool]:
    model, columns = settings.model_of(seen)
    return model.vocabulary, columns is not None
