"""A segment's metadata: each row's record, the rows that pass a filter, and a field's values."""

from __future__ import annotations

import operator
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial, reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base.lazy import cached_property
from tfidf_c._search.metadata.chunk import (
    CHUNK_ROWS,
    OBJECT_BYTES,
    Cached,
    Chunk,
    damaged,
    reports_damage,
)
from tfidf_c._search.metadata.filters import Filter
from tfidf_c._search.metadata.values import OTHER, Key, Metadata, from_json, key_of


class Facet(NamedTuple):
    """A field's values that can be compared, in order, and which of them each row has."""

    values: list[Any]
    codes: NDArray[Any]  # by row, where ``len(values)`` stands for none
    starts: NDArray[np.uint64] | None  # if a row may have several: where its codes start


class Columns:
    """Immutable. ``blobs`` are what ``encoded`` or ``merged`` yielded for these ``rows``."""

    def __init__(self, rows: int, blobs: Sequence[bytes], cached: Cached) -> None:
        self.rows, self._blobs, self._cached = rows, blobs, cached

    @cached_property
    @reports_damage
    def chunks(self) -> list[Chunk]:
        if not len(self._blobs):
            return []
        chunks, first = [], 0
        for line in from_json(self._blobs[len(self._blobs) - 1]):
            chunk = Chunk(self._blobs, self._cached, first, list(map(operator.index, line)))
            if not (0 < chunk.rows <= CHUNK_ROWS and chunk.blob_count > 1):
                raise damaged()
            chunks.append(chunk)
            first += chunk.blob_count
        if (sum(chunk.rows for chunk in chunks), first + 1) != (self.rows, len(self._blobs)):
            raise damaged()
        return chunks

    @cached_property
    def first_rows(self) -> list[int]:
        return list(accumulate((chunk.rows for chunk in self.chunks), initial=0))

    def __getitem__(self, row: int) -> Metadata:
        """Return a row's metadata, as a new dict."""
        record, is_flat = self._cached(row, partial(self._record, row))
        return record.copy() if is_flat else _copied(record)  # type: ignore[no-any-return]

    @reports_damage
    def _record(self, row: int) -> tuple[tuple[Metadata, bool], int]:
        at = bisect_right(self.first_rows, row) - 1
        record = self.chunks[at].record(row - self.first_rows[at]) if self.chunks else {}
        is_flat = {list, dict}.isdisjoint(map(type, record.values()))
        return (record, is_flat), OBJECT_BYTES * (6 + len(record)) + len(repr(record))

    @reports_damage
    def fields(self, live: NDArray[np.bool_] | None) -> set[str]:
        """Return the names of the fields that some rows (None: all) have."""
        names: set[str] = set()
        for first, chunk in zip(self.first_rows, self.chunks, strict=False):
            chosen = None if live is None else live[first : first + chunk.rows]
            names.update(map(str.__str__, chunk.fields(chosen)))
        return names

    @reports_damage
    def facet(self, field: str) -> Facet:
        return self._cached(("facet", field), lambda: self._facet(field))  # type: ignore[no-any-return]

    @reports_damage
    def passing(self, where: Filter) -> NDArray[np.bool_]:
        """Return a mask of the rows that pass, which must not be changed."""
        if where.operator == "$not":
            return ~self.passing(where.operands[0])
        if where.operator in ("$and", "$or"):
            join = operator.and_ if where.operator == "$and" else operator.or_
            masks = map(self.passing, where.operands)
            return (
                reduce(join, masks) if where.operands else np.full(self.rows, join is operator.and_)
            )
        if not self.chunks:
            return np.zeros(self.rows, bool)

        def test() -> tuple[NDArray[np.bool_], int]:
            mask = np.concatenate([chunk.passing(where) for chunk in self.chunks])
            mask.flags.writeable = False
            return mask, self.rows + OBJECT_BYTES * (4 + 2 * len(where.operands))

        return self._cached(where, test)  # type: ignore[no-any-return]

    def _facet(self, field: str) -> tuple[Facet, int]:
        found = []
        value_of: dict[Key, Any] = {}
        for first, chunk in zip(self.first_rows, self.chunks, strict=False):
            if column := chunk.column(field):
                values = chunk.values(column)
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


def _copied(value: Any) -> Any:
    if type(value) is dict:
        return {name: _copied(item) for name, item in value.items()}
    return list(map(_copied, value)) if type(value) is list else value
