"""Documents' metadata as frames. docs/index-format.md describes them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._search.metadata.chunk import CHUNK_ROWS, COLUMN_HEAD, MetadataChunk, code_type
from tfidf_c._search.metadata.columns import SegmentMetadata
from tfidf_c._search.metadata.values import MOST_DIGITS, Metadata, key_of, tagged, to_items
from tfidf_c._search.store.frames import FrameWriter

CHUNK_BYTES = 2**24  # a merge holds about this much of the values at once

_LIST_START: list[Any] = []  # the entry before a list's items

Run = MetadataChunk | Sequence[Metadata]  # to be copied, or checked records to be encoded


class _Encoded(NamedTuple):
    """A column."""

    entries: bytes
    values: bytes
    distinct: int


def write(out: FrameWriter, runs: Iterable[Run]) -> None:
    directory = []
    for run in runs:
        if isinstance(run, MetadataChunk):
            first, last = map(run.frames.frame_of, [run.first, run.first + run.items - 1])
            out.copy(run.frames, first, last + 1)
            directory.append([run.rows, run.items, run.size])
        else:
            for start in range(0, len(run), CHUNK_ROWS):
                directory.append(_write_chunk(out, run[start : start + CHUNK_ROWS]))
    if directory:
        out.add_alone(to_items([directory]))


def encoded(records: Sequence[Metadata]) -> list[Run]:
    """Return what to write for some checked records: nothing, if they are all empty."""
    return [records] if any(records) else []


def merged(sources: Sequence[tuple[SegmentMetadata, NDArray[np.bool_] | None]]) -> Iterator[Run]:
    """Yield what to write for the chosen rows (None: all) of some segments.

    That is the chunks that are whole and large enough to stay, and the records between them.
    """
    if not any(columns.chunks for columns, _ in sources):
        return
    records: list[Metadata] = []
    size = 0
    for columns, live in sources:
        if not columns.chunks:
            records += repeat({}, columns.rows if live is None else int(live.sum()))
        for first, chunk in zip(columns.first_rows, columns.chunks, strict=False):
            chosen = np.ones(chunk.rows, bool) if live is None else live[first : first + chunk.rows]
            stays = chosen.all() and (2 * chunk.rows > CHUNK_ROWS or 2 * chunk.size > CHUNK_BYTES)
            if stays or len(records) + chunk.rows > CHUNK_ROWS or size > CHUNK_BYTES:
                yield records
                records, size = [], 0
            if stays:
                yield chunk
            elif chosen.any():
                records += compress(chunk.records(), chosen.tolist())
                size += chunk.size
    yield records


def _write_chunk(out: FrameWriter, records: Sequence[Metadata]) -> list[int]:
    """Return its line of the directory."""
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
    size = sum(len(column.entries) + len(column.values) for column in columns)
    return [len(records), starts[-1] + 1, size]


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
    entries = COLUMN_HEAD.pack(len(codes), len(items)) + codes.tobytes() + gaps.tobytes()
    return _Encoded(entries, items, len(values))
