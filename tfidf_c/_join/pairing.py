"""Every pair of rows that reaches a threshold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks
from tfidf_c._base.threads import Progress
from tfidf_c._join import engine, inputs
from tfidf_c._join.own import SelfJoin
from tfidf_c._matches import Matches
from tfidf_c._native.join import Nearest
from tfidf_c._weighting import Weighting

_REMEDY = "raise the threshold, take them in batches from iter_pairs, or use groups"


def pairs(
    items: Any,
    threshold: float,
    *,
    analyzer: Analyzer = Analyzer(),
    weighting: Weighting = inputs.DEFAULT_WEIGHTING,
    measure: str = "cosine",
    columns: Any = None,
    keys: Any = None,
    progress: Progress | None = None,
) -> Matches:
    """Find every pair of rows whose score is positive and at least ``threshold``.

    Each pair comes once, with ``left < right``. More than 100 million pairs are a ValueError;
    ``iter_pairs`` and ``groups`` have no such limit.

    Args:
        items: texts; a SciPy sparse matrix, which is used as it is; or a table, with ``columns``.
        measure: "cosine" of the weights; "jaccard", shared distinct terms over all distinct terms;
            or "containment", shared over the smaller row's. The last two use no ``weighting``.
        columns: the table's columns to compare, each on its own: a list of names, or their
            weights, as in ``{"name": 3, "address": 1}``.
        keys: one value per row, or the names of the table's columns that hold them. Only rows of
            equal keys are compared.

    >>> list(pairs(["green tea", "black coffee", "Tea, green"], 0.8))
    [(0, 2, 1.0)]
    >>> list(pairs(["hot green tea", "green tea, not hot"], 0.7, measure="jaccard"))
    [(0, 1, 0.75)]
    """
    threshold = inputs.checked(threshold, analyzer, weighting, progress, measure)
    own = SelfJoin(inputs.Comparison(measure, analyzer, weighting, columns, keys), items, threshold)
    join = own.plan(rising=False)
    equal = np.bincount(join.chains.heads)
    engine.check_size(int((equal * (equal - 1) // 2).sum()), _REMEDY)
    found = engine.collect(own.later(join, progress), _REMEDY)
    return own.matches(found.left(), found.right, found.scores)


def iter_pairs(
    items: Any,
    threshold: float,
    *,
    analyzer: Analyzer = Analyzer(),
    weighting: Weighting = inputs.DEFAULT_WEIGHTING,
    measure: str = "cosine",
    columns: Any = None,
    keys: Any = None,
    batch_size: int = 250_000,
    progress: Progress | None = None,
) -> Iterator[Matches]:
    """Find the same as ``pairs``, in order, and yield it ``batch_size`` pairs at a time.

    Memory does not grow with the number of pairs. The last batch may be shorter, and none is empty.

    >>> [len(batch) for batch in iter_pairs(["green tea"] * 5, 0.9, batch_size=4)]
    [4, 4, 2]
    """
    batch_size = checks.whole_number("batch_size", batch_size, 1)
    threshold = inputs.checked(threshold, analyzer, weighting, progress, measure)
    own = SelfJoin(inputs.Comparison(measure, analyzer, weighting, columns, keys), items, threshold)
    if inputs.is_matrix(items):
        own.rows = own.rows.copy()  # the caller may change the matrix between batches
    return _batches(own, own.later(own.plan(rising=False), progress), batch_size)


def _batches(own: SelfJoin, pieces: Iterator[Nearest], size: int) -> Iterator[Matches]:
    held, count = [], 0
    for found in pieces:
        held.append((found.left(), found.right, found.scores))
        count += len(found.right)
        if count >= size:
            left, right, scores = map(np.concatenate, zip(*held, strict=True))
            whole, count = count - count % size, count % size
            held = [(left[whole:], right[whole:], scores[whole:])]
            for batch in (slice(at, at + size) for at in range(0, whole, size)):
                yield own.matches(left[batch], right[batch], scores[batch].copy())
    if count:
        yield own.matches(*map(np.concatenate, zip(*held, strict=True)))
