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
from tfidf_c.dask._inputs import partitions, read
from tfidf_c.dask._stages import Stage, unique_name

if TYPE_CHECKING:
    from dask.array import Array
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
    (parts,) = partitions(texts)
    seen = read("count", counted, parts, shared).reduce(
        "merge", merged if settings.given is None else _added
    )
    ((vocabulary, pruned),) = seen.map("prune", _pruned, shared).compute()
    if settings.given is not None:
        vocabulary = replace(vocabulary, terms=settings.given)
    model = settings.unpruned_model(vocabulary)
    vectorizer._fit = Fit.of(settings, model, pruned)
    return vectorizer


def transform(vectorizer: Vectorizer, texts: Any) -> Array:
    """Return the texts' weights as a lazy Dask array, with a CSR block for each partition.

    The number of rows is unknown until ``compute_chunk_sizes`` is called.

    >>> import dask.bag
    >>> texts = dask.bag.from_sequence(["red kettle", "blue kettle"], npartitions=2)
    >>> transform(fit(Vectorizer(), texts), texts).compute().toarray().round(2)
    array([[0.  , 0.58, 0.81],
           [0.81, 0.58, 0.  ]])
    """
    from dask.array import Array
    from scipy.sparse import csr_matrix

    checks.instance("vectorizer", vectorizer, Vectorizer)
    model = vectorizer._model
    (parts,) = partitions(texts)
    # Sent as a task, not scattered, so that the scheduler can send it again if workers are lost.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        shared = Stage.shared("model", model).persist()
    blocks = read("transform", weighed, parts, shared, wrap=False)
    name = unique_name("matrix")
    graph = blocks.graph | {(name, number, 0): key for number, key in enumerate(blocks.keys)}
    chunks = (np.nan,) * len(blocks), (len(model.vocabulary.terms),)
    return Array(graph, name, chunks, meta=csr_matrix((0, 0), dtype=model.dtype))


def counted(texts: Any, settings: Settings) -> Vocabulary:
    return settings.count(texts, rows=False).vocabulary


def merged(*parts: Vocabulary) -> Vocabulary:
    return merge_all(parts)[0]


def weighed(texts: Any, model: Model) -> csr_matrix:
    return model.transform(texts)


def _added(*parts: Vocabulary) -> Vocabulary:
    """Merge counts of given terms. They are not sorted, so all must be seen to be one list."""
    return merged(*(replace(part, terms=parts[0].terms) for part in parts))


def _pruned(seen: Vocabulary, settings: Settings) -> tuple[Vocabulary, bool]:
    model, columns = settings.model_of(seen)
    return model.vocabulary, columns is not None
