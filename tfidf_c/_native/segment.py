"""Segments of the inverted index. NumPy owns their arrays, and C fills and reads them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import threads
from tfidf_c._base.lazy import cached_property
from tfidf_c._native.base import CData, check, ffi, lib, pointer
from tfidf_c._native.counter import Rows
from tfidf_c._native.strings import PADDING, Strings
from tfidf_c._native.weight import Formula

MOST_DOCUMENTS = 2**31 - 1
_THREADS_FROM = 200_000  # postings: fewer are inverted before a thread could start
_MOST_SHARES = 8  # of the terms: every share costs a pass over the rows
# The arrays of a segment, as the fields of tfidf_segment name them.
POSTING_ARRAYS = {
    "starts": np.uint64,
    "rows": np.uint32,
    "counts": np.uint8,
    "large_postings": np.uint64,
    "large_counts": np.uint32,
}


class RowSet:
    """Some of a segment's rows: ``mask`` for NumPy, and a bitmap for C."""

    def __init__(self, mask: NDArray[np.bool_]) -> None:
        self.mask = mask
        packed = np.zeros(-(-len(mask) // 32) * 4, np.uint8)
        packed[: -(-len(mask) // 8)] = np.packbits(mask, bitorder="little")
        self.c: CData = ffi.from_buffer("uint32_t[]", packed)


def bitmap(rows: RowSet | None) -> CData:
    return ffi.NULL if rows is None else rows.c


class Segment:
    """The postings of some documents. ``sizes`` has each one's length and largest count."""

    def __init__(
        self, terms: Strings, sizes: NDArray[np.uint32], arrays: dict[str, NDArray[Any]]
    ) -> None:
        self.terms = terms
        self.sizes = np.ascontiguousarray(sizes)
        self.arrays = arrays
        self.documents = len(sizes)
        self.postings = len(arrays["rows"])
        fields = {name: pointer(array) for name, array in arrays.items()}
        fields["sizes"] = ffi.from_buffer("tfidf_document[]", self.sizes)
        fields.update(terms=terms.c[0], documents=len(sizes), large=len(arrays["large_counts"]))
        self.c: CData = ffi.new("tfidf_segment *", fields)

    @classmethod
    def inverted(
        cls, terms: Strings, df: NDArray[np.uint64], rows: Rows, sizes: NDArray[np.uint32]
    ) -> Segment:
        """Build from rows of uint32 counts. The terms are sorted, and each has a ``df`` above 0."""
        large = 0
        if sizes[:, 1].max(initial=0) >= lib.TFIDF_LARGE_COUNT:
            large = int(np.count_nonzero(rows.values >= lib.TFIDF_LARGE_COUNT))
        arrays = _unfilled(len(df), len(rows.values), large)
        arrays["starts"][0] = 0
        np.cumsum(df, dtype=np.uint64, out=arrays["starts"][1:])
        segment = cls(terms, sizes, arrays)
        matrix = pointer(rows.starts), pointer(rows.columns), pointer(rows.values)

        def fill(share: tuple[int, int]) -> None:
            check(lib.tfidf_segment_invert(segment.c, *matrix, *share))

        if segment.postings < _THREADS_FROM:
            fill((0, len(terms)))
        else:
            shares = min(threads.get_threads(), _MOST_SHARES)
            even = np.arange(shares + 1, dtype=np.uint64) * segment.postings // shares
            threads.run(fill, pairwise(arrays["starts"].searchsorted(even).tolist()))
        if large:
            lib.tfidf_segment_list_large(segment.c, *matrix)
        return segment

    @classmethod
    def checked(
        cls, terms: Strings, sizes: NDArray[np.uint32], arrays: dict[str, NDArray[Any]]
    ) -> Segment:
        """Rebuild from a file's arrays, which are of the right types but may hold anything."""
        lengths = {name: len(array) for name, array in arrays.items()}
        if lengths != _lengths(len(terms), lengths["rows"], lengths["large_counts"]):
            check(lib.TFIDF_DAMAGED)
        segment = cls(terms, sizes, arrays)
        check(lib.tfidf_segment_check(segment.c, segment.postings))
        return segment

    @classmethod
    def merged(cls, parts: Sequence[tuple[Segment, RowSet | None]]) -> Segment:
        """Join the given rows (None: all) of each segment, in order."""
        segments = [segment for segment, _ in parts]
        kept = [each.sizes if live is None else each.sizes[live.mask] for each, live in parts]
        sizes = np.concatenate([np.empty((0, 2), np.uint32), *kept])
        terms = sum(len(each.terms) for each in segments)
        postings = sum(
            each.postings if live is None else int(each.df(live).sum()) for each, live in parts
        )
        arrays = _unfilled(terms, postings, sum(each.c.large for each in segments))
        text = np.zeros(sum(len(each.terms.data) for each in segments) + len(PADDING), np.uint8)
        offsets = np.empty(terms + 1, np.uint64)

        made = ffi.new("tfidf_segment *", {name: pointer(array) for name, array in arrays.items()})
        sources = ffi.new("tfidf_part[]", [[each.c, bitmap(live)] for each, live in parts])
        check(lib.tfidf_segment_merge(sources, len(parts), made, pointer(text), pointer(offsets)))
        terms = made.terms.count
        for name, length in _lengths(terms, postings, made.large).items():
            if length < len(arrays[name]):
                arrays[name] = arrays[name][:length].copy()
        text = text[: int(offsets[terms]) + len(PADDING)].copy()
        return cls(Strings(text, offsets[: terms + 1].copy()), sizes, arrays)

    @cached_property
    def prefixes(self) -> CData:
        prefixes = pointer(np.empty(len(self.terms), np.uint64))
        lib.tfidf_segment_prefixes(self.c, prefixes)
        return prefixes

    def find(self, strings: Strings) -> NDArray[np.int32]:
        """Return the term that each string is, or -1."""
        terms = np.empty(len(strings), np.int32)
        lib.tfidf_segment_find(self.c, self.prefixes, strings.c, pointer(terms))
        return terms

    def df(self, live: RowSet | None, terms: NDArray[np.int32] | None = None) -> NDArray[np.uint64]:
        """Return how many live rows hold each term, or each of ``terms`` (0 for -1)."""
        if terms is None:
            terms = np.arange(len(self.terms), dtype=np.int32)
        df = np.empty(len(terms), np.uint64)
        lib.tfidf_segment_df(self.c, bitmap(live), pointer(terms), len(terms), pointer(df))
        return df

    def norms(
        self, formula: Formula, idf: NDArray[np.float64], mean_length: float
    ) -> NDArray[np.float64]:
        """Return each row's sum of squared weights (l2) or of their magnitudes (l1)."""
        norms = np.empty(self.documents)
        lib.tfidf_segment_norms(self.c, formula.c, pointer(idf), mean_length, pointer(norms))
        return norms

    def row(self, row: int) -> tuple[NDArray[np.int32], NDArray[np.uint32]]:
        """Return one document's terms and their counts."""
        row_starts, columns = self._terms_by_row
        terms = columns[row_starts[row] : row_starts[row + 1]]
        counts = np.empty(len(terms), np.uint32)
        lib.tfidf_segment_counts(self.c, row, pointer(terms), len(terms), pointer(counts))
        return terms, counts

    @cached_property
    def _terms_by_row(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        row_starts = np.empty(self.documents + 1, np.int64)
        columns = np.empty(self.postings, np.int32)
        lib.tfidf_segment_terms_by_row(self.c, pointer(row_starts), pointer(columns))
        return row_starts, columns


def _lengths(terms: int, postings: int, large: int) -> dict[str, int]:
    return dict(zip(POSTING_ARRAYS, (terms + 1, postings, postings, large, large), strict=True))


def _unfilled(terms: int, postings: int, large: int) -> dict[str, NDArray[Any]]:
    lengths = _lengths(terms, postings, large)
    return {name: np.empty(lengths[name], dtype) for name, dtype in POSTING_ARRAYS.items()}
