"""Weighted means of word vectors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._counts.sparse import Matrix
from tfidf_c._native.strings import Strings


def weighted_means(weights: Matrix, terms: Strings, vectors: Any) -> NDArray[Any]:
    """Return sum(weight × vector) / sum(|weight|) of each row, over the terms that have one."""
    used = np.zeros(len(terms), bool)
    used[weights.indices] = True
    columns = np.flatnonzero(used)
    found, table = _look_up(terms.take(columns).tolist(), vectors)
    if not np.isfinite(table).all():
        raise ValueError("vectors holds NaN or infinite values")
    known = weights[:, columns[found]]
    sums = np.asarray(abs(known).sum(axis=1)).reshape(-1, 1)
    means: NDArray[Any] = known @ table.astype(weights.dtype, copy=False)
    np.divide(means, sums, out=means, where=sums > 0)
    return means


def _look_up(terms: list[str], vectors: Any) -> tuple[list[int], NDArray[Any]]:
    """Return which terms have a vector, and those vectors as rows."""
    if hasattr(vectors, "key_to_index"):  # gensim's KeyedVectors
        width = vectors.vector_size
    elif isinstance(vectors, Mapping) and vectors:
        width = np.size(next(iter(vectors.values())))
    elif isinstance(vectors, Mapping):
        raise ValueError("vectors is empty, so the length of a vector is unknown")
    else:
        raise TypeError(
            "vectors must be a mapping from term to vector, or gensim's KeyedVectors (a model's "
            f".wv), not {type(vectors).__name__}"
        )
    found = [position for position, term in enumerate(terms) if term in vectors]
    table = np.empty((len(found), width))
    for row, position in enumerate(found):
        vector = vectors[terms[position]]
        if np.shape(vector) != (width,):
            raise ValueError(
                f"the vector of {terms[position]!r} has shape {np.shape(vector)}, not ({width},)"
            )
        table[row] = vector
    return found, table
