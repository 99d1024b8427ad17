"""Reading a column of texts in place, through Arrow's C interface."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sized
from typing import Any

import numpy as np

from tfidf_c._base import text_input
from tfidf_c._base.text_input import Chunk
from tfidf_c._base.threads import get_threads
from tfidf_c._native._objects import capsule_address
from tfidf_c._native.base import CData, ffi, lib
from tfidf_c._native.sources import SOURCE, Sources

_BLOCK_ROWS = 2**14  # found at a time: enough to fill several chunks


def arrow_chunks(*columns: Any) -> Iterator[Chunk] | None:
    """Return the columns' rows as ``Sources``, or None unless all hold text in Arrow's layout.

    Several columns, which are as long as each other, take turns: a row has a text from each.
    """
    readers = list(filter(None, map(_blocks_of, columns)))
    if len(readers) < len(columns):
        return None
    blocks = readers[0] if len(columns) == 1 else map(_in_turn, zip(*readers, strict=True))
    return source_chunks(blocks, len(columns[0]), len(columns))


def _in_turn(blocks: tuple[Sources, ...]) -> Sources:
    items = np.stack([block.items for block in blocks], axis=1).ravel()
    return Sources(items, blocks, texts_in_row=len(blocks))


def _blocks_of(column: Any) -> Iterator[Sources] | None:
    if not isinstance(column, Sized):
        return None
    text_input.check_collection(column)
    text_input.check_number(len(column))
    if any(base.__module__.startswith("pandas") for base in type(column).__mro__):
        # It would convert any other column, and fail on one of mixed types.
        if not str(getattr(getattr(column, "dtype", None), "storage", "")).startswith("pyarrow"):
            return None
        extension: Any = getattr(column, "array", column)
        column = extension.__arrow_array__()
    if hasattr(column, "__arrow_c_array__"):
        capsules = column.__arrow_c_array__()
        schema = _opened(capsules[0], "schema", "arrow_schema")
        arrays = iter([_opened(capsules[1], "array", "arrow_array")])
    elif hasattr(column, "__arrow_c_stream__"):
        stream = _opened(column.__arrow_c_stream__(), "stream", "arrow_array_stream")
        schema, arrays = _taken(stream, stream.get_schema, "schema"), _arrays(stream)
    else:
        return None
    if not lib.tfidf_arrow_holds_text(schema):
        return None
    return _blocks(schema, arrays)


def source_chunks(
    blocks: Iterable[Sources], total_rows: int, texts_in_row: int = 1
) -> Iterator[Chunk]:
    first_row, total, threads = 0, total_rows * texts_in_row, get_threads()
    for block in blocks:
        ends = (block.items["length"].astype(np.int64) + text_input.ROW_COST).cumsum()
        mean_size = int(ends[-1]) // len(block)
        start = before = 0
        while start < len(block):
            left = total - first_row - start
            wanted = text_input.chunk_size(mean_size * total, mean_size * left, threads)
            end = min(int(ends.searchsorted(before + wanted)) + 1, len(block))
            end += -end % texts_in_row
            yield Chunk(first_row + start, block[start:end], int(ends[end - 1]) - before)
            start, before = end, int(ends[end - 1])
        first_row += len(block)


def _opened(capsule: object, kind: str, name: str) -> CData:
    """Point into a capsule, and keep it alive: it releases what it holds."""
    inside = ffi.cast(f"tfidf_arrow_{kind} *", capsule_address(capsule, name))
    if not inside.release:
        raise ValueError("the Arrow column has been read already")
    return ffi.gc(inside, lambda _, kept=capsule: None)


def _taken(stream: CData, get: CData, kind: str) -> CData:
    """Take over a stream's schema or next array."""
    taken = ffi.gc(ffi.new(f"tfidf_arrow_{kind} *"), lambda it: it.release and it.release(it))
    if get(stream, taken):
        cause = stream.get_last_error(stream)
        said = ffi.string(cause).decode(errors="replace") if cause else "no cause is given"
        raise ValueError(f"the Arrow column cannot be read: {said}")
    return taken


def _arrays(stream: CData) -> Iterator[CData]:
    while (array := _taken(stream, stream.get_next, "array")).release:
        yield array


def _blocks(schema: CData, arrays: Iterator[CData]) -> Iterator[Sources]:
    """Small arrays share a block, and a large one fills many."""
    items, owners, filled, row = np.empty(_BLOCK_ROWS, SOURCE), [], 0, 0
    for array in arrays:
        first = 0
        while count := max(min(array.length - first, _BLOCK_ROWS - filled), 0):
            room = ffi.from_buffer("tfidf_source[]", items) + filled
            found = lib.tfidf_arrow_sources(schema, array, first, count, room)
            if found < count:
                raise ValueError(f"the Arrow column is damaged: row {row + found} lies outside it")
            owners.append(array)
            first, filled, row = first + count, filled + count, row + count
            if filled == _BLOCK_ROWS:
                yield Sources(items, owners)
                items, owners, filled = np.empty(_BLOCK_ROWS, SOURCE), [], 0
    if filled:
        yield Sources(items[:filled], owners)
