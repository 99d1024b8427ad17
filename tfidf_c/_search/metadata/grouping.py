"""Results by the value of a field: facets, and the best hit for each value."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.search import Hit
from tfidf_c._search.metadata.columns import Facet
from tfidf_c._search.metadata.values import OTHER, Key, key_of

SEARCH_FROM = 8  # values of the largest segment for each of the others': then it is searched


def merged_facets(
    counted: Iterable[Iterable[tuple[Any, int]]], k: int | None
) -> list[tuple[Any, int]]:
    """Add up some lists of (value, count). The commonest come first, and ties in order of value."""
    totals: dict[Key, list[Any]] = {}
    for pairs in counted:
        for value, count in pairs:
            totals.setdefault(key_of(value), [value, 0])[1] += count
    order = sorted(totals, key=lambda key: (-totals[key][1], key))
    return [(totals[key][0], totals[key][1]) for key in order[:k]]


def commonest(
    facets: Sequence[Facet], counts: Sequence[NDArray[np.int64]], k: int | None
) -> list[tuple[Any, int]]:
    """Return the first ``k`` of ``merged_facets``, given each segment's count for each code."""
    held = [(facet, each[:-1]) for facet, each in zip(facets, counts, strict=True) if facet.values]
    if not held:
        return []
    *smaller, (facet, each) = sorted(held, key=lambda pair: len(pair[1]))
    others = [pair for its, tally in smaller for pair in _counted(its, tally, tally.nonzero()[0])]
    codes = each.nonzero()[0]
    if len(codes) > SEARCH_FROM * len(others):
        # Of the largest's values, only its own commonest and those that others have can win.
        codes = codes[(-each[codes]).argsort(kind="stable")[:k]]
        if not others:
            return _counted(facet, each, codes)
        shared = [bisect_left(facet.values, key_of(value), key=key_of) for value, _ in others]
        codes = np.union1d(codes, np.minimum(shared, len(each) - 1))
    return merged_facets([_counted(facet, each, codes[each[codes] > 0]), others], k)


def _counted(facet: Facet, counts: NDArray[np.int64], codes: NDArray[Any]) -> list[tuple[Any, int]]:
    values = map(facet.values.__getitem__, codes.tolist())
    return list(zip(values, counts[codes].tolist(), strict=True))


def distinct_hits(
    hits: Iterable[Hit], field: str, seen: set[Key] | None = None, most: int | None = None
) -> list[Hit]:
    """Drop each hit that shares a value with one kept before it. ``seen`` gains those values."""
    seen = set() if seen is None else seen
    kept: list[Hit] = []
    for hit in hits:
        if len(kept) == most:
            break
        value = hit.metadata.get(field)
        keys = map(key_of, value if isinstance(value, list) else [value])
        comparable = {key for key in keys if key[0] < OTHER}
        if seen.isdisjoint(comparable):
            seen |= comparable
            kept.append(hit)
    return kept
