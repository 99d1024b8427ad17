"""The join of two blocks of one weighted matrix, for work that is spread over machines."""

from __future__ import annotations

from typing import Any

from tfidf_c._join import engine
from tfidf_c._join.keys import apart, both_apart
from tfidf_c._join.matrices import rows_of
from tfidf_c._matches import Matches
from tfidf_c._native.join import Rules


def block_pairs(
    left: Any, right: Any | None, threshold: float, left_keys: Any = None, right_keys: Any = None
) -> Matches:
    """Return the pairs between two sparse matrices, or within ``left`` if ``right`` is None.

    Rows are numbered within their block, and their number has no limit. A score depends on its two
    rows alone, so it has the bits that ``pairs`` gives it in the whole matrix.
    """
    if right is None:
        (rows,) = rows_of(left=left)
        if left_keys is not None:
            rows = apart(rows, left_keys)
        join, scope = engine.plan(rows, rows, threshold, rising=False), "later"
    else:
        rows, others = rows_of(left=left, right=right)
        if left_keys is not None:
            rows, others = both_apart(rows, others, (left_keys, right_keys))
        join, scope = engine.plan(rows, others, threshold), "all"
    found = engine.joined(engine.stream(join, Rules(scope), engine.every_row(rows)))
    return engine.as_matches(rows, join.right, found.left(), found.right, found.scores)
