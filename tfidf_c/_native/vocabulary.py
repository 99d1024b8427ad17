"""Whole-vocabulary kernels: merging sorted terms, adding up their statistics, hashing them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.base import check, lib, pointer
from tfidf_c._native.strings import PADDING, Strings


def merge(a: Strings, b: Strings) -> tuple[Strings, NDArray[np.int32], NDArray[np.int32]]:
    """Unite two sorted lists of distinct strings, and give each string's place in the union."""
    places_a, places_b = np.empty(len(a), np.int32), np.empty(len(b), np.int32)
    data = np.empty(len(a.data) + len(b.data) + len(PADDING), np.uint8)
    offsets = np.empty(len(a) + len(b) + 1, np.uint64)
    places = pointer(places_a), pointer(places_b)
    count = lib.tfidf_strings_merge(a.c, b.c, *places, pointer(data), pointer(offsets))
    if count >= 2**31:
        check(lib.TFIDF_TOO_LARGE)
    return (
        Strings(data[: int(offsets[count]) + len(PADDING)], offsets[: count + 1]),
        places_a,
        places_b,
    )


def add_at(sums: NDArray[np.uint64], places: NDArray[np.int32], values: NDArray[np.uint64]) -> None:
    """Do ``sums[places] += values``, for places that lie in ``sums``."""
    lib.tfidf_add_at(pointer(sums), pointer(places), pointer(values), len(places))


def murmur3(strings: Strings) -> NDArray[np.int32]:
    hashes = np.empty(len(strings), np.int32)
    lib.tfidf_strings_murmur3(strings.c, pointer(hashes))
    return hashes
