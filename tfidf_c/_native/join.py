"""Similarity joins: rows, their index, one thread's searches, and the linking of pairs."""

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

# A pass over a matrix is cut into parts of this many entries: enough to be worth a thread, and few
# enough that Ctrl-C is noticed.
LEAST_PART, _LARGEST_PART = 50_000, 4_000_000


class Rows:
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
            faults = run(lambda part: lib.tfidf_rows_measure(self.c, *part, out), self.parts())
            self.unsorted = any(found & lib.TFIDF_ROWS_UNSORTED for found in faults)
            self.extreme = any(found & lib.TFIDF_ROWS_EXTREME for found in faults)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def entries(self) -> int:
        return int(self.starts[-1] - self.starts[0])

    def copy(self) -> Rows:
        arrays = self.starts.copy(), self.columns.copy(), self.values.copy()
        return Rows(*arrays, self.width, self.squares)

    def slice(self, begin: int, end: int) -> Rows:
        """Return some of the rows, without copying them."""
        starts = self.starts[begin : end + 1]
        return Rows(starts, self.columns, self.values, self.width, self.squares[begin:end])

    def bounds(self, scratch: int = 0) -> NDArray[np.int64]:
        """Cut the rows into even parts, each of which will need a table of ``scratch`` items."""
        wanted = max(get_threads(), self.entries // _LARGEST_PART)
        parts = min(wanted, self.entries // max(LEAST_PART, scratch))
        if parts <= 1:
            return np.array([0, len(self)], np.int64)
        cuts = self.starts[0] + self.entries * np.arange(1, parts) // parts
        return np.concatenate([[0], np.searchsorted(self.starts, cuts), [len(self)]])

    def parts(self, scratch: int = 0) -> list[tuple[int, int]]:
        return list(pairwise(self.bounds(scratch).tolist()))

    def frequencies(self) -> NDArray[np.uint32]:
        """Return how many rows have each column."""

        def count(part: tuple[int, int]) -> NDArray[np.uint32]:
            df = np.zeros(self.width, np.uint32)
            lib.tfidf_rows_frequencies(self.c, *part, pointer(df))
            return df

        total, *others = run(count, self.parts(self.width))
        for other in others:
            total += other
        return total

    def separated(self, keys: NDArray[np.int64]) -> Rows:
        """Return rows that score as these do where their keys are equal, and else 0."""
        order = np.argsort(keys).astype(np.int64, copy=False)
        columns, width = np.empty_like(self.columns), ffi.new("uint64_t *", self.width)
        check(lib.tfidf_rows_separate(self.c, *map(pointer, (keys, order, columns)), width))
        return Rows(self.starts, columns, self.values, width[0], self.squares)

    def chains(self, ranks: RowNumbers | None, rising: bool) -> Chains:
        """Find the twins: rows alike in length and in every column that has a rank."""
        hashes = np.empty(len(self), np.uint64)
        ranked, out = pointer(ranks), pointer(hashes)
        run(lambda part: lib.tfidf_rows_hash(self.c, ranked, SEED, *part, out), self.parts())
        chains = Chains(np.empty(len(self), np.uint32), np.empty(len(self), np.uint32))
        check(lib.tfidf_rows_chain(self.c, ranked, out, rising, *map(pointer, chains)))
        return chains

    def themes(self, ranks: RowNumbers) -> NDArray[np.uint64]:
        """Return keys that sort together the rows whose best matches are likely to be the same."""
        themes = np.empty(len(self), np.uint64)
        ranked, out = pointer(ranks), pointer(themes)
        run(lambda part: check(lib.tfidf_rows_themes(self.c, ranked, *part, out)), self.parts())
        return themes

    def scores_against(self, labels: RowNumbers) -> Scores:
        """Return each row's cosine with the row that its label names."""
        scores = np.empty(len(self))
        others, out = pointer(labels), pointer(scores)
        run(lambda part: lib.tfidf_rows_score(self.c, others, *part, out), self.parts())
        return scores


class Chains(NamedTuple):
    """For each row, the first of its twins and the next (or NONE)."""

    heads: RowNumbers
    next: RowNumbers

    @classmethod
    def unlinked(cls, rows: int) -> Chains:
        return cls(np.arange(rows, dtype=np.uint32), np.full(rows, NONE, np.uint32))

    def distinct(self) -> RowNumbers:
        """Return one row for each set of twins, in order."""
        return np.flatnonzero(self.heads == np.arange(len(self.heads))).astype(np.uint32)


class Join:
    """The right rows, indexed for the left ones. ``tfidf_join_plan`` explains the arguments."""

    def __init__(
        self,
        left: Rows,
        right: Rows,
        ranks: RowNumbers,
        scales: NDArray[np.float32],
        chains: Chains,
        threshold: float,
        patience: float,
    ) -> None:
        self.left, self.right, self.ranks, self.chains = left, right, ranks, chains
        self._scales, self._bounds = scales, right.bounds(len(scales))
        parts = range(len(self._bounds) - 1)
        plan = {
            "left": left.c[0],
            "right": right.c[0],
            "width": right.width,
            "ranks": pointer(ranks),
            "terms": len(scales),
            "scales": pointer(scales),
            "heads": pointer(chains.heads),
            "next": pointer(chains.next),
            "threshold": threshold,
            "patience": patience,
            "bounds": pointer(self._bounds),
            "parts": len(parts),
        }
        self.c = owned(lib.tfidf_join_new(ffi.new("tfidf_join_plan *", plan)), lib.tfidf_join_free)

        def on_each_part(step: CData) -> None:
            run(lambda part: check(step(self.c, part)), parts)

        on_each_part(lib.tfidf_join_count)
        check(lib.tfidf_join_allocate(self.c))
        on_each_part(lib.tfidf_join_fill)
        if patience:
            on_each_part(lib.tfidf_join_sort)
            on_each_part(lib.tfidf_join_pack)


class Suitors:
    """A one-to-one matching in the making: each right row's best proposal so far."""

    def __init__(self, left_rows: int, right_rows: int) -> None:
        self.engaged = np.zeros(left_rows, bool)
        self.rows, self.scores = np.zeros(right_rows, np.uint32), np.zeros(right_rows)
        self.c: CData = ffi.new("tfidf_suitors *", [pointer(self.rows), pointer(self.scores)])

    def propose(self, left: RowNumbers, right: RowNumbers, scores: Scores) -> None:
        """Take proposals, which come best first."""
        arrays = self.engaged, left, right, scores
        lib.tfidf_link_propose(self.c, *map(pointer, arrays), len(left))


@dataclass(frozen=True)
class Rules:
    """What a search looks for. ``scope`` names a ``tfidf_scope``."""

    scope: str
    labels: RowNumbers | None = None
    suitors: Suitors | None = None
    count_only: bool = False


class Found(NamedTuple):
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

    def __init__(self, join: Join, rules: Rules, most_work: int, most_found: int) -> None:
        self._borrowed = join, rules
        self._count_only = rules.count_only
        self._c = owned(lib.tfidf_joiner_new(join.c), lib.tfidf_joiner_free)
        self._rules = ffi.new("tfidf_join_rules *")
        self._rules.scope = getattr(lib, f"TFIDF_SCOPE_{rules.scope.upper()}")
        self._rules.labels = pointer(rules.labels)
        if rules.suitors:
            self._rules.suitors = rules.suitors.c[0]
        self._rules.count_only = rules.count_only
        self._rules.most_work, self._rules.most_found = most_work, most_found

    def search(self, queries: RowNumbers, limits: NDArray[np.uint32]) -> tuple[Found, float]:
        """Search until the queries end or a cap is met. Also return the share of the caps used."""
        counts, result = np.empty(len(queries), np.uint32), ffi.new("tfidf_join_result *")
        asked = pointer(queries), pointer(limits), len(queries)
        check(lib.tfidf_joiner_search(self._c, self._rules, *asked, pointer(counts), result))
        kept = 0 if self._count_only else result.found
        found = Found(
            queries[: result.queries_done],
            counts[: result.queries_done],
            copied(result.rows, kept, np.uint32),
            copied(result.scores, kept, np.float64),
        )
        load = max(result.work / self._rules.most_work, result.found / self._rules.most_found)
        return found, load


def link_components(labels: RowNumbers, found: Found) -> None:
    """Merge the components of each pair."""
    lib.tfidf_link_components(*map(pointer, (labels, found.left(), found.right)), len(found.right))


def flatten_components(labels: RowNumbers) -> None:
    """Label each row with the first row of its component."""
    lib.tfidf_link_flatten(pointer(labels), len(labels))


def link_centers(labels: RowNumbers, found: Found) -> None:
    """Label each query with the best of its rows that is still its own label."""
    lib.tfidf_link_centers(*map(pointer, (labels, found.left(), found.right)), len(found.right))
