"""Plans a join, and streams its results from all threads in bounded pieces."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base.threads import Progress, get_threads, run
from tfidf_c._matches import Matches
from tfidf_c._native.join import (
    NONE,
    Chains,
    Components,
    Join,
    Joiner,
    JoinPlan,
    Nearest,
    RowNumbers,
    Scope,
    Scores,
    Vectors,
)

# Each of these repays its cost where adding up the full lists would take more than so many
# additions for each right entry: chaining equivalent rows, and building the prefix lists.
CHAINS_FROM, PREFIXES_FROM = 50, 300
_DENSE_ROWS_PER_ADDITION = 25  # what a dense column, or a scan of the sums, gets through instead
# A query gives up on its prefix lists once they cost this many times what its full lists would.
# It is above 1 because the cost of the full lists leaves out the rows that they nominate.
PREFIX_BUDGET = 3.0
ONLY_PREFIXES_FROM = 100  # full lists that take so many times the reading are not worth building

# A task stops early at either cap, which bounds its memory and the wait for Ctrl-C. Tasks are sized
# for a small share of the caps, as the work after one that stops early is done again.
MOST_WORK = 200_000_000  # CPU cycles
MOST_FOUND = 200_000
_USUAL_LOAD = 1 / 16
_FIRST_TASK, _FIRST_COMPARISONS = 128, 1_000_000  # at most, in queries and in pairs of rows
_FASTEST_GROWTH = 8
# Threads wait for each other at the end of a wave, whose results are all held at once.
_TASKS_PER_THREAD, _MOST_TASKS = 12, 256


MOST_PAIRS = 100_000_000  # in one result: 2.4 GB

# What the left and right rows are divided by, so that their dot product bounds each measure. The
# share of the smaller row is the larger of two shares, so it takes an index for each.
_DIVISORS = {
    "cosine": [("length", "length")],
    "jaccard": [("length", "length")],
    "left_containment": [("size", "one")],
    "containment": [("size", "one"), ("one", "size")],
}
_SET_SCALE = 4  # times a usual row's weight: this makes full use of the prefix lists' bytes


def plan(
    left: Vectors,
    right: Vectors,
    threshold: float,
    measure: str = "cosine",
    components: Components | None = None,
    *,
    rising: bool = True,
    equal_only: bool = False,
) -> Join:
    """Index ``right`` for the queries of ``left``, which may be the same object.

    Equivalent rows are indexed once. They may differ in terms that no pair shares, unless
    ``equal_only``, which ``components`` need.
    """
    indexed = right.slice(0, components.indexed) if components else right
    right_df = indexed.frequencies()
    left_df = right_df if left is right else left.frequencies()
    shared = np.flatnonzero(right_df > 1 if left is right else (right_df > 0) & (left_df > 0))
    shared = shared[np.argsort(right_df[shared], kind="stable")]
    ranks = np.full(right.width, NONE, np.uint32)
    ranks[shared] = np.arange(len(shared))

    df = right_df[shared].astype(np.float64)
    if components or (df * left_df[shared]).sum() > CHAINS_FROM * right.entries:
        chains = right.chains(None if equal_only else ranks, rising)
    else:
        chains = Chains.unlinked(len(right))
    column, queries = len(indexed) / _DENSE_ROWS_PER_ADDITION, len(indexed if components else left)
    additions = (np.minimum(df, column) * left_df[shared]).sum() + 2 * column * queries
    prefix_budget = PREFIX_BUDGET if additions > PREFIXES_FROM * indexed.entries else 0
    if measure == "jaccard" and prefix_budget:  # then a prefix is a known share of each row
        in_prefixes = (df * left_df[shared])[df.cumsum() - df <= (1 - threshold) * df.sum()].sum()
        prefix_budget = np.inf if in_prefixes * ONLY_PREFIXES_FROM < additions else prefix_budget
    planned = JoinPlan(
        left, right, measure, threshold, ranks, chains, prefix_budget, indexed, components
    )
    join = None
    for divisors in _DIVISORS[measure]:
        scales = (
            _idf_scales(df, len(right))
            if measure == "cosine"
            else _set_scales(df, indexed, divisors[1])
        )
        join = Join(planned, divisors, scales, also=join)
    assert join
    return join


def _set_scales(df: NDArray[np.float64], rows: Vectors, divisor: str) -> NDArray[np.float32]:
    size = max(rows.squares.sum() / max(len(rows), 1), 1)
    weight = 1 / {"length": size**0.5, "size": size, "one": 1}[divisor]
    return np.full(len(df), _SET_SCALE * weight, np.float32)


def _idf_scales(df: NDArray[np.float64], rows: int) -> NDArray[np.float32]:
    """Guess that weights follow IDF. A wrong guess only loosens a bound."""
    idf = np.log(rows / df) + 1
    scales: NDArray[np.float64] = idf / np.average(idf, weights=df) if len(df) else idf
    return scales.astype(np.float32)


def stream(
    join: Join,
    scope: Scope,
    queries: RowNumbers,
    limits: int | NDArray[Any] | None = None,
    progress: Progress | None = None,
) -> Iterator[Nearest]:
    """Yield the best ``limits`` right rows of each query (None: all of them), in order.

    No search is running while the caller holds a piece, so it may change what ``scope`` refers to.
    """
    most = max(len(join.right), 1)
    each = np.empty(len(queries), np.uint32)
    each[:] = most if limits is None else np.clip(limits, 1, most)
    idle: list[Joiner] = []  # not one for each thread: every wave may get other threads

    def search(task: slice) -> tuple[Nearest, float]:
        try:
            joiner = idle.pop()
        except IndexError:
            joiner = Joiner(join, scope, MOST_WORK, MOST_FOUND)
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


def check_size(pairs: int, remedy: str) -> None:
    if pairs > MOST_PAIRS:
        raise ValueError(f"the result would have more than {MOST_PAIRS:,} pairs; {remedy}")


def collect(
    pieces: Iterable[Nearest],
    remedy: str,
    pairs_in: Callable[[Nearest], int] = lambda found: len(found.right),
) -> Nearest:
    """Return the pieces end to end, unless they come to more pairs than a result may have."""
    held, pairs = [], 0
    for found in pieces:
        held.append(found)
        pairs += pairs_in(found)
        check_size(pairs, remedy)
    return joined(held)


def joined(pieces: Iterable[Nearest]) -> Nearest:
    """Return the pieces end to end."""
    none = np.empty(0, np.uint32)
    return Nearest(*map(np.concatenate, zip((none, none, none, np.empty(0)), *pieces, strict=True)))


def every_row(rows: Vectors) -> RowNumbers:
    return np.arange(len(rows), dtype=np.uint32)


def take(rows: Vectors, chosen: NDArray[np.intp]) -> Vectors:
    """Return some of the rows, whose numbers rise."""
    if len(chosen) == len(rows):
        return rows
    lengths = np.diff(rows.starts)[chosen]
    places, starts = spans(rows.starts[chosen], lengths), np.append(0, lengths.cumsum())
    return Vectors(
        starts, rows.columns[places], rows.values[places], rows.width, rows.squares[chosen]
    )


def spans(starts: NDArray[np.int64], lengths: NDArray[Any]) -> NDArray[np.int64]:
    """Return each ``range(start, start + length)``, end to end."""
    ends = np.cumsum(lengths, dtype=np.int64)
    places = np.repeat(starts - (ends - lengths), lengths)
    places += np.arange(len(places))
    return places


def as_matches(
    left: Vectors, right: Vectors, lefts: NDArray[Any], rights: NDArray[Any], scores: Scores
) -> Matches:
    numbers = lefts.astype(np.int64, copy=False), rights.astype(np.int64, copy=False)
    return Matches(*numbers, scores, (len(left), len(right)), same_rows=left is right)
