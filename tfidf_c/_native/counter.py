"""One thread's counter: it takes texts, and gives their terms and rows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tfidf_c._native.base import SEED, CData, check, copied, empty, ffi, lib, owned, pointer
from tfidf_c._native.sources import Scratch, Utf8
from tfidf_c._native.strings import Strings, Table
from tfidf_c._native.text import SEPARATOR, Rules
from tfidf_c._native.weight import Formula

KEEP_ROWS: int = lib.TFIDF_KEEP_ROWS
KEEP_DF: int = lib.TFIDF_KEEP_DF
KEEP_TOTALS: int = lib.TFIDF_KEEP_TOTALS
LIST: int = lib.TFIDF_LIST
LIST_PLACES: int = lib.TFIDF_LIST | lib.TFIDF_LIST_PLACES
LIST_POSITIONS: int = lib.TFIDF_LIST | lib.TFIDF_LIST_POSITIONS
KEEP_STEMS: int = lib.TFIDF_KEEP_STEMS
KEY_END = bytes([lib.TFIDF_KEY_END])

_VALUE_TYPES = {
    np.dtype(np.float64): lib.TFIDF_FLOAT64,
    np.dtype(np.float32): lib.TFIDF_FLOAT32,
    np.dtype(np.uint32): lib.TFIDF_UINT32,
    np.dtype(np.int64): lib.TFIDF_INT64,
}


class Rows(NamedTuple):
    """The arrays of a CSR matrix."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: NDArray[Any]


class Listing(NamedTuple):
    """Every occurrence of a term in some texts, in order. Text i has starts[i] to starts[i + 1]."""

    terms: Strings
    ids: NDArray[np.uint32]  # of each occurrence, in ``terms``
    places: NDArray[np.uint32]  # if asked for: each occurrence's start and end in its text
    starts: NDArray[np.int64]

    def spelled_out(self) -> list[str]:
        """Return each occurrence's term."""
        return list(map(self.terms.tolist().__getitem__, self.ids.tolist()))


class RowFormat:
    """What rows hold: counts, or weights by a formula and each column's idf."""

    def __init__(
        self,
        dtype: DTypeLike,
        formula: Formula | None = None,
        idf: NDArray[np.float64] | None = None,
        mean_length: float = 0.0,
    ) -> None:
        self.dtype = np.dtype(dtype)
        self._borrowed = formula.c if formula else ffi.NULL, pointer(idf)
        fields = [*self._borrowed, mean_length, _VALUE_TYPES[self.dtype]]
        self.c: CData = ffi.new("tfidf_row_format *", fields)

    def empty(self, rows: int, entries: int) -> Rows:
        starts = empty(rows + 1, np.int64)
        starts[0] = 0
        return Rows(starts, empty(entries, np.int32), empty(entries, self.dtype))


def taken_keys(found: CData) -> bytes:
    """Return the bytes of a ``tfidf_key_list``, and free it."""
    keys = found.keys
    try:
        if found.status:
            check(found.status)
        return ffi.unpack(keys, found.size)  # type: ignore[no-any-return]
    finally:
        lib.tfidf_free(keys)


class Counter:
    """After an exception, a counter is of no more use."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.known: Table | None = None
        self.rows = 0
        self.size = 0  # bytes of text since the start
        self.scratch = Scratch()
        self.c: CData = owned(lib.tfidf_counter_new(rules.c, SEED), lib.tfidf_counter_free)

    def start(self, options: int, known: Table | None = None) -> Counter:
        """Forget all texts. With ``known``, terms have its numbers and the rest are left out."""
        check(lib.tfidf_counter_start(self.c, ffi.NULL if known is None else known.c, options))
        self.known = known
        self.rows = self.size = 0
        return self

    def add(self, texts: Utf8, count: int) -> None:
        """Add ``count`` texts, with ``SEPARATOR`` between them."""
        data = texts if type(texts) is bytes else ffi.from_buffer(texts)
        while status := lib.tfidf_counter_add(self.c, data, len(texts), SEPARATOR[0], count):
            self.answer(status)
        self.rows += count
        self.size += len(texts)

    def answer(self, status: int) -> None:
        """Answer the questions that a status stands for, or raise its exception."""
        if status != lib.TFIDF_ASKING:
            check(status)
        self._rules.answer(lib.tfidf_counter_memos(self.c))

    def finish(self) -> None:
        """Free all but the rows."""
        self.scratch = Scratch()
        lib.tfidf_counter_finish(self.c)

    def terms(self) -> Strings:
        """Return the terms in order of arrival, which is that of their ids."""
        contents = lib.tfidf_counter_contents(self.c)  # a field does not keep its struct alive
        return Strings.copy_of(contents.terms)

    def lent_terms(self) -> CData:
        """Return the same as a ``tfidf_strings *``, with no copy: valid until the next change."""
        contents = lib.tfidf_counter_contents(self.c)
        return ffi.new("tfidf_strings *", contents.terms)

    def stems(self) -> tuple[Strings, Strings]:
        """Return the words that were stemmed since a start with KEEP_STEMS, and their stems."""
        return self._rules.stems(lib.tfidf_counter_memos(self.c))

    def listed(self) -> tuple[list[bytes], bool]:
        """Return the terms of one short text, and whether some share a position."""
        found = lib.tfidf_list_keys(self.c)
        return taken_keys(found).split(KEY_END)[:-1], found.overlapping

    def positions(self) -> Sequence[int]:
        """Return the position of each occurrence in one text, after a start with LIST_POSITIONS."""
        contents = lib.tfidf_counter_contents(self.c)
        count = contents.row_starts[contents.rows]
        return ffi.unpack(contents.positions, count) if contents.positions else range(count)

    def sorted_terms(self) -> tuple[Strings, NDArray[np.uint32]]:
        """Return the terms in code-point order, and the id of each. No text may follow."""
        lib.tfidf_counter_stop_adding(self.c)
        contents = lib.tfidf_counter_contents(self.c)
        terms = ffi.addressof(contents, "terms")
        ids = np.empty(terms.count, np.uint32)
        check(lib.tfidf_strings_sort(terms, pointer(ids)))
        return Strings.chosen(terms, ids), ids

    def statistics(
        self, ids: NDArray[np.uint32] | None, count: int, totals: bool
    ) -> tuple[NDArray[np.uint64], NDArray[np.uint64] | None]:
        """Return the df of these terms (None: the first), and their total counts if kept."""
        df = np.empty(count, np.uint64)
        sums = np.empty(count, np.uint64) if totals else None
        lib.tfidf_counter_statistics(self.c, pointer(ids), count, pointer(df), pointer(sums))
        return df, sums

    def total_length(self) -> int:
        return int(lib.tfidf_counter_contents(self.c).total_length)

    def documents(self) -> NDArray[np.uint32]:
        """Return each row's length and largest count."""
        contents = lib.tfidf_counter_contents(self.c)
        return copied(contents.documents, 2 * contents.rows, np.uint32).reshape(-1, 2)

    def row_sizes(self) -> NDArray[np.uint64]:
        """Return how many distinct terms each row has."""
        contents = lib.tfidf_counter_contents(self.c)
        return np.diff(copied(contents.row_starts, contents.rows + 1, np.uint64))

    def listing(self, places: bool = False) -> Listing:
        contents = lib.tfidf_counter_contents(self.c)
        count = contents.row_starts[contents.rows]
        return Listing(
            Strings.copy_of(contents.terms),
            copied(contents.occurrences, count, np.uint32),
            copied(contents.places, 2 * count * places, np.uint32).reshape(-1, 2),
            copied(contents.row_starts, contents.rows + 1, np.int64),
        )

    def entries(self, first: int, rows: int, column_of: NDArray[np.int32] | None) -> int:
        """Return how many entries some rows have. ``column_of`` is by term id; -1 leaves out."""
        return int(lib.tfidf_counter_row_entries(self.c, first, rows, pointer(column_of)))

    def write(
        self,
        first: int,
        rows: int,
        column_of: NDArray[np.int32] | None,
        form: RowFormat,
        out: Rows,
        out_row: int = 0,
        out_entry: int = 0,
    ) -> None:
        """Write some rows, in column order, into a matrix that has room for them."""
        arrays = pointer(out.starts), pointer(out.columns), pointer(out.values)
        status = lib.tfidf_counter_write_rows(
            self.c, first, rows, pointer(column_of), form.c, out_row, out_entry, *arrays
        )
        check(status)

    def all_rows(self, form: RowFormat, column_of: NDArray[np.int32] | None = None) -> Rows:
        rows = self.c, 0, self.rows, pointer(column_of)
        out = starts, columns, values = form.empty(self.rows, lib.tfidf_counter_row_entries(*rows))
        arrays = pointer(starts), pointer(columns), pointer(values)
        check(lib.tfidf_counter_write_rows(*rows, form.c, 0, 0, *arrays))
        return out

    def discard(self, first: int, rows: int) -> None:
        """Let go of some rows, which will not be written again."""
        lib.tfidf_counter_discard_rows(self.c, first, rows)


class LoneRow:
    """Counts one text in one call of C: a counter's several calls take longer than a short text."""

    _ROOM = 2048  # entries

    def __init__(self, rules: Rules, known: Table, form: RowFormat) -> None:
        self._counter, self._form = Counter(rules).start(KEEP_ROWS, known), form
        _, self._columns, self._values = form.empty(1, self._ROOM)
        self._starts = np.zeros(2, np.int32)
        arrays = map(pointer, (self._starts, self._columns, self._values))
        fields = [self._counter.c, known.c, form.c, self._ROOM, *arrays]
        self._write = partial(lib.tfidf_lone_row_write, ffi.new("tfidf_lone_row *", fields))

    def of(self, text: str) -> tuple[NDArray[Any], NDArray[np.int32], NDArray[np.int32]] | None:
        """Return a CSR matrix's values, columns and row starts. None if the row is too long."""
        data = text.encode("utf-8", "surrogatepass")
        while (entries := self._write(data, len(data))) < 0:
            self._counter.answer(-entries)
        if entries > self._ROOM:
            return None
        return self._values[:entries].copy(), self._columns[:entries].copy(), self._starts.copy()
