"""Pairs that compete for their rows. ``csrc/join/api.h`` explains the arguments."""

from __future__ import annotations

import numpy as np

from tfidf_c._native.base import check, ffi, lib, pointer
from tfidf_c._native.join import RowNumbers, Scores


class Contest:
    """Some pairs of rows, whose numbers must be below ``rows``."""

    def __init__(self, one: RowNumbers, other: RowNumbers, rows: int) -> None:
        self._sides = [pointer(one), pointer(other)]
        self._c = ffi.new("tfidf_contest *", [self._sides, len(one), rows])

    def leads(self, scores: Scores) -> Scores:
        """Return, for each side, by how much each pair beats its row's best other pair."""
        leads = np.empty((2, self._c.count))
        check(lib.tfidf_contest_leads(self._c, pointer(scores), pointer(leads)))
        return leads

    def play(
        self, odds: Scores, prior: float, repeats: Scores, room: Scores
    ) -> tuple[Scores, Scores]:
        """Update ``room`` by one round. Return each pair's chance, and each row's sum of them."""
        chances, totals = np.empty(self._c.count), np.empty(self._c.rows)
        arrays = map(pointer, (repeats, room, chances, totals))
        lib.tfidf_contest_play(self._c, pointer(odds), prior, *arrays)
        return chances, totals
