"""Whole-vocabulary kernels: merging sorted terms with their statistics, and hashing them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import threads
from tfidf_c._native import _objects
from tfidf_c._native.base import CData, check, ffi, lib, pointer
from tfidf_c._native.strings import PADDING, Strings

Counts = NDArray[np.uint64]
Places = NDArray[np.int32]

_RANGE_TERMS = 10_000  # outweigh the cost of handing them to a thread


def merge(
    lists: Sequence[tuple[Strings, Counts, Counts | None]],
) -> tuple[Strings, Counts, Counts | None, list[Places]]:
    """Unite sorted terms and add up their df and totals. Also give each list's places."""
    places = [np.empty(len(terms), np.int32) for terms, _, _ in lists]
    fields = [
        [terms.c[0], pointer(df), pointer(totals), pointer(out)]
        for (terms, df, totals), out in zip(lists, places, strict=True)
    ]
    merged = ffi.new("tfidf_vocabulary[]", fields), len(lists)
    ranges = min(max(map(len, places)), sum(map(len, places)) // _RANGE_TERMS)
    ranges = max(min(ranges, 2 * threads.get_threads()), 1)
    cuts = np.empty((ranges + 1, len(lists)), np.uint64)
    lib.tfidf_merge_cut(*merged, ranges, pointer(cuts))
    firsts = cuts.sum(axis=1).tolist()
    origins = ffi.from_buffer("tfidf_origin[]", np.empty(firsts[-1], np.uint64))
    bounds = np.zeros((ranges + 1, 2), np.uint64)
    extents = ffi.from_buffer("tfidf_extent[]", bounds)
    shares = [(pointer(cuts[at:]), origins + firsts[at], extents + at) for at in range(ranges)]

    threads.run(lambda s: check(lib.tfidf_merge_rank(*merged, s[0], s[1], s[2] + 1)), shares)
    count, size = bounds.cumsum(axis=0, out=bounds)[-1].tolist()
    if count >= 2**31:
        check(lib.TFIDF_TOO_LARGE)
    data, offsets = np.empty(size + len(PADDING), np.uint8), np.empty(count + 1, np.uint64)
    data[size:] = offsets[0] = 0
    df = np.empty(count, np.uint64)
    totals = None if any(kept is None for _, _, kept in lists) else np.empty(count, np.uint64)
    out = pointer(data), pointer(offsets), pointer(df), pointer(totals)
    threads.run(lambda share: lib.tfidf_merge_write(*merged, *share, *out), shares)
    return Strings(data, offsets), df, totals, places


def columns_by_id(ids: NDArray[np.uint32], places: Places | None, columns: Places | None) -> Places:
    """Return ``out`` with ``out[ids] = columns[places]``. None leaves numbers as they are."""
    out = np.empty(len(ids), np.int32)
    lib.tfidf_columns_by_id(pointer(ids), pointer(places), pointer(columns), len(ids), pointer(out))
    return out


def murmur3(strings: Strings) -> NDArray[np.int32]:
    hashes = np.empty(len(strings), np.int32)
    lib.tfidf_strings_murmur3(strings.c, pointer(hashes))
    return hashes


def hashed_columns(width: int, alternate_sign: bool, terms: CData) -> Places:
    """Return the hashing trick's columns for a ``tfidf_strings *``. ``-2 - column`` negates."""
    columns = np.empty(terms.count, np.int32)
    if not lib.tfidf_hashed_columns(terms, width, alternate_sign, pointer(columns)):
        "".join(Strings.copy_of(terms).tolist()).encode()  # a lone surrogate has no hash
    return columns


def columns_in(vocabulary: dict[Any, Any], terms: CData) -> Places:
    """Return the columns that a user's dict has for a ``tfidf_strings *``, or -1."""
    address = int(ffi.cast("uintptr_t", terms))
    return np.frombuffer(_objects.columns_in(vocabulary, address), np.int32)
