"""Results by the value of a field: facets, and the best hit for each value."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tfidf_c._native.search import Hit
from tfidf_c._search.metadata.values import OTHER, Key, Value, key_of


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


def keys_of(value: Value) -> set[Key]:
    """Return the keys of a value, or of a list's items, that can equal others."""
    keys = map(key_of, value if isinstance(value, list) else [value])
    return {key for key in keys if key[0] < OTHER}


def distinct_hits(hits: Iterable[Hit], field: str, seen: set[Key] | None = None) -> list[Hit]:
    """Drop each hit that shares a value with one kept before it. ``seen`` gains those values."""
    seen = set() if seen is None else seen
    kept = []
    for hit in hits:
        keys = keys_of(hit.metadata.get(field))
        if seen.isdisjoint(keys):
            seen |= keys
            kept.append(hit)
    return kept
