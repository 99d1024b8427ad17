"""Results by the value of a field: facets, and the best hit for each value."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.search import Hit
from tfidf_c._search.metadata.columns import Facet
from tfidf_c._search.metadata.values import OTHER, Key, key_of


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
    if len(held) != 1:
        return merged_facets((_counted(facet, each, each.nonzero()[0]) for facet, each in held), k)
    ((facet, each),) = held
    codes = each.nonzero()[0]
    return _counted(facet, each, codes[(-each[codes]).argsort(kind="stable")[:k]])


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
