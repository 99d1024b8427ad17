"""The limit on the size of a result, and how to see early that it will be passed."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.join import Found

MOST_PAIRS = 100_000_000  # 2.4 GB
# Once a result has this many and is on course to pass the limit, the rest is counted before any
# more is kept, so that a refusal takes little time or memory.
COUNT_AHEAD_FROM = 1_000_000
# A sample ends the count if a result within the limit would give it with less than this chance.
_NEGLIGIBLE = 1e-15


@dataclass(frozen=True)
class Budget:
    """Each query stands for ``copies[query]`` rows, and each of those drops ``spare`` pairs."""

    remedy: str
    copies: NDArray[np.int64] | None = None
    spare: int = 0

    def pairs_in(self, found: Found) -> int:
        counts = np.maximum(found.counts.astype(np.int64) - self.spare, 0)
        return int(counts.sum() if self.copies is None else counts @ self.copies[found.queries])

    def check(self, pairs: float) -> None:
        if pairs > MOST_PAIRS:
            raise ValueError(f"the result would have more than {MOST_PAIRS:,} pairs; {self.remedy}")

    def looks_short(self, pairs: int, share_done: float) -> bool:
        return pairs > max(COUNT_AHEAD_FROM, MOST_PAIRS * share_done)

    def check_ahead(self, pairs: int, pieces: Iterable[Found], queries: int, limit: int) -> None:
        """Check what the other queries add: they come in random order, ``limit`` at most each."""
        largest = limit * (1 if self.copies is None else int(self.copies.max()))
        room, counted, done = MOST_PAIRS - pairs + 1, 0, 0
        for found in pieces:
            counted += self.pairs_in(found)
            done += len(found.queries)
            self.check(pairs + counted)
            seen, expected = counted / largest, room * done / queries / largest
            if seen > expected:  # Chernoff's bound, for a sum of draws from [0, 1]
                log_chance = seen - expected - seen * math.log(seen / expected)
                if log_chance < math.log(_NEGLIGIBLE):
                    self.check(math.inf)
