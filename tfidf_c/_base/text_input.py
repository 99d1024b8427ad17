"""What "texts" means: checking users' collections, and reading them in chunks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain
from operator import length_hint
from typing import Any, NamedTuple

from tfidf_c._base.threads import get_threads

Texts = Iterable[Any]

MOST_TEXTS = 2**31 - 1  # in one call: C numbers rows, and counts them for each term, in 32 bits

# In characters. A chunk outweighs the cost of handing it to a thread, yet stays in cache.
SMALLEST_CHUNK = 32_000
LARGEST_CHUNK = 500_000
_CHUNKS_WANTED = 16  # of a small input, so that threads end together
ROW_COST = 16  # what a row costs beyond its text, in characters
_SAMPLE = 24  # rows that stand for a chunk's
_BLOCK_ROWS = 4096  # turned from a column into Python strings at a time


class Chunk(NamedTuple):
    first_row: int
    rows: Any  # a list, or the ``Sources`` of an Arrow column
    size: int  # an estimate, in characters


def is_missing(value: object) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return (isinstance(value, float) or "float" in type(value).__name__) and value != value


def text_of(value: object, row: int) -> str:
    """Return a row's text: a missing value is an empty one."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    remedy = "decode it first" if isinstance(value, bytes) else "convert it with str()"
    if isinstance(value, list | tuple):
        remedy = 'pass one text, or use Analyzer(tokens="given") if these are its tokens'
    raise TypeError(f"row {row} is of type {type(value).__name__}, not str: {remedy}")


def rows_of(texts: Texts) -> Iterator[Any]:
    """Check the collection, and go through its values, which are not checked."""
    check_collection(texts)
    return chain.from_iterable(_blocks(texts)) if is_column(texts) else iter(texts)


def text_list(texts: Texts) -> list[str]:
    """Read all the texts into a checked list."""
    rows = enumerate(rows_of(texts))
    return [value if type(value) is str else text_of(value, row) for row, value in rows]


def known_length(texts: Texts) -> int | None:
    return len(texts) if isinstance(texts, Sized) else None


def check_collection(texts: Any) -> None:
    kind = type(texts).__name__
    if isinstance(texts, str | bytes | bytearray):
        raise TypeError(f"texts is a single {kind}: pass a list of texts, such as [text]")
    if isinstance(texts, set | frozenset):
        raise TypeError("texts is a set, which has no order: pass a list, such as sorted(texts)")
    if isinstance(texts, Mapping):
        raise TypeError("texts is a mapping: pass its texts, such as list(texts.values())")
    if hasattr(type(texts), "__dask_graph__"):
        raise TypeError(
            f"texts is a Dask {kind}: use the functions of tfidf_c.dask, such as "
            "tfidf_c.dask.fit(vectorizer, texts), or pass texts.compute() if it fits in memory"
        )
    if kind == "LazyFrame" or hasattr(type(texts), "columns"):
        raise TypeError(f"texts is a {kind}: pass the column of texts, such as table['text']")
    if not isinstance(texts, Iterable) and not hasattr(texts, "__getitem__"):
        raise TypeError(f"texts must be a list or another iterable of str, not {kind}")
    if getattr(texts, "ndim", 1) != 1:
        raise TypeError(f"texts has {texts.ndim} dimensions: pass one column of texts")


def check_number(texts: int) -> None:
    if texts > MOST_TEXTS:
        raise ValueError(
            f"one call takes at most {MOST_TEXTS:,} texts: pass them in batches, as to partial_fit"
        )


def chunks(texts: Texts) -> Iterator[Chunk]:
    """Read the texts once, a chunk at a time. The rows are not checked."""
    check_collection(texts)
    if isinstance(texts, list | tuple):
        return _sliced([texts if type(texts) is list else list(texts)], len(texts))
    if is_column(texts):
        return _sliced(_blocks(texts), known_length(texts) or 0)
    return _streamed(texts)


def is_column(texts: Any) -> bool:
    return isinstance(texts, Sized) and any(map(hasattr, [texts] * 3, _TO_LIST))


_TO_LIST = "to_pylist", "tolist", "to_list"  # Arrow; NumPy and pandas; Polars


def _blocks(column: Any) -> Iterator[list[Any]]:
    to_list = next(name for name in _TO_LIST if hasattr(column, name))
    check_number(len(column))
    by_position = getattr(column, "iloc", column)
    for start in range(0, len(column), _BLOCK_ROWS):
        yield getattr(by_position[start : start + _BLOCK_ROWS], to_list)()


def value_at(column: Any, row: int) -> Any:
    """Return a column's value at a position, as a Python object."""
    return next(rows_of(getattr(column, "iloc", column)[row : row + 1]))


def _row_size(rows: Any, start: int, end: int) -> int:
    sample = rows[start : end : (end - start) // _SAMPLE + 1]
    return sum(map(length_hint, sample)) // len(sample) + ROW_COST


def chunk_size(total: int, left: int, threads: int) -> int:
    """Each chunk holds the GIL for a moment, so an input that has plenty gets larger ones.

    A few threads start with large chunks, and end together on small ones.
    """
    largest = min(max(total // (2 * _CHUNKS_WANTED), LARGEST_CHUNK), 2 * LARGEST_CHUNK)
    shares = min(2 * threads, _CHUNKS_WANTED)
    smallest = min(total // _CHUNKS_WANTED, largest) * shares // _CHUNKS_WANTED
    return min(max(left // shares, smallest, SMALLEST_CHUNK), largest)


def _sliced(blocks: Iterable[Any], total_rows: int) -> Iterator[Chunk]:
    """Cut by a sample of the lengths: reading them all would take a twentieth of the job."""
    check_number(total_rows)
    first_row, threads = 0, get_threads()
    for block in filter(None, blocks):
        row_size = _row_size(block, 0, len(block))
        mean_size, start = row_size, 0
        while start < len(block):
            rows_left = total_rows - first_row - start
            wanted = chunk_size(mean_size * total_rows, mean_size * rows_left, threads)
            end = min(start + wanted // row_size + 1, len(block))
            row_size = _row_size(block, start, end)
            if end - start == 1 or (end - start - 1) * row_size <= 2 * wanted:
                yield Chunk(first_row + start, block[start:end], (end - start) * row_size)
                start = end
        first_row += len(block)


def _streamed(texts: Texts) -> Iterator[Chunk]:
    first_row, size, wanted = 0, 0, SMALLEST_CHUNK
    rows: list[Any] = []
    for text in texts:
        rows.append(text)
        size += length_hint(text) + ROW_COST
        if size >= wanted:
            check_number(first_row + len(rows))
            yield Chunk(first_row, rows, size)
            first_row, rows, size = first_row + len(rows), [], 0
            wanted = min(wanted * 5 // 4, LARGEST_CHUNK)
    if rows:
        check_number(first_row + len(rows))
        yield Chunk(first_row, rows, size)
