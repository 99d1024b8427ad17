"""A segment's metadata: each row's record, the rows that pass a filter, and a field's values."""

from __future__ import annotations

import operator
import sys
from bisect import bisect_right
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base.container import malformed
from tfidf_c._base.lazy import cached_property
from tfidf_c._native.facets import Facet
from tfidf_c._native.segment import RowSet
from tfidf_c._search.metadata.chunk import CHUNK_ROWS, CONTRADICTION, MetadataChunk
from tfidf_c._search.metadata.filters import Filter
from tfidf_c._search.metadata.values import OTHER, Key, Metadata, from_json, key_of
from tfidf_c._search.store.blobs import damaged
from tfidf_c._search.store.cache import OBJECT_BYTES, Shelf
from tfidf_c._search.store.frames import Frames


class SegmentMetadata:
    """Immutable. ``frames`` hold what a ``MetadataWriter`` made for these ``rows``."""

    def __init__(self, rows: int, frames: Frames) -> None:
        self.rows, self.frames, self._cached = rows, frames, Shelf(frames.cache)

    @cached_property
    @malformed()
    def chunks(self) -> list[MetadataChunk]:
        if not (items := self.frames.items):
            return []
        chunks, first = [], 0
        for line in from_json(self.frames.item(items - 1)):
            chunk = MetadataChunk(self.frames, first, list(map(operator.index, line)))
            if not (0 < chunk.rows <= CHUNK_ROWS and chunk.items > 2):
                raise damaged(CONTRADICTION)
            chunks.append(chunk)
            first += chunk.items
        if (sum(chunk.rows for chunk in chunks), first + 1) != (self.rows, items):
            raise damaged(CONTRADICTION)
        return chunks

    @cached_property
    def first_rows(self) -> list[int]:
        return list(accumulate((chunk.rows for chunk in self.chunks), initial=0))

    def __getitem__(self, row: int) -> Metadata:
        """Return a row's metadata, as a new dict."""
        record, is_flat = self._cached(row, self._record, row)
        return record.copy() if is_flat else _copied(record)  # type: ignore[no-any-return]

    @malformed()
    def _record(self, row: int) -> tuple[tuple[Metadata, bool], int]:
        at = bisect_right(self.first_rows, row) - 1
        record = self.chunks[at].record(row - self.first_rows[at]) if self.chunks else {}
        is_flat = {list, dict}.isdisjoint(map(type, record.values()))
        size = sum(map(sys.getsizeof if is_flat else _size_of, record.values()))
        return (record, is_flat), OBJECT_BYTES + sys.getsizeof(record) + size

    @malformed()
    def fields(self, live: NDArray[np.bool_] | None) -> set[str]:
        """Return the names of the fields that some rows (None: all) have."""
        names: set[str] = set()
        for first, chunk in zip(self.first_rows, self.chunks, strict=False):
            chosen = None if live is None else live[first : first + chunk.rows]
            names.update(map(str.__str__, chunk.fields(chosen)))
        return names

    def facet(self, field: str) -> Facet:
        return self._cached(("facet", field), self._facet, field)  # type: ignore[no-any-return]

    @malformed()
    def sample(self) -> list[int]:
        """Return some rows, each about as often as it has bytes here."""
        firsts, rows = [chunk.first for chunk in self.chunks], []
        for item in self.frames.sample():
            at = bisect_right(firsts, item) - 1
            if (row := self.chunks[at].owner(item - firsts[at])) is not None:
                rows.append(self.first_rows[at] + row)
        return rows

    def passing(self, where: Filter) -> RowSet:
        if where.operator == "$not":
            return ~self.passing(where.operands[0])
        if where.operator not in ("$and", "$or"):
            return self._cached(where, self._passing, where)  # type: ignore[no-any-return]
        is_and = where.operator == "$and"
        sets = map(self.passing, where.operands)
        first = next(sets, None) or RowSet(255 * is_and, self.rows)
        return reduce(operator.and_ if is_and else operator.or_, sets, first)

    @malformed()
    def _passing(self, test: Filter) -> tuple[RowSet, int]:
        masks = [chunk.passing(test) for chunk in self.chunks] or [np.zeros(self.rows, bool)]
        rows = RowSet.of(np.concatenate(masks))
        return rows, rows.bits.nbytes + OBJECT_BYTES * 10 + _size_of(test.operands)

    @malformed()
    def _facet(self, field: str) -> tuple[Facet, int]:
        found = []
        value_of: dict[Key, Any] = {}
        for first, chunk in zip(self.first_rows, self.chunks, strict=False):
            if chunk.has(field):
                column = chunk.column(field)
                values = list(column.values)
                keys = list(map(key_of, values))
                value_of.update(zip(keys, values, strict=True))
                rows = np.arange(chunk.rows) if column.rows is None else column.rows.astype(int)
                found.append((first + rows, keys, column.codes))
        order = sorted(key for key in value_of if key[0] < OTHER)
        code_of, none = dict(zip(order, range(len(order)), strict=True)), len(order)
        rows = np.concatenate([np.empty(0, int), *(rows for rows, _, _ in found)])
        renumbered = (
            np.array([code_of.get(key, none) for key in keys], np.uint32)[codes]
            for _, keys, codes in found
        )
        codes = np.concatenate([np.empty(0, np.uint32), *renumbered])
        rows, codes = rows[codes < none], codes[codes < none]

        starts = None
        if (rows[1:] > rows[:-1]).all():
            by_row = np.full(self.rows, none, np.min_scalar_type(none))
            by_row[rows] = codes
        else:
            pairs = np.sort(rows << 32 | codes)
            pairs = pairs[np.diff(pairs, prepend=-1) > 0]  # an item counts once in its list
            by_row = pairs.astype(np.uint32).astype(np.min_scalar_type(none))
            starts = (pairs >> 32).searchsorted(np.arange(self.rows + 1)).astype(np.uint64)
        values = [value_of[key] for key in order]
        text = sum(len(value) for value in values if type(value) is str)
        size = by_row.nbytes + (0 if starts is None else starts.nbytes) + text
        return Facet(values, by_row, starts), size + OBJECT_BYTES * (4 + none)


def _size_of(value: Any) -> int:
    """Return about the bytes that a value takes in memory."""
    if type(value) is dict:
        return sys.getsizeof(value) + sum(map(_size_of, value.values()))
    inside = sum(map(_size_of, value)) if type(value) in (list, tuple) else 0
    return sys.getsizeof(value) + inside


def _copied(value: Any) -> Any:
    if type(value) is dict:
        return {name: _copied(item) for name, item in value.items()}
    return list(map(_copied, value)) if type(value) is list else value
