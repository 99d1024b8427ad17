"""Texts to counts, on all threads. Every feature starts here.

Each thread counts chunks in a counter of its own, under its own term ids. The counters' terms are
then sorted and merged, and the rows are written in final columns, again a chunk at a time.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from itertools import accumulate, chain
from operator import length_hint
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Pipeline
from tfidf_c._base import checks, text_input, threads
from tfidf_c._base.text_input import Chunk, Texts
from tfidf_c._base.threads import Progress
from tfidf_c._counts.stems import Stems
from tfidf_c._counts.vocabulary import Places, Vocabulary, columns_of, merge_all
from tfidf_c._native.counter import (
    KEEP_DF,
    KEEP_ROWS,
    KEEP_STEMS,
    KEEP_TOTALS,
    Counter,
    RowFormat,
    Rows,
)
from tfidf_c._native.strings import Strings
from tfidf_c._native.vocabulary import columns_by_id

COUNTS = RowFormat(np.uint32)
FEW_ROWS = 256
_FEW_ENTRIES = 50_000  # are written before another thread has woken


class _Piece(NamedTuple):
    """A chunk's rows in the counter that read it."""

    counter: Counter
    first: int
    rows: int


class _Order(NamedTuple):
    """A counter's terms in sorted order: their ids, unless known, and places in the vocabulary."""

    ids: NDArray[np.uint32] | None
    places: Places | None

    def columns_by_id(self, columns: Places | None) -> Places | None:
        return columns if self.ids is None else columns_by_id(self.ids, self.places, columns)


class Tally:
    """Counted texts: their vocabulary, and their rows, which can be taken once."""

    def __init__(
        self, vocabulary: Vocabulary, pieces: list[_Piece], orders: dict[Counter, _Order]
    ) -> None:
        self.vocabulary = vocabulary
        self._pieces = pieces
        self._orders = orders

    def documents(self) -> NDArray[np.uint32]:
        """Return each row's length and largest count. Ask before taking the rows."""
        sizes = {counter: counter.documents() for counter in self._orders}
        slices = [sizes[counter][first : first + rows] for counter, first, rows in self._pieces]
        return np.concatenate([np.empty((0, 2), np.uint32), *slices])

    def rows(self, form: RowFormat = COUNTS, columns: Places | None = None) -> Rows:
        """Return the rows, sorted by column, and let go of the counts.

        ``columns`` gives each term of the vocabulary a column, or -1 to leave it out.
        """
        pieces, orders = self._pieces, self._orders
        del self._pieces, self._orders
        counters = list(orders)
        found = threads.run(lambda counter: orders.pop(counter).columns_by_id(columns), counters)
        maps = dict(zip(counters, found, strict=True))
        if columns is None:
            sizes = [counter.entries(first, rows, None) for counter, first, rows in pieces]
        else:
            sizes = threads.run(
                lambda p: p.counter.entries(p.first, p.rows, maps[p.counter]), pieces
            )
        row_starts = [0, *accumulate(piece.rows for piece in pieces)]
        entry_starts = [0, *accumulate(sizes)]
        out = form.empty(row_starts[-1], entry_starts[-1])

        def write(number: int) -> None:
            counter, first, rows = pieces[number]
            where = row_starts[number], entry_starts[number]
            counter.write(first, rows, maps[counter], form, out, *where)
            counter.discard(first, rows)

        with threads.alone() if entry_starts[-1] < _FEW_ENTRIES else nullcontext():
            threads.run(write, range(len(pieces)))
        return out


def count(
    texts: Texts,
    pipeline: Pipeline,
    *,
    then: Texts = (),
    known: Strings | None = None,
    rows: bool = True,
    totals: bool = False,
    stems: bool = False,
    progress: Progress | None = None,
) -> Tally:
    """Count the terms of the texts, which are read once and not held.

    Args:
        then: more texts, whose rows follow.
        known: the only terms to count, in the order wanted.
        rows: whether rows will be wanted. Without them, memory follows the vocabulary.
        totals: whether to keep each term's total count.
        stems: whether to keep the stem that each word was given.
    """
    checks.progress(progress)
    options = KEEP_DF | KEEP_ROWS * rows | KEEP_TOTALS * totals | KEEP_STEMS * stems
    table = None if known is None else known.table
    counters = threads.PerThread(lambda: Counter(pipeline.rules).start(options, table))
    done, total = 0, text_input.known_length(texts) if progress else None

    def add(chunk: Chunk) -> _Piece:
        counter = counters.get()
        first = counter.rows
        pipeline.feed(counter, chunk)
        return _Piece(counter, first, len(chunk.rows))

    def report(piece: _Piece) -> None:
        nonlocal done
        done += piece.rows
        if progress:
            progress(done, total)

    pieces = threads.run(add, chain(pipeline.chunks(texts), pipeline.chunks(then)), report)
    used = counters.all() or [counters.get()]
    seen = threads.run(lambda counter: _vocabulary_of(counter, known, totals, stems), used)
    vocabulary, places = merge_all([own for own, _ in seen])
    orders = map(_Order, (ids for _, ids in seen), places)
    return Tally(vocabulary, pieces, dict(zip(used, orders, strict=True)))


def _vocabulary_of(
    counter: Counter, known: Strings | None, totals: bool, stems: bool
) -> tuple[Vocabulary, NDArray[np.uint32] | None]:
    """Return a counter's vocabulary, and the id of each term unless that is its place."""
    given = Stems((counter.stems(),) if stems else (), local=True)
    terms, ids = counter.sorted_terms() if known is None else (known, None)
    statistics = counter.statistics(ids, len(terms), totals)
    counter.finish()
    return Vocabulary(terms, *statistics, counter.rows, counter.total_length(), given), ids


def count_known(
    texts: Texts,
    pipeline: Pipeline,
    known: Strings,
    form: RowFormat,
    columns: Places | None = None,
    progress: Progress | None = None,
) -> Rows:
    """Return the rows of the texts, with the ``known`` terms as columns."""
    if progress is None and are_few(texts):
        counter = pipeline.borrow(texts, KEEP_ROWS, known.table)
        rows = counter.all_rows(form, columns)
        pipeline.give_back(counter)
        return rows
    return count(texts, pipeline, known=known, progress=progress).rows(form, columns)


def count_mapped(
    texts: Texts, pipeline: Pipeline, mapping: Callable[[Strings], Places], form: RowFormat
) -> Rows:
    """Return the rows of the texts, in the columns that a function gives their distinct terms."""
    if are_few(texts):
        counter = pipeline.borrow(texts, KEEP_ROWS)
        rows = counter.all_rows(form, mapping(counter.terms()))
        pipeline.give_back(counter)
        return rows
    tally = count(texts, pipeline)
    return tally.rows(form, mapping(tally.vocabulary.terms))


def count_keyed(
    texts: Texts, pipeline: Pipeline, keys_of: Callable[[Strings], Places], form: RowFormat
) -> tuple[Strings, Places, Rows]:
    """Return the texts' terms in the order of their keys, the keys, and rows in those columns."""
    ordered: list[Any] = []

    def in_key_order(terms: Strings) -> Places:
        keys = keys_of(terms)
        order = keys.argsort(kind="stable")
        ordered.extend((terms.take(order), keys[order]))
        return columns_of(order, len(order))

    rows = count_mapped(texts, pipeline, in_key_order, form)
    return ordered[0], ordered[1], rows


def are_few(texts: Texts) -> TypeGuard[list[Any]]:
    """Whether the texts are a list that is quicker counted than shared out."""
    if type(texts) is not list or len(texts) > FEW_ROWS:
        return False
    return sum(map(length_hint, texts)) < 2 * text_input.SMALLEST_CHUNK


def filtered(rows: Rows, kept: NDArray[np.bool_]) -> Rows:
    """Return the rows with only the marked entries."""
    starts = np.flatnonzero(kept).searchsorted(rows.starts)
    return Rows(starts, rows.columns[kept], rows.values[kept])
