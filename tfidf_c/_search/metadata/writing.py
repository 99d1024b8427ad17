"""Documents' metadata as blobs. docs/index-format.md describes them."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import accumulate, compress, pairwise, repeat
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._search.metadata.chunk import CHUNK_ROWS, COLUMN_HEAD, Chunk, code_type
from tfidf_c._search.metadata.columns import Columns
from tfidf_c._search.metadata.values import Metadata, key_of, tagged, to_json

# About the size of a page of values, and of a blob of pages. Larger ones are quicker to write and
# compress better, and cost more to read for one hit.
PAGE_BYTES = 2**10
BLOB_BYTES = 2**13
CHUNK_BYTES = 2**24  # a merge holds about this much of the values at once

_LIST_START: list[Any] = []  # the entry before a list's items


def encoded(records: Sequence[Metadata]) -> Iterator[bytes]:
    """Yield the blobs of some checked records: none, if they are all empty."""
    return _blobs([records] if any(records) else [])


def merged(sources: Sequence[tuple[Columns, NDArray[np.bool_] | None]]) -> Iterator[bytes]:
    """Yield the blobs of the chosen rows (None: all) of some segments, a chunk at a time."""
    return _blobs(_kept(sources) if any(columns.chunks for columns, _ in sources) else [])


def _kept(
    sources: Sequence[tuple[Columns, NDArray[np.bool_] | None]],
) -> Iterator[Chunk | Sequence[Metadata]]:
    """Yield the chunks that are whole and large enough to stay, and the records between them."""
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


def _blobs(runs: Iterable[Chunk | Sequence[Metadata]]) -> Iterator[bytes]:
    directory = []
    for run in runs:
        if isinstance(run, Chunk):
            yield from run.blobs()
            directory.append([run.rows, run.blob_count, run.size])
            continue
        for start in range(0, len(run), CHUNK_ROWS):
            directory.append((yield from _chunk(run[start : start + CHUNK_ROWS])))
    if directory:
        yield to_json(directory)


def _chunk(records: Sequence[Metadata]) -> Generator[bytes, None, list[int]]:
    """Yield a chunk's blobs, and return its line of the directory."""
    shapes = list(map(tuple, records))
    distinct = list(dict.fromkeys(shapes))
    fields: dict[str, tuple[list[int] | None, list[Any]]]
    if len(distinct) == 1:
        fields = {name: (None, list(map(itemgetter(name), records))) for name in distinct[0]}
    else:
        fields = _sparse_fields(records)
    names = sorted(fields)
    pieces = _pieces(None, _numbered(shapes, distinct), distinct)
    columns = [0]
    for name in names:
        columns.append(len(pieces))
        pieces += _column(*fields.pop(name), len(records))

    starts, filled = [0], 0
    for number, piece in enumerate(pieces):
        if filled and filled + len(piece) > BLOB_BYTES:
            starts.append(number)
            filled = 0
        filled += len(piece)
    starts.append(len(pieces))
    for start, end in pairwise(starts):
        ends = accumulate(map(len, pieces[start:end]), initial=8 * (end - start + 1))
        yield b"".join([struct.pack(f"<{end - start + 1}Q", *ends), *pieces[start:end]])
    yield to_json([names, columns, starts])
    return [len(records), len(starts), sum(map(len, pieces))]


def _sparse_fields(records: Sequence[Metadata]) -> dict[str, Any]:
    fields: dict[str, tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))
    for row, record in enumerate(records):
        for name, value in record.items():
            rows, values = fields[name]
            rows.append(row)
            values.append(value)
    return fields


def _column(rows: Sequence[int] | None, values: list[Any], chunk_rows: int) -> list[bytes]:
    types = set(map(type, values))
    if list in types:
        rows, values = _with_items(range(chunk_rows) if rows is None else rows, values)
    elif len(values) == chunk_rows:
        rows = None
    if types in ({str}, {int}, {bool}) or (types == {float} and _are_ordinary(values)):
        distinct = sorted(dict.fromkeys(values))
        return _pieces(rows, _numbered(values, distinct), distinct)
    # Python takes 1, 1.0 and True for one key, and so 0.0 and -0.0, and one moment in two zones.
    spellings = [(value,) if type(value) is str else repr(value) for value in values]
    spelled = dict(zip(spellings, values, strict=True))
    order = sorted(spelled, key=lambda spelling: key_of(spelled[spelling]))
    return _pieces(rows, _numbered(spellings, order), [tagged(spelled[each]) for each in order])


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


def _pieces(rows: Sequence[int] | None, codes: NDArray[Any], values: list[Any]) -> list[bytes]:
    """Return a column: its entries, then the pages of its values."""
    per_page = count = len(values)
    pages = [to_json(values)]
    if len(pages[0]) > PAGE_BYTES:
        per_page = max(1, count * PAGE_BYTES // len(pages[0]))
        pages = [to_json(values[at : at + per_page]) for at in range(0, count, per_page)]
    gaps = np.array(() if rows is None else rows, np.uint16)
    gaps[1:] -= gaps[:-1]
    head = COLUMN_HEAD.pack(len(codes), count, per_page)
    return [head + codes.tobytes() + gaps.tobytes(), *pages]
