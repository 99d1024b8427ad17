"""A segment as C sees it, and what C reads from and writes for one. See csrc/index/api.h."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native import base
from tfidf_c._native.base import CData, copied, ffi, lib, owned, pointer, pointer_type
from tfidf_c._native.counter import Counter
from tfidf_c._native.strings import PADDING, Strings, Table
from tfidf_c._native.weight import Formula

MOST_DOCUMENTS = 2**31 - 1
PAGE: int = lib.TFIDF_PAGE
TERMS: int = lib.TFIDF_TERMS
WORDS: int = lib.TFIDF_WORDS
IDS: int = lib.TFIDF_IDS

# The sections that a view holds in memory, in C's order. Each dictionary's is at its kind.
HELD_SECTIONS = "terms", "words", "ids", "lengths", "long_rows", "largest_counts"

_SEGMENT, _SEGMENTS = pointer_type("tfidf_segment"), ffi.typeof("tfidf_segment[]")
_READ_PAGES = lib.tfidf_read_pages

stamps = count(1)  # each names something for C's cache

_failed_read = threading.local()


class PagedBlob(Protocol):
    """A blob, whose ``data`` is None unless it is in memory."""

    size: int
    data: Any

    def read_pages(self, offset: int, into: memoryview) -> None: ...


def remember_error(kind: Any, error: BaseException, traceback: Any) -> None:
    _failed_read.error = error


@ffi.def_extern(error=False, onerror=remember_error)  # type: ignore[untyped-decorator]
def tfidf_read_pages(handle: CData, offset: int, size: int, into: CData) -> bool:
    ffi.from_handle(handle).read_pages(offset, memoryview(ffi.buffer(into, size)))
    return True


def check(status: int) -> None:
    """Raise what a status stands for, or what reading the file for that call raised."""
    if status and hasattr(_failed_read, "error"):
        raise vars(_failed_read).pop("error")
    base.check(status)


class PostingLayout(NamedTuple):
    """The fields of a ``tfidf_layout``."""

    positions: bool = False
    weighted: bool = False
    field_bits: int = 0


ROWS_ONLY = PostingLayout()


class RowSet:
    """Some of a segment's rows, as a bitmap."""

    def __init__(self, bits: Any, rows: int) -> None:
        self.rows = rows
        self.bits = np.zeros(-(-rows // 32) * 4, np.uint8)
        self.bits[: -(-rows // 8)] = bits
        if rows % 8:
            self.bits[rows // 8] &= (1 << rows % 8) - 1
        self.c: CData = ffi.from_buffer("uint32_t[]", self.bits)
        self.stamp = next(stamps) % (2**32 - 1) + 1

    @classmethod
    def of(cls, mask: NDArray[np.bool_]) -> RowSet:
        return cls(np.packbits(mask, bitorder="little"), len(mask))

    @property
    def mask(self) -> NDArray[np.bool_]:
        """A new array, with True for each row of the set."""
        return np.unpackbits(self.bits, count=self.rows, bitorder="little").view(bool)

    def __and__(self, other: RowSet) -> RowSet:
        return RowSet((self.bits & other.bits)[: -(-self.rows // 8)], self.rows)

    def __or__(self, other: RowSet) -> RowSet:
        return RowSet((self.bits | other.bits)[: -(-self.rows // 8)], self.rows)

    def __invert__(self) -> RowSet:
        return RowSet(~self.bits[: -(-self.rows // 8)], self.rows)

    def has(self, rows: NDArray[Any]) -> NDArray[np.bool_]:
        return (self.bits[rows >> 3] >> (rows & 7) & 1).astype(bool)  # type: ignore[no-any-return]


def numbers_in_c(numbers: NDArray[Any] | None) -> list[Any]:
    """The fields of a ``tfidf_numbers``. They borrow the array."""
    return [ffi.NULL, 0] if numbers is None else [ffi.from_buffer(numbers), numbers.itemsize]


class View:
    """A ``tfidf_segment`` with all its rows live, and all that it borrows.

    ``held`` is the part of its blob from ``start`` on that has the ``HELD_SECTIONS``.
    """

    def __init__(
        self,
        blob: PagedBlob,
        held: memoryview,
        start: int,
        sections: Mapping[str, Sequence[int]],
        layout: PostingLayout,
        rows: int,
        mean_length: float,
    ) -> None:
        places: list[int] = []
        for name in HELD_SECTIONS:
            offset, size = sections.get(name, (start, 0))
            places += (offset - start) % 2**64, size
        self._borrowed = address, data, handle = (
            _address_of(held),
            ffi.NULL if blob.data is None else _address_of(blob.data),
            ffi.new_handle(blob),
        )
        fields = {"blob": [blob.size, data, _READ_PAGES, handle], "layout": layout, "rows": rows}
        self.c: CData = ffi.new(_SEGMENT, fields)
        self.c.own_mean_length = mean_length
        check(lib.tfidf_segment_hold(self.c, address, len(held), places))

    def sizes(self, rows: NDArray[Any] | None = None) -> NDArray[np.uint32]:
        """Return the length and the largest count (or 0) of some rows (None: all)."""
        sizes = np.empty((self.c.rows if rows is None else len(rows), 2), np.uint32)
        wanted = pointer(None if rows is None else rows.astype(np.uint32))
        into = ffi.from_buffer("tfidf_document[]", sizes)
        lib.tfidf_segment_sizes(self.c, wanted, len(sizes), into)
        return sizes

    def blocks(self, kind: int) -> NDArray[np.uint64]:
        """Return the fields of each ``tfidf_block`` of a dictionary, and of its end."""
        dictionary = self.c.dictionaries[kind]
        return copied(dictionary.blocks, 3 * (dictionary.count + 1), np.uint64).reshape(-1, 3)

    def first_keys(self, kind: int) -> Strings:
        """Return the first key of each block of a dictionary."""
        starts = self.blocks(kind)[:, 0].copy()
        keys = copied(self.c.dictionaries[kind].keys, int(starts[-1]) + len(PADDING), np.uint8)
        return Strings(keys, starts)


def _address_of(data: memoryview) -> CData:
    """Through an array: the cycle collector would clear a memoryview that cffi still holds."""
    return pointer(np.frombuffer(data, np.uint8))


class Views:
    """An array of ``tfidf_segment``, each with its live rows (None: all)."""

    def __init__(self, segments: Iterable[tuple[View, RowSet | None]]) -> None:
        self._borrowed = segments = list(segments)
        self.c: CData = ffi.new(_SEGMENTS, [view.c[0] for view, _ in segments])
        for c, (_, live) in zip(self.c, segments, strict=True):
            if live is not None:
                c.live, c.live_stamp = live.c, live.stamp

    def __len__(self) -> int:
        return len(self._borrowed)

    def terms(self) -> tuple[Strings, NDArray[np.uint64]]:
        """Return the terms that a live row has, and how many do."""
        found, _scan = _scanned(lib.tfidf_scan_terms, self.c, len(self))
        terms = _checked(found.keys)
        if not terms.are_ascending():
            check(lib.TFIDF_DAMAGED)
        return terms, copied(found.numbers, len(terms), np.uint64)

    def find(
        self, kind: int, keys: Strings, rows: NDArray[np.uint32] | None = None
    ) -> NDArray[np.uint64]:
        """Return how many live rows have each key, and put the last of them in ``rows``."""
        df = np.zeros(len(keys), np.uint64)
        for number in range(len(self)):
            check(lib.tfidf_find_keys(self.c + number, kind, keys.c, pointer(df), pointer(rows)))
        return df

    def new_rows(self) -> NDArray[np.uint32] | None:
        """Return each row's number in a merge, unless no row is deleted."""
        if all(live is None for _, live in self._borrowed):
            return None
        rows = np.empty(sum(c.rows for c in self.c), np.uint32)
        lib.tfidf_renumber(self.c, len(self), pointer(rows))
        return rows


def _scanned(function: Any, *arguments: Any) -> tuple[CData, CData]:
    """Return what a scan finds, and the owner of its memory."""
    scan = owned(lib.tfidf_scan_new(), lib.tfidf_scan_free)
    check(function(scan, *arguments))
    return lib.tfidf_scan_contents(scan), scan


def _checked(strings: CData) -> Strings:
    copy = Strings.copy_of(strings)
    return copy if copy.data.max(initial=0) < 128 else Strings.checked(copy.data, copy.offsets)


def keys_of(view: View, kind: int) -> tuple[Strings, Strings]:
    """Return a dictionary's keys, less stop words, and their stems if they are words."""
    found, _scan = _scanned(lib.tfidf_scan_keys, view.c, kind)
    return _checked(found.keys), _checked(found.stems)


def rows_of(view: View, first: int, rows: int) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """Return where each of some rows starts, and their (term, count) pairs. See ``keys_of``."""
    found, _scan = _scanned(lib.tfidf_scan_rows, view.c, first, rows)
    starts = copied(found.numbers, rows + 1, np.int64)
    return starts, copied(found.entries, 2 * int(starts[-1]), np.uint32).reshape(-1, 2)


def stems_in(view: View, words: Strings) -> list[str]:
    """Return each word's saved stem, or an empty one."""
    found, _scan = _scanned(lib.tfidf_scan_stems, view.c, words.c)
    return _checked(found.stems).tolist()


class Listed:
    """Occurrences of terms, as a counter lists them. Row i has starts[i] to starts[i + 1]."""

    def __init__(self, terms: Strings, starts: NDArray[Any], occurrences: NDArray[Any]) -> None:
        arrays = pointer(starts.astype(np.uint64)), pointer(occurrences.astype(np.uint32))
        self._borrowed = terms, arrays
        self.rows = len(starts) - 1
        fields = dict(zip(("row_starts", "occurrences"), arrays, strict=True))
        self.c: CData = ffi.new(
            "tfidf_counted *", fields | {"terms": terms.c[0], "rows": self.rows}
        )


def occurrences_in(counter: Counter) -> int:
    contents = lib.tfidf_counter_contents(counter.c)
    return int(contents.row_starts[contents.rows])


class DictionaryWriter:
    """Writes one dictionary, or one range of a merged one, with one call."""

    def __init__(self, layout: PostingLayout = ROWS_ONLY) -> None:
        self._c: CData = owned(lib.tfidf_writer_new(layout), lib.tfidf_writer_free)

    def invert(self, listing: Counter | Listed, weights: Sequence[int]) -> NDArray[np.uint32]:
        """Return each document's length and largest count. It is a row for each weight."""
        rows = listing.c[0] if type(listing) is Listed else lib.tfidf_counter_contents(listing.c)
        sizes = np.zeros((listing.rows // len(weights), 2), np.uint32)
        into = ffi.from_buffer("tfidf_document[]", sizes)
        check(lib.tfidf_write_postings(self._c, rows, list(weights), len(weights), into))
        return sizes

    def words(self, words: Strings, stems: Strings) -> None:
        check(lib.tfidf_write_words(self._c, words.c, stems.c))

    def rank_by(self, formula: Formula, lengths: NDArray[Any], mean_length: float) -> None:
        """Give it what it needs to bound blocks tightly. It borrows the lengths."""
        lib.tfidf_writer_rank_by(self._c, formula.c, numbers_in_c(lengths), mean_length)

    def merge_postings(
        self, sources: Views, bounds: Strings, number: int, new_rows: NDArray[np.uint32] | None
    ) -> None:
        arguments = sources.c, len(sources), bounds.c, number, pointer(new_rows)
        check(lib.tfidf_merge_postings(self._c, *arguments))

    def merge_words(self, sources: Views, bounds: Strings, number: int, dropped: Table) -> None:
        check(lib.tfidf_merge_words(self._c, sources.c, len(sources), bounds.c, number, dropped.c))

    def written(self) -> Written:
        """Return what it holds. The ``data`` is no copy, and keeps the writer alive."""
        made = lib.tfidf_writer_contents(self._c)
        data = ffi.gc(made.data, lambda _, kept=self._c: None)
        sizes = made.sizes
        return Written(
            copied(made.blocks, 3 * made.count, np.uint64).reshape(-1, 3),
            ffi.buffer(made.keys, sizes.key)[:] if made.count else b"",
            ffi.buffer(made.entries, sizes.entries)[:] if made.count else b"",
            ffi.buffer(data, sizes.data) if sizes.data else b"",
            Strings.copy_of(made.dropped) if made.dropped.count else None,
        )


class Written(NamedTuple):
    """The fields of a ``tfidf_written``."""

    blocks: NDArray[np.uint64]
    keys: bytes
    entries: bytes
    data: Any
    dropped: Strings | None
