"""Reading the metadata of a run of rows. What is decoded is held only by the index's cache."""

from __future__ import annotations

import struct
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import wraps
from itertools import chain
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base.errors import FormatError
from tfidf_c._search.metadata.filters import RANGES, Filter
from tfidf_c._search.metadata.values import NAN, Key, Metadata, from_json, key_of

P = ParamSpec("P")
T = TypeVar("T")
# Returns what is cached under a key, or else calls a function for the value and its size in bytes.
Cached = Callable[[Hashable, Callable[[], tuple[Any, int]]], Any]

CHUNK_ROWS = 2**16
COLUMN_HEAD = struct.Struct("<III")  # entries, distinct values, and values to a page
OBJECT_BYTES = 80  # about what Python needs for a small value, beyond its text

_SEARCH_FROM = 64  # values for each one sought: with fewer, reading them all beats searching
_FEW_RANGES = 8  # comparing with so many is quicker than looking each entry's code up
_BAD_DATA = ValueError, TypeError, LookupError, AttributeError


def damaged() -> FormatError:
    return FormatError("the index is damaged: its metadata contradicts itself")


def reports_damage(read: Callable[P, T]) -> Callable[P, T]:
    """Blobs may pass their checksums and yet break the format's rules, in any way."""

    @wraps(read)
    def guarded(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return read(*arguments, **options)
        except FormatError:
            raise
        except (*_BAD_DATA, ArithmeticError, RecursionError, struct.error) as error:
            raise damaged() from error

    return guarded


def code_type(values: int) -> np.dtype[Any]:
    return np.dtype(np.uint8 if values < 2**8 else np.uint16 if values <= 2**16 else np.uint32)


class Column(NamedTuple):
    """A field's entries. A row has one, or for a list, one that holds ``[]`` and one per item."""

    rows: NDArray[np.uint16] | None  # never falling; None: each row in turn
    codes: NDArray[Any]  # places among the distinct values, which are sorted by key
    values: int
    per_page: int
    piece: int  # the pages follow it


class Chunk:
    """At most ``CHUNK_ROWS`` rows: ``blob_count`` blobs from ``first``, ``size`` bytes in all."""

    def __init__(
        self, blobs: Sequence[bytes], cached: Cached, first: int, line: Sequence[int]
    ) -> None:
        self._blobs, self._cached, self._first = blobs, cached, first
        self.rows, self.blob_count, self.size = line

    def blobs(self) -> Iterator[bytes]:
        return map(self._blobs.__getitem__, range(self._first, self._first + self.blob_count))

    def record(self, row: int) -> Metadata:
        """Return a row's. Like those of ``records``, it shares values with the cache."""
        shapes = self._column_at(0)
        record = {}
        for name in self.value(shapes, shapes.codes.item(row)):
            column = self._needed_column(name)
            if column.rows is None:
                record[name] = self.value(column, column.codes.item(row))
                continue
            rows = column.rows.data
            codes = column.codes[bisect_left(rows, row) : bisect_right(rows, row)].tolist()
            first, *items = [self.value(column, code) for code in codes]
            record[name] = items or first
        return record

    @reports_damage
    def records(self) -> list[Metadata]:
        """Return every row's."""
        shapes = self._column_at(0)
        names = self.values(shapes)
        if not set(map(type, chain.from_iterable(names))) <= {str}:
            raise damaged()
        records: list[Metadata] = [dict.fromkeys(names[code]) for code in shapes.codes.tolist()]
        for name in self._head()[0]:
            column = self._needed_column(name)
            values = map(self.values(column).__getitem__, column.codes.tolist())
            rows = range(self.rows) if column.rows is None else column.rows.tolist()
            last = -1
            for row, value in zip(rows, values, strict=True):
                if row == last:
                    records[row][name].append(value)
                else:
                    records[row][name] = [] if type(value) is list else value
                last = row
        return records

    def fields(self, chosen: NDArray[np.bool_] | None) -> Iterable[str]:
        """Return the names of the fields that some rows (None: all) have."""
        if chosen is None:
            return self._head()[0]  # type: ignore[no-any-return]
        shapes = self._column_at(0)
        used = np.flatnonzero(np.bincount(shapes.codes[chosen])).tolist()
        return chain.from_iterable(self.value(shapes, code) for code in used)

    def column(self, name: str) -> Column | None:
        names, pieces, _ = self._head()
        at = bisect_left(names, name)
        return self._column_at(pieces[at + 1]) if names[at : at + 1] == [name] else None

    def value(self, column: Column, code: int) -> Any:
        page, at = divmod(code, column.per_page)
        return self._page(column.piece + 1 + page)[at]

    def values(self, column: Column) -> list[Any]:
        pages = range(column.piece + 1, column.piece + 1 + -(-column.values // column.per_page))
        values = list(chain.from_iterable(map(self._page, pages)))
        if len(values) != column.values:
            raise damaged()
        return values

    def passing(self, test: Filter) -> NDArray[np.bool_]:
        """Return a new mask of the rows that pass a test of one field."""
        column = self.column(test.field)
        if column is None:
            return np.zeros(self.rows, bool)
        if test.operator in RANGES:
            return self._having(column, [self._range(column, test, key) for key in test.operands])
        if test.operator == "==":
            return self._having(column, self._equal(column, test.operands))
        present = self._having(column, [(0, self._place(column, (NAN,), bisect_left))])
        return present & ~self._having(column, self._equal(column, test.operands))

    def _place(self, column: Column, key: Key, side: Any) -> int:
        return side(range(column.values), key, key=lambda code: key_of(self.value(column, code)))  # type: ignore[no-any-return]

    def _range(self, column: Column, test: Filter, key: Key) -> tuple[int, int]:
        """Return the codes from which and below which values pass. Only like kinds compare."""
        split = self._place(
            column, key, bisect_left if test.operator in ("<", ">=") else bisect_right
        )
        if test.operator[0] == "<":
            return self._place(column, key[:1], bisect_left), split
        return split, self._place(column, (key[0] + 1,), bisect_left)

    def _equal(self, column: Column, keys: Sequence[Key]) -> list[tuple[int, int]]:
        if len(keys) > 1 and len(keys) * _SEARCH_FROM > column.values:
            wanted, values = set(keys), enumerate(self.values(column))
            return [(code, code + 1) for code, value in values if key_of(value) in wanted]
        ranges = []
        for key in keys:
            start = end = self._place(column, key, bisect_left)
            while end < column.values and key_of(self.value(column, end)) == key:
                end += 1
            ranges.append((start, end))
        return ranges

    def _having(self, column: Column, ranges: list[tuple[int, int]]) -> NDArray[np.bool_]:
        """Return a new mask of the rows that have an entry in one of some ranges of codes."""
        codes, ranges = column.codes, [(start, end) for start, end in ranges if start < end]
        if len(ranges) > _FEW_RANGES:
            wanted = np.zeros(column.values, bool)
            for start, end in ranges:
                wanted[start:end] = True
            found = wanted.take(codes)
        else:
            found = np.zeros(len(codes), bool)
            for start, end in ranges:
                found |= codes - start <= end - start - 1  # lower codes wrap around
        if column.rows is None:
            return found
        mask = np.zeros(self.rows, bool)
        mask[column.rows[found]] = True
        return mask

    def _needed_column(self, name: str) -> Column:
        if (column := self.column(name)) is None:
            raise damaged()
        return column

    def _head(self) -> Any:
        """Return the fields' names, each column's first piece, and each blob's."""

        def read() -> tuple[Any, int]:
            data = self._blobs[self._first + self.blob_count - 1]
            names, columns, starts = head = from_json(data)
            return head, len(data) + OBJECT_BYTES * (4 + len(names) + len(columns) + len(starts))

        return self._cached(("head", self._first), read)

    def _piece(self, number: int) -> bytes:
        starts = self._head()[2]
        at = bisect_right(starts, number) - 1
        if not 0 <= at < self.blob_count:
            raise damaged()

        def read() -> tuple[bytes, int]:
            blob = self._blobs[self._first + at]
            return blob, len(blob) + OBJECT_BYTES

        shared = starts[at + 1] - starts[at] > 1
        blob = self._cached(("blob", self._first + at), read) if shared else read()[0]
        start, end = struct.unpack_from("<QQ", blob, 8 * (number - starts[at]))
        return bytes(blob[start:end])

    def _column_at(self, piece: int) -> Column:
        def read() -> tuple[Column, int]:
            data = self._piece(piece)
            entries, values, per_page = COLUMN_HEAD.unpack_from(data)
            codes = np.frombuffer(data, code_type(values), entries, COLUMN_HEAD.size)
            rows = None
            if gaps := data[COLUMN_HEAD.size + codes.nbytes :]:
                rows = np.frombuffer(gaps, np.uint16, entries).cumsum(dtype=np.uint16)
            fits = entries == self.rows if rows is None else rows.max() < self.rows
            if not (fits and codes.max() < values <= entries):
                raise damaged()
            size = len(data) + len(gaps) + 6 * OBJECT_BYTES
            return Column(rows, codes, values, per_page, piece), size

        return self._cached(("column", self._first, piece), read)  # type: ignore[no-any-return]

    def _page(self, piece: int) -> Any:
        def read() -> tuple[Any, int]:
            data = self._piece(piece)
            return from_json(data), len(data) + OBJECT_BYTES * (2 + data.count(b","))

        return self._cached(("page", self._first, piece), read)
