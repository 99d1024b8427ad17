"""Results by the value of a field: facets, and the best hit for each value."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from tfidf_c._native.facets import Facet
from tfidf_c._native.search import Hit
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


def commonest(tallies: list[tuple[Facet, Any]], k: int | None) -> list[tuple[Any, int]]:
    """Return the first ``k`` of ``merged_facets``, given each segment's count for each code."""
    if len(tallies) < 2:
        return _counted(*tallies[0], k) if tallies else []
    *smaller, (facet, counts) = sorted(tallies, key=lambda tally: len(tally[0].values))
    others = [pair for tally in smaller for pair in _counted(*tally, None)]
    most = None if k is None else max(k, SEARCH_FROM * len(others))
    own = facet.commonest(counts, most)[::2]
    if len(own) == most:  # of the largest's other values, only those that others have can win
        shared = (bisect_left(facet.values, key_of(value), key=key_of) for value, _ in others)
        own = list({*own[:k], *shared} - {len(facet.values)})
    return merged_facets([[(facet.values[at], counts[at]) for at in own if counts[at]], others], k)


def _counted(facet: Facet, counts: Any, k: int | None) -> list[tuple[Any, int]]:
    pairs = facet.commonest(counts, k)
    return list(zip(map(facet.values.__getitem__, pairs[::2]), pairs[1::2], strict=True))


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
