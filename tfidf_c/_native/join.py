"""Similarity joins: rows, their index, one thread's searches, and the grouping of pairs."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base.threads import get_threads, run
from tfidf_c._native.base import SEED, CData, check, copied, ffi, lib, owned, pointer

RowNumbers = NDArray[np.uint32]
Scores = NDArray[np.float64]

NONE = 2**32 - 1

# A pass over a matrix is cut into ranges of this many entries: enough to be worth a thread, and few
# enough that Ctrl-C is noticed.
LEAST_RANGE, _LARGEST_RANGE = 50_000, 4_000_000


class Vectors:
    """A CSR matrix and its rows' squared lengths. ``starts`` and ``columns`` must be in range.

    Unless ``squares`` is given, the rows are measured, and two flags say what is wrong with
    them. Only rows without a fault may be used.
    """

    unsorted = extreme = False

    def __init__(
        self,
        starts: NDArray[Any],
        columns: NDArray[Any],
        values: NDArray[Any],
        width: int,
        squares: Scores | None = None,
    ) -> None:
        self.starts = np.require(starts, np.int64, ["C", "A"])
        self.columns = np.require(columns, np.int32, ["C", "A"])
        self.values = np.require(values, np.float64, ["C", "A"])
        self.width = width
        self.squares = np.empty(len(self)) if squares is None else squares
        if max(len(self), width) >= 2**31:
            check(lib.TFIDF_TOO_LARGE)
        arrays = self.starts, self.columns, self.values, self.squares
        self.c: CData = ffi.new("tfidf_rows *", [*map(pointer, arrays), len(self)])
        if squares is None:
            out = pointer(self.squares)
            faults = run(lambda rows: lib.tfidf_rows_measure(self.c, *rows, out), self.ranges())
            self.unsorted = any(found & lib.TFIDF_ROWS_UNSORTED for found in faults)
            self.extreme = any(found & lib.TFIDF_ROWS_EXTREME for found in faults)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def entries(self) -> int:
        return int(self.starts[-1] - self.starts[0])

    def copy(self) -> Vectors:
        arrays = self.starts.copy(), self.columns.copy(), self.values.copy()
        return Vectors(*arrays, self.width, self.squares)

    def slice(self, begin: int, end: int) -> Vectors:
        """Return some of the rows, without copying them."""
        starts = self.starts[begin : end + 1]
        return Vectors(starts, self.columns, self.values, self.width, self.squares[begin:end])

    def bounds(self, scratch: int = 0) -> NDArray[np.int64]:
        """Cut the rows into even ranges, each of which will need a table of ``scratch`` items."""
        wanted = max(get_threads(), self.entries // _LARGEST_RANGE)
        ranges = min(wanted, self.entries // max(LEAST_RANGE, scratch))
        if ranges <= 1:
            return np.array([0, len(self)], np.int64)
        cuts = self.starts[0] + self.entries * np.arange(1, ranges) // ranges
        return np.concatenate([[0], np.searchsorted(self.starts, cuts), [len(self)]])

    def ranges(self, scratch: int = 0) -> list[tuple[int, int]]:
        return list(pairwise(self.bounds(scratch).tolist()))

    def frequencies(self) -> NDArray[np.uint32]:
        """Return how many rows have each column."""

        def count(rows: tuple[int, int]) -> NDArray[np.uint32]:
            df = np.zeros(self.width, np.uint32)
            lib.tfidf_rows_frequencies(self.c, *rows, pointer(df))
            return df

        total, *others = run(count, self.ranges(self.width))
        for other in others:
            total += other
        return total

    def separated(self, keys: NDArray[np.int64]) -> Vectors:
        """Return rows that score as these do where their keys are equal, and else 0."""
        order = np.argsort(keys).astype(np.int64, copy=False)
        columns, width = np.empty_like(self.columns), ffi.new("uint64_t *", self.width)
        check(lib.tfidf_rows_separate(self.c, *map(pointer, (keys, order, columns)), width))
        return Vectors(self.starts, columns, self.values, width[0], self.squares)

    def chains(self, ranks: RowNumbers | None, rising: bool) -> Chains:
        """Chain equivalent rows: those alike in length and in every column that has a rank."""
        hashes = np.empty(len(self), np.uint64)
        ranked, out = pointer(ranks), pointer(hashes)
        run(lambda rows: lib.tfidf_rows_hash(self.c, ranked, SEED, *rows, out), self.ranges())
        chains = Chains(np.empty(len(self), np.uint32), np.empty(len(self), np.uint32))
        check(lib.tfidf_rows_chain(self.c, ranked, out, rising, *map(pointer, chains)))
        return chains

    def locality_keys(self, ranks: RowNumbers) -> NDArray[np.uint64]:
        """Return keys that sort together the rows whose best matches are likely to be the same."""
        keys = np.empty(len(self), np.uint64)
        ranked, out = pointer(ranks), pointer(keys)
        run(lambda rows: check(lib.tfidf_rows_locality(self.c, ranked, *rows, out)), self.ranges())
        return keys

    def scores(
        self, others: Vectors, lefts: RowNumbers, rights: RowNumbers, measure: str = "cosine"
    ) -> Scores:
        """Return the score of each of the rows ``lefts`` with its row of ``others``."""
        scores, kind = np.empty(len(lefts)), _measure(measure)
        pair_size = self.entries // max(len(self), 1) + others.entries // max(len(others), 1) + 1
        step = _LARGEST_RANGE // 4 // pair_size + 1

        def score(at: int) -> None:
            one, other, out = (each[at : at + step] for each in (lefts, rights, scores))
            pairs = pointer(one), pointer(other), len(out)
            lib.tfidf_rows_score(self.c, others.c, kind, *pairs, pointer(out))

        run(score, range(0, len(lefts), step))
        return scores


def _measure(name: str) -> int:
    return int(getattr(lib, f"TFIDF_MEASURE_{name.upper()}"))


class Chains(NamedTuple):
    """For each row, the first of the rows equivalent to it, and the next (or NONE)."""

    heads: RowNumbers
    next: RowNumbers

    @classmethod
    def unlinked(cls, rows: int) -> Chains:
        return cls(np.arange(rows, dtype=np.uint32), np.full(rows, NONE, np.uint32))

    def distinct(self) -> RowNumbers:
        """Return one row for each chain, in order."""
        return np.flatnonzero(self.heads == np.arange(len(self.heads))).astype(np.uint32)


class Components(NamedTuple):
    """Runs of rows that pair only within themselves. ``tfidf_components`` explains the fields."""

    firsts: RowNumbers
    ends: RowNumbers
    folded: NDArray[np.uint64]
    indexed: int


@dataclass(frozen=True)
class JoinPlan:
    """How to join two sides. ``tfidf_join_plan`` explains the fields."""

    left: Vectors
    right: Vectors
    measure: str
    threshold: float
    ranks: RowNumbers
    chains: Chains
    prefix_budget: float
    indexed: Vectors  # the first of the right rows: all, unless there are components
    components: Components | None


class Join:
    """The right rows, indexed for the left ones."""

    def __init__(
        self,
        plan: JoinPlan,
        divisors: tuple[str, str],
        scales: NDArray[np.float32],
        also: Join | None,
    ) -> None:
        self.left, self.right = plan.left, plan.right
        self.ranks, self.chains = plan.ranks, plan.chains
        bounds = plan.indexed.bounds(len(scales))
        self._borrowed = scales, bounds, also, plan
        ranges = range(len(bounds) - 1)
        fields = {
            "left": plan.left.c[0],
            "right": plan.right.c[0],
            "measure": _measure(plan.measure),
            "left_divisor": getattr(lib, f"TFIDF_BY_{divisors[0].upper()}"),
            "right_divisor": getattr(lib, f"TFIDF_BY_{divisors[1].upper()}"),
            "also": also.c if also else ffi.NULL,
            "width": plan.right.width,
            "ranks": pointer(plan.ranks),
            "terms": len(scales),
            "scales": pointer(scales),
            "heads": pointer(plan.chains.heads),
            "next": pointer(plan.chains.next),
            "threshold": plan.threshold,
            "prefix_budget": plan.prefix_budget,
            "bounds": pointer(bounds),
            "ranges": len(ranges),
        }
        if plan.components:
            firsts, ends, folded, indexed = plan.components
            fields["components"] = [pointer(firsts), pointer(ends), pointer(folded), indexed]
        made = lib.tfidf_join_new(ffi.new("tfidf_join_plan *", fields))
        self.c: CData = owned(made, lib.tfidf_join_free)

        def on_each_range(step: CData) -> None:
            run(lambda number: check(step(self.c, number)), ranges)

        on_each_range(lib.tfidf_join_count)
        check(lib.tfidf_join_allocate(self.c))
        on_each_range(lib.tfidf_join_fill)
        if plan.prefix_budget:
            on_each_range(lib.tfidf_join_sort)
            on_each_range(lib.tfidf_join_pack)


class Suitors:
    """A one-to-one matching in the making: each right row's best proposal so far."""

    def __init__(self, left_rows: int, right_rows: int) -> None:
        self.engaged = np.zeros(left_rows, bool)
        self.rows, self.scores = np.zeros(right_rows, np.uint32), np.zeros(right_rows)
        self.c: CData = ffi.new("tfidf_suitors *", [pointer(self.rows), pointer(self.scores)])

    def propose(self, left: RowNumbers, right: RowNumbers, scores: Scores) -> None:
        """Take proposals, which come best first."""
        arrays = self.engaged, left, right, scores
        lib.tfidf_suitors_propose(self.c, *map(pointer, arrays), len(left))


@dataclass(frozen=True)
class Scope:
    """What a search looks for. ``kind`` names a ``tfidf_scope_kind``."""

    kind: str
    labels: RowNumbers | None = None
    suitors: Suitors | None = None
    standings: NDArray[np.uint8] | None = None


class Nearest(NamedTuple):
    """For each query, ``counts`` right rows and their scores, best first."""

    queries: RowNumbers
    counts: NDArray[np.uint32]
    right: RowNumbers
    scores: Scores

    def left(self) -> RowNumbers:
        return np.repeat(self.queries, self.counts)

    def starts(self) -> NDArray[np.int64]:
        """Return where each query's rows begin."""
        return np.cumsum(self.counts, dtype=np.int64) - self.counts


class Joiner:
    """One thread's searches of a join."""

    def __init__(self, join: Join, scope: Scope, most_work: int, most_found: int) -> None:
        self._borrowed = join, scope
        self._c = owned(lib.tfidf_joiner_new(join.c), lib.tfidf_joiner_free)
        self._scope = ffi.new("tfidf_join_scope *")
        self._scope.kind = getattr(lib, f"TFIDF_SCOPE_{scope.kind.upper()}")
        self._scope.labels, self._scope.standings = pointer(scope.labels), pointer(scope.standings)
        if scope.suitors:
            self._scope.suitors = scope.suitors.c[0]
        self._scope.most_work, self._scope.most_found = most_work, most_found

    def search(self, queries: RowNumbers, limits: NDArray[np.uint32]) -> tuple[Nearest, float]:
        """Search until the queries end or a cap is met. Also return the share of the caps used."""
        counts, result = np.empty(len(queries), np.uint32), ffi.new("tfidf_join_result *")
        asked = pointer(queries), pointer(limits), len(queries)
        check(lib.tfidf_joiner_search(self._c, self._scope, *asked, pointer(counts), result))
        found = Nearest(
            queries[: result.queries_done],
            counts[: result.queries_done],
            copied(result.rows, result.found, np.uint32),
            copied(result.scores, result.found, np.float64),
        )
        load = max(result.work / self._scope.most_work, result.found / self._scope.most_found)
        return found, load


def merge_components(labels: RowNumbers, left: RowNumbers, right: RowNumbers) -> None:
    """Merge the components of each pair."""
    lib.tfidf_group_components(*map(pointer, (labels, left, right)), len(right))


def flatten_components(labels: RowNumbers) -> None:
    """Label each row with the first row of its component."""
    lib.tfidf_group_flatten(pointer(labels), len(labels))


def choose_centers(labels: RowNumbers, standings: NDArray[np.uint8], found: Nearest) -> None:
    """Label each query with the best of its rows that is still its own label."""
    lib.tfidf_group_centers(*map(pointer, (labels, found.left(), found.right)), len(found.right))
    is_center = labels[found.queries] == found.queries
    standings[found.queries] = np.where(is_center, lib.TFIDF_CENTER, lib.TFIDF_MEMBER)
