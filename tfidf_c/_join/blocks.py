"""Joins of the blocks of one weighted matrix, for work that is spread over machines."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._join import engine
from tfidf_c._join.grouping import connected_labels
from tfidf_c._join.keys import apart, both_apart
from tfidf_c._join.matrices import rows_of
from tfidf_c._matches import Matches
from tfidf_c._native.join import Scope, Vectors, flatten_components, merge_components

Numbers = NDArray[np.int64]


def block_pairs(
    left: Any,
    right: Any | None,
    threshold: float,
    left_keys: Any = None,
    right_keys: Any = None,
    measure: str = "cosine",
) -> Matches:
    """Return the pairs between two sparse matrices, or within ``left`` if ``right`` is None.

    Rows are numbered within their block, and their number has no limit. A score depends on its two
    rows alone, so it has the bits that ``pairs`` gives it in the whole matrix.
    """
    rows, others = _vectors(left, right, left_keys, right_keys, measure)
    join = engine.plan(rows, others, threshold, measure, rising=right is not None)
    scope = Scope("later" if right is None else "all")
    found = engine.joined(engine.stream(join, scope, engine.every_row(rows)))
    return engine.as_matches(rows, others, found.left(), found.right, found.scores)


def block_labels(
    block: Any, threshold: float, keys: Any = None, measure: str = "cosine"
) -> Numbers:
    """Return the first row of each row's connected group, without holding the block's pairs."""
    rows, _ = _vectors(block, None, keys, None, measure)
    join = engine.plan(rows, rows, threshold, measure, equal_only=True)
    return connected_labels(join, None).astype(np.int64)


def connected(rows: int, left: NDArray[Any], right: NDArray[Any]) -> Numbers:
    """Return the first row that any chain of these pairs joins to each row."""
    labels = np.arange(rows, dtype=np.uint32)
    merge_components(labels, left.astype(np.uint32), right.astype(np.uint32))
    flatten_components(labels)
    return labels.astype(np.int64)


def _vectors(
    left: Any, right: Any | None, left_keys: Any, right_keys: Any, measure: str
) -> list[Vectors]:
    if right is None:
        (rows,) = rows_of(measure, left=left)
        return [rows if left_keys is None else apart(rows, left_keys)] * 2
    rows, others = rows_of(measure, left=left, right=right)
    return (
        [rows, others] if left_keys is None else both_apart(rows, others, (left_keys, right_keys))
    )
