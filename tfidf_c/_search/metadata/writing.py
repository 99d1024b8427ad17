"""Documents' metadata as frames. docs/index-format.md describes them."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, compress
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._search.metadata.chunk import CHUNK_ROWS, code_type
from tfidf_c._search.metadata.columns import SegmentMetadata
from tfidf_c._search.metadata.values import MOST_DIGITS, Metadata, key_of, tagged, to_items
from tfidf_c._search.store.frames import FrameWriter

CHUNK_BYTES = 2**24  # of values, as text: a writer holds about this much of them at once
_SAMPLED = 13  # one record in so many is measured

_LIST_START: list[Any] = []  # the entry before a list's items


class _Encoded(NamedTuple):
    """A column."""

    entries: bytes
    values: bytes
    distinct: int


class MetadataWriter:
    """Takes each row's record in turn. If none has a field, it writes nothing."""

    def __init__(self, out: FrameWriter) -> None:
        self.batch = 64  # about how many records are worth handing over next
        self._out = out
        self._records: list[Metadata] = []
        self._size = self._blank = 0  # the records' bytes; the rows before the first with a field
        self._directory: list[list[int]] = []

    def add(self, records: Sequence[Metadata]) -> None:
        """Take some checked records."""
        size, sample = 1, records[::_SAMPLED]
        with suppress(ValueError):  # a long int, which is refused later by its field
            size = len(repr(sample)) // max(len(sample), 1)
        self.batch = CHUNK_BYTES // 16 // size + 1
        self._records += records
        self._size += size * len(records)
        while len(self._records) >= CHUNK_ROWS or self._size >= CHUNK_BYTES:
            self._flush(is_full=True)

    def copy(self, source: SegmentMetadata, live: NDArray[np.bool_] | None, alone: bool) -> None:
        """Take some rows (None: all) of a segment. A whole chunk that is large is not opened."""
        if not source.chunks:
            self.add([{}] * (source.rows if live is None else int(live.sum())))
        for first, chunk in zip(source.first_rows, source.chunks, strict=False):
            chosen = np.ones(chunk.rows, bool) if live is None else live[first : first + chunk.rows]
            if chosen.all() and (alone or chunk.is_full or 2 * chunk.rows > CHUNK_ROWS):
                self._flush()
                self._write_blanks()
                start, last = map(
                    chunk.frames.frame_of, [chunk.first, chunk.first + chunk.items - 1]
                )
                self._out.copy(chunk.frames, start, last + 1)
                self._directory.append([chunk.rows, chunk.items, chunk.is_full])
            elif chosen.any():
                self.add(list(compress(chunk.records(), chosen.tolist())))

    def finish(self) -> None:
        self._flush()
        if self._directory:
            self._out.add_alone(to_items([self._directory]))

    def _flush(self, is_full: bool = False) -> None:
        records, left = self._records[:CHUNK_ROWS], self._records[CHUNK_ROWS:]
        self._records, self._size = left, self._size * len(left) // max(len(self._records), 1)
        if any(records) or (records and self._directory):
            self._write_blanks()
            self._directory.append([len(records), _write_chunk(self._out, records), int(is_full)])
        else:
            self._blank += len(records)

    def _write_blanks(self) -> None:
        while rows := min(self._blank, CHUNK_ROWS):
            self._directory.append([rows, _write_chunk(self._out, [{}] * rows), 0])
            self._blank -= rows


def _write_chunk(out: FrameWriter, records: Sequence[Metadata]) -> int:
    """Return how many items it has."""
    shapes = list(map(tuple, records))
    distinct = list(dict.fromkeys(shapes))
    fields: dict[str, tuple[list[int] | None, list[Any]]]
    if len(distinct) == 1:
        fields = {name: (None, list(map(itemgetter(name), records))) for name in distinct[0]}
    else:
        fields = _sparse_fields(records)
    names = sorted(fields)
    columns = [_encoded(None, _numbered(shapes, distinct), distinct)]
    for name in names:
        try:
            columns.append(_column(*fields.pop(name), len(records)))
        except ValueError:
            raise ValueError(
                f"the metadata field {name!r} has an int with too many digits: "
                f"the most is {MOST_DIGITS:,}, so pass it as a str"
            ) from None
    for column in columns:
        out.add_alone(column.entries)
    for column in columns:
        out.add_strings(column.values)
    starts = list(accumulate((column.distinct for column in columns), initial=len(columns)))
    out.add_strings(to_items([[names, starts]]))
    return starts[-1] + 1


def _sparse_fields(records: Sequence[Metadata]) -> dict[str, Any]:
    fields: dict[str, tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))
    for row, record in enumerate(records):
        for name, value in record.items():
            rows, values = fields[name]
            rows.append(row)
            values.append(value)
    return fields


def _column(rows: Sequence[int] | None, values: list[Any], chunk_rows: int) -> _Encoded:
    types = set(map(type, values))
    if list in types:
        rows, values = _with_items(range(chunk_rows) if rows is None else rows, values)
    elif len(values) == chunk_rows:
        rows = None
    if types in ({str}, {int}, {bool}) or (types == {float} and _are_ordinary(values)):
        distinct = sorted(dict.fromkeys(values))
        tagged([distinct[0], distinct[-1]])  # which refuses a long int
        return _encoded(rows, _numbered(values, distinct), distinct)
    # Python takes 1, 1.0 and True for one key, and so 0.0 and -0.0, and one moment in two zones.
    spellings = [(value,) if type(value) is str else repr(value) for value in values]
    spelled = dict(zip(spellings, values, strict=True))
    order = sorted(spelled, key=lambda spelling: key_of(spelled[spelling]))
    return _encoded(rows, _numbered(spellings, order), [tagged(spelled[each]) for each in order])


def _are_ordinary(floats: list[float]) -> bool:
    array = np.array(floats)
    return not (np.isnan(array) | ((array == 0) & np.signbit(array))).any()


def _with_items(rows: Sequence[int], values: list[Any]) -> tuple[list[int], list[Any]]:
    """Give each item of a list an entry of its own."""
    all_rows: list[int] = []
    entries: list[Any] = []
    for row, value in zip(rows, values, strict=True):
        more = [_LIST_START, *value] if type(value) is list else [value]
        all_rows += [row] * len(more)
        entries += more
    return all_rows, entries


def _numbered(values: Sequence[Any], distinct: Sequence[Any]) -> NDArray[Any]:
    code = dict(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(code.__getitem__, values), code_type(len(distinct)), len(values))


def _encoded(rows: Sequence[int] | None, codes: NDArray[Any], values: list[Any]) -> _Encoded:
    gaps = np.array(() if rows is None else rows, np.uint16)
    gaps[1:] -= gaps[:-1]
    items = to_items(values)
    entries = struct.pack("<QQ", len(codes), len(items)) + codes.tobytes() + gaps.tobytes()
    return _Encoded(entries, items, len(values))
