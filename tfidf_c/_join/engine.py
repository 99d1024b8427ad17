"""Plans a join, and streams its results from all threads in bounded pieces."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base.threads import Progress, get_threads, run
from tfidf_c._join.budget import Budget
from tfidf_c._matches import Matches
from tfidf_c._native.join import NONE, Chains, Found, Join, Joiner, RowNumbers, Rows, Rules, Scores

# Each of these repays its cost where adding up the full lists would take more than so many
# additions for each right entry: finding the twins, and building the prefix lists.
TWINS_FROM, PREFIXES_FROM = 50, 300
_DENSE_ROWS_PER_ADDITION = 25  # what a dense column, or a scan of the sums, gets through instead
# A query gives up on its prefix lists once they cost this many times what its full lists would.
# It is above 1 because the cost of the full lists leaves out the rows that they nominate.
PATIENCE = 3.0

# A task stops early at either cap, which bounds its memory and the wait for Ctrl-C. Tasks are sized
# for a small share of the caps, as the work after one that stops early is done again.
MOST_WORK = 200_000_000  # CPU cycles
MOST_FOUND = 200_000
_USUAL_LOAD = 1 / 16
_FIRST_TASK, _FIRST_COMPARISONS = 128, 1_000_000  # at most, in queries and in pairs of rows
_FASTEST_GROWTH = 8
# Threads wait for each other at the end of a wave, whose results are all held at once.
_TASKS_PER_THREAD, _MOST_TASKS = 12, 256


def plan(
    left: Rows, right: Rows, threshold: float, *, rising: bool = True, equal_only: bool = False
) -> Join:
    """Index ``right`` for the queries of ``left``, which may be the same object.

    Twins are indexed once. They may differ in terms that no pair shares, unless ``equal_only``.
    """
    right_df = right.frequencies()
    left_df = right_df if left is right else left.frequencies()
    shared = np.flatnonzero(right_df > 1 if left is right else (right_df > 0) & (left_df > 0))
    shared = shared[np.argsort(right_df[shared], kind="stable")]
    ranks = np.full(right.width, NONE, np.uint32)
    ranks[shared] = np.arange(len(shared))

    df = right_df[shared].astype(np.float64)
    if (df * left_df[shared]).sum() > TWINS_FROM * right.entries:
        chains = right.chains(None if equal_only else ranks, rising)
    else:
        chains = Chains.unlinked(len(right))
    column = len(right) / _DENSE_ROWS_PER_ADDITION
    additions = (np.minimum(df, column) * left_df[shared]).sum() + 2 * column * len(left)
    patience = PATIENCE if additions > PREFIXES_FROM * right.entries else 0
    return Join(left, right, ranks, _scales(df, len(right)), chains, threshold, patience)


def _scales(df: NDArray[np.float64], rows: int) -> NDArray[np.float32]:
    """Guess that weights follow IDF. A wrong guess only loosens a bound."""
    idf = np.log(rows / df) + 1
    scales: NDArray[np.float64] = idf / np.average(idf, weights=df) if len(df) else idf
    return scales.astype(np.float32)


def stream(
    join: Join,
    rules: Rules,
    queries: RowNumbers,
    limits: int | NDArray[Any] | None = None,
    progress: Progress | None = None,
) -> Iterator[Found]:
    """Yield the best ``limits`` right rows of each query (None: all of them), in order.

    No search is running while the caller holds a piece, so it may change what ``rules`` refers to.
    """
    most = max(len(join.right), 1)
    each = np.empty(len(queries), np.uint32)
    each[:] = most if limits is None else np.clip(limits, 1, most)
    idle: list[Joiner] = []  # not one for each thread: every wave may get other threads

    def search(task: slice) -> tuple[Found, float]:
        try:
            joiner = idle.pop()
        except IndexError:
            joiner = Joiner(join, rules, MOST_WORK, MOST_FOUND)
        result = joiner.search(queries[task], each[task])
        idle.append(joiner)
        return result

    done, size = 0, min(_FIRST_TASK, _FIRST_COMPARISONS // most + 1)
    while done < len(queries):
        wave = size * min(_TASKS_PER_THREAD * get_threads(), _MOST_TASKS)
        tasks = [slice(at, at + size) for at in range(done, min(done + wave, len(queries)), size)]
        first, load = done, 0.0
        for found, task_load in run(search, tasks):
            yield found
            done += len(found.queries)
            load += task_load
            if len(found.queries) < size:
                break
        if progress:
            progress(len(join.left) * done // len(queries), len(join.left))
        size = max(1, int(min(_USUAL_LOAD * (done - first) / load, _FASTEST_GROWTH * size)))


def collect(
    join: Join,
    rules: Rules,
    queries: RowNumbers,
    limit: int | None,
    progress: Progress | None,
    budget: Budget,
) -> Found:
    """Return all that ``stream`` yields, unless it is more than the budget allows."""
    pieces, pairs, done, counted = [], 0, 0, False
    for found in stream(join, rules, queries, limit, progress):
        pieces.append(found)
        pairs += budget.pairs_in(found)
        done += len(found.queries)
        budget.check(pairs)
        if not counted and budget.looks_short(pairs, done / len(queries)):
            counted, rest = True, np.random.default_rng(0).permutation(queries[done:])
            counts = stream(join, replace(rules, count_only=True), rest, limit)
            budget.check_ahead(pairs, counts, len(rest), limit or len(join.right))
    return joined(pieces)


def joined(pieces: Iterable[Found]) -> Found:
    """Return the pieces end to end."""
    none = np.empty(0, np.uint32)
    return Found(*map(np.concatenate, zip((none, none, none, np.empty(0)), *pieces, strict=True)))


def every_row(rows: Rows) -> RowNumbers:
    return np.arange(len(rows), dtype=np.uint32)


def spans(starts: NDArray[np.int64], lengths: NDArray[Any]) -> NDArray[np.int64]:
    """Return each ``range(start, start + length)``, end to end."""
    ends = np.cumsum(lengths, dtype=np.int64)
    places = np.repeat(starts - (ends - lengths), lengths)
    places += np.arange(len(places))
    return places


def as_matches(
    left: Rows, right: Rows, lefts: NDArray[Any], rights: NDArray[Any], scores: Scores
) -> Matches:
    numbers = lefts.astype(np.int64, copy=False), rights.astype(np.int64, copy=False)
    return Matches(*numbers, scores, (len(left), len(right)), same_rows=left is right)
