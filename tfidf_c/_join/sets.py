"""Texts as sets of terms, without a sorted vocabulary.

Most shingles are in one text alone, and matter only to its size; holding and sorting them would
take most of the job. So ``shingle_sets`` reads the texts twice. The first reading keeps only
hashes. In the second, the shingles whose hash recurs go into a table, which tells them apart.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Pipeline
from tfidf_c._base import threads
from tfidf_c._base.text_input import Chunk
from tfidf_c._native.counter import KEEP_DF, KEEP_ROWS, Counter, RowFormat
from tfidf_c._native.join import Vectors
from tfidf_c._native.strings import Table
from tfidf_c._native.vocabulary import murmur3

_MARKS_PER_HASH = 16  # more let fewer lone shingles into the table, and fit the cache worse
_COUNTS = RowFormat(np.uint32)


def shingle_sets(pipeline: Pipeline, *sides: Any) -> list[Vectors]:
    """Return each side's rows with a 1 for each term. Terms that no two share may be left out."""
    by_side = [list(pipeline.chunks(texts)) for texts in sides]
    chunks, counted = list(chain(*by_side)), _counting(pipeline, 0)
    marks = _recurring(threads.run(lambda chunk: murmur3(counted(chunk).terms()), chunks))
    whole = term_sets(pipeline, chunks, marks)
    ends = accumulate((sum(len(chunk.rows) for chunk in side) for side in by_side), initial=0)
    return [whole.slice(begin, end) for begin, end in pairwise(ends)]


def term_sets(
    pipeline: Pipeline,
    chunks: Iterable[Chunk],
    marks: NDArray[np.bool_] | None = None,
    apart_from: float = np.inf,
) -> Vectors:
    """Return rows with a 1 for each term, or for those that are marked or recur in their chunk.

    The chunks from row ``apart_from`` on, which come last, each have columns of their own.
    """
    counted, table, adding = _counting(pipeline, KEEP_ROWS | KEEP_DF), Table(), threading.Lock()

    def shared_columns(counter: Counter) -> NDArray[np.int32]:
        terms = counter.terms()
        columns = np.full(len(terms), -1, np.int32)
        kept: Any = slice(None)
        if marks is not None:
            df, _ = counter.statistics(None, len(terms), totals=False)
            kept = np.flatnonzero(marks.take(murmur3(terms) & (len(marks) - 1)) | (df > 1))
            terms = terms.take(kept)
        with adding:
            columns[kept] = table.add(terms)
        return columns

    def read(chunk: Chunk) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], int]:
        counter, apart = counted(chunk), chunk.first_row >= apart_from
        rows = counter.all_rows(_COUNTS, None if apart else shared_columns(counter))
        own = counter.lent_terms().count if apart else 0
        return np.diff(rows.starts), rows.columns, counter.row_sizes(), own

    pieces, width = threads.run(read, chunks), len(table)
    for _, columns, _, own in pieces:
        if own:
            columns += width
            width += own
    none = (np.empty(0, np.int32),) * 3
    lengths, columns, sizes = map(np.concatenate, zip(none, *pieces, strict=False))
    starts = np.append(0, lengths.cumsum())
    return Vectors(starts, columns, np.ones(len(columns)), width, sizes.astype(np.float64))


def _counting(pipeline: Pipeline, options: int) -> Callable[[Chunk], Counter]:
    counters = threads.PerThread(lambda: Counter(pipeline.rules))

    def counted(chunk: Chunk) -> Counter:
        counter = counters.get().start(options)
        pipeline.feed(counter, chunk)
        return counter

    return counted


def _recurring(found: list[NDArray[np.int32]]) -> NDArray[np.bool_]:
    """Return a table that is True at the low bits of each hash that comes more than once."""
    hashes = np.concatenate([np.empty(0, np.int32), *found])
    hashes.sort()
    recurring = hashes[1:][hashes[1:] == hashes[:-1]]
    marks = np.zeros(2 ** min(30, (_MARKS_PER_HASH * len(recurring)).bit_length()), bool)
    marks[recurring & (len(marks) - 1)] = True
    return marks
