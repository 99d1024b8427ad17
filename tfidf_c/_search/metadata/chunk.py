"""Reading the metadata of a run of rows. What is decoded is held only by the index's cache."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base.container import malformed
from tfidf_c._search.metadata.filters import RANGES, Filter
from tfidf_c._search.metadata.values import NAN, Key, Metadata, from_json, key_of
from tfidf_c._search.store.blobs import damaged
from tfidf_c._search.store.cache import OBJECT_BYTES, Shelf
from tfidf_c._search.store.frames import Frames

CHUNK_ROWS = 2**16
_COLUMN_HEAD = 16  # bytes: how many entries it has, and the size of its values
CONTRADICTION = "its metadata contradicts itself"

_SEARCH_FROM = 64  # values for each one sought: with fewer, reading them all beats searching
_FEW_RANGES = 8  # comparing with so many is quicker than looking each entry's code up
_FEW_BYTES = 2**12  # of values: up to so many are decoded with their column


def code_type(values: int) -> np.dtype[Any]:
    return np.dtype(np.uint8 if values < 2**8 else np.uint16 if values <= 2**16 else np.uint32)


class _StoredValues(Sequence[Any]):
    """A column's distinct values, each decoded when it is asked for."""

    def __init__(self, frames: Frames, first: int, end: int, keep: bool = False) -> None:
        self._frames, self._first, self._end, self._keep = frames, first, end, keep

    def __len__(self) -> int:
        return self._end - self._first

    def __getitem__(self, code: Any) -> Any:
        return from_json(self._frames.item(self._first + code, self._keep))

    def __iter__(self) -> Any:
        return iter(self.read()[0])

    def for_searching(self) -> _StoredValues:
        return _StoredValues(self._frames, self._first, self._end, keep=True)

    def read(self) -> tuple[list[Any], int]:
        """Return them all, and about the bytes that they take."""
        data = b"[%b]" % b",".join(self._frames.between(self._first, self._end))
        if len(values := from_json(data)) != len(self):
            raise damaged(CONTRADICTION)
        return values, len(data) + OBJECT_BYTES * data.count(b",")


class FieldColumn(NamedTuple):
    """A field's entries. A row has one, or for a list, one that holds ``[]`` and one per item."""

    rows: NDArray[np.uint16] | None  # never falling; None: each row in turn
    codes: NDArray[Any]  # places among the values
    values: Sequence[Any]  # distinct, and sorted by key


class MetadataChunk:
    """At most ``CHUNK_ROWS`` rows: ``items`` items from ``first``."""

    def __init__(self, frames: Frames, first: int, line: Sequence[int]) -> None:
        self.frames, self.first, self._cached = frames, first, Shelf(frames.cache)
        self.rows, self.items, self.is_full = line

    def record(self, row: int) -> Metadata:
        """Return a row's. Like those of ``records``, it shares values with the cache."""
        record, at_hand = {}, self._cached.get
        _, codes, shapes = at_hand(None) or self.column(None)
        for name in shapes[codes.item(row)]:
            rows, codes, values = at_hand(name) or self.column(name)
            if rows is None:
                record[name] = values[codes.item(row)]
            else:
                own = codes[bisect_left(rows.data, row) : bisect_right(rows.data, row)]
                first, *items = map(values.__getitem__, own.tolist())
                record[name] = items or first
        return record

    @malformed()
    def records(self) -> list[Metadata]:
        """Return every row's."""
        shapes = self.column(None)
        names = list(shapes.values)
        if not set(map(type, chain.from_iterable(names))) <= {str}:
            raise damaged(CONTRADICTION)
        records: list[Metadata] = [dict.fromkeys(names[code]) for code in shapes.codes.tolist()]
        for name in self.fields(None):
            column = self.column(name)
            values = map(list(column.values).__getitem__, column.codes.tolist())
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
        _, codes, shapes = self.column(None)
        used = np.flatnonzero(np.bincount(codes[chosen])).tolist()
        return chain.from_iterable(map(shapes.__getitem__, used))

    def has(self, name: str) -> bool:
        names = self._head()[0]
        at = bisect_left(names, name)
        return names[at : at + 1] == [name]  # type: ignore[no-any-return]

    def column(self, name: str | None) -> FieldColumn:
        """Return that of a field that it has, or with None, that of each row's list of names."""
        return self._cached(name, self._column, name)  # type: ignore[no-any-return]

    def owner(self, item: int) -> int | None:
        """Return a row that one of its items is there for, unless the item serves many."""
        names, starts = self._head()
        is_value = item >= starts[0]
        number = bisect_right(starts, item) - 1 if is_value else item
        if number > len(names):
            return None
        rows, codes, _ = self.column(names[number - 1] if number else None)
        if not is_value and len(codes) == self.rows:
            return None
        entry = int((codes == item - starts[number]).argmax()) if is_value else len(codes) // 2
        return entry if rows is None else int(rows[entry])

    def passing(self, test: Filter) -> NDArray[np.bool_]:
        """Return a new mask of the rows that pass a test of one field."""
        if not self.has(test.field):
            return np.zeros(self.rows, bool)
        column = self.column(test.field)
        values = column.values
        if isinstance(values, _StoredValues):
            values = values.for_searching()
        if test.operator in RANGES:
            ranges = [_range(values, test.operator, key) for key in test.operands]
            return self._having(column, ranges)
        equal = self._having(column, _equal(values, test.operands))
        if test.operator == "==":
            return equal
        return self._having(column, [(0, bisect_left(values, (NAN,), key=key_of))]) & ~equal

    def _having(self, column: FieldColumn, ranges: list[tuple[int, int]]) -> NDArray[np.bool_]:
        """Return a new mask of the rows that have an entry in one of some ranges of codes."""
        codes, ranges = column.codes, [(start, end) for start, end in ranges if start < end]
        if len(ranges) > _FEW_RANGES:
            wanted = np.zeros(len(column.values), bool)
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

    def _head(self) -> Any:
        """Return the fields' names, and the item at which each column's values start or end."""

        def read() -> tuple[Any, int]:
            data = self.frames.item(self.first + self.items - 1)
            names, starts = head = from_json(data)
            return head, len(data) + OBJECT_BYTES * (4 + len(names) + len(starts))

        return self._cached(0, read)

    def _column(self, name: str | None) -> tuple[FieldColumn, int]:
        frames, (names, starts) = self.frames, self._head()
        if name is not None and not self.has(name):
            raise damaged(CONTRADICTION)
        number = 0 if name is None else bisect_left(names, name) + 1
        first, end = self.first + starts[number], self.first + starts[number + 1]
        data = frames.read(frames.frame_of(self.first + number))
        entries, size = np.frombuffer(data, np.uint64, 2).tolist()
        codes, rows = np.frombuffer(data, code_type(end - first), entries, _COLUMN_HEAD), None
        if gaps := data[_COLUMN_HEAD + codes.nbytes :]:
            rows = np.frombuffer(gaps, np.uint16, entries).cumsum(dtype=np.uint16)
        fits = entries == self.rows if rows is None else rows.max() < self.rows
        if not (fits and codes.max() < end - first <= entries):
            raise damaged(CONTRADICTION)
        stored = _StoredValues(frames, first, end)
        values, size = stored.read() if size <= _FEW_BYTES else (stored, 0)
        return FieldColumn(rows, codes, values), size + len(data) + len(gaps) + 8 * OBJECT_BYTES


def _range(values: Sequence[Any], operator: str, key: Key) -> tuple[int, int]:
    """Return the codes from which and below which values pass. Only like kinds compare."""
    split = (bisect_left if operator in ("<", ">=") else bisect_right)(values, key, key=key_of)
    if operator[0] == "<":
        return bisect_left(values, key[:1], key=key_of), split
    return split, bisect_left(values, (key[0] + 1,), key=key_of)


def _equal(values: Sequence[Any], keys: Sequence[Key]) -> list[tuple[int, int]]:
    if len(keys) > 1 and len(keys) * _SEARCH_FROM > len(values):
        wanted = set(keys)
        return [(code, code + 1) for code, value in enumerate(values) if key_of(value) in wanted]
    ranges = []
    for key in keys:
        start = end = bisect_left(values, key, key=key_of)
        while end < len(values) and key_of(values[end]) == key:
            end += 1
        ranges.append((start, end))
    return ranges
