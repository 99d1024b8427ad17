"""Putting the results of several partitions in the order of one machine's."""

from __future__ import annotations

from itertools import chain
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from tfidf_c._matches import Matches
from tfidf_c._search import Hit
from tfidf_c._search.metadata import distinct_hits


def best_first(left: NDArray[np.int64], score: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return the order by ``left`` and then falling score. Ties stay as they are.

    Complex numbers sort by one part and then the other, and a stable sort only merges runs that
    are in order already. ``lexsort`` would sort everything twice.
    """
    keys = np.empty(len(left), np.complex128)
    keys.real, keys.imag = left, -score
    return keys.argsort(kind="stable")


# Shards come in order of insertion and both sorts are stable, so ties fall as in one index.


def best_hits(k: int, *found: list[Hit]) -> list[Hit]:
    return sorted(chain.from_iterable(found), key=attrgetter("score"), reverse=True)[:k]


def best_matches(k: int, *found: Matches, offset: int = 0) -> Matches:
    """Return each query's best ``k``, without the first ``offset`` of them."""
    left, right, score = (
        np.concatenate([getattr(each, name) for each in found])
        for name in ("left", "right", "score")
    )
    order = best_first(left, score)
    left = left[order]
    ranks = np.arange(len(left)) - left.searchsorted(left)
    kept = (ranks >= offset) & (ranks < min(k, len(left)))
    return Matches(left[kept], right[order[kept]], score[order[kept]], found[0].shape)


def best_distinct(k: int, field: str, *found: list[Hit] | None) -> list[Hit] | None:
    """Merge the shards' distinct hits, or return None if that could be wrong.

    A hit with several values may have hidden others in its shard, and now be dropped itself.
    """
    hits = [hit for each in found for hit in each or ()]
    values = (hit.metadata.get(field) for hit in hits)
    if None in found or any(isinstance(value, list) and len(value) > 1 for value in values):
        return None
    return distinct_hits(best_hits(len(hits), hits), field, most=k)
