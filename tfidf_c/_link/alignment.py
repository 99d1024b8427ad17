"""Which column of one table says what a column of the other does."""

from __future__ import annotations

from itertools import product

import numpy as np
from numpy.typing import NDArray

from tfidf_c._join.tables import Names
from tfidf_c._link.columns import Cells, plain
from tfidf_c._link.evidence import CHARS, Field, Pairs

_SAMPLE = 500  # matches
_LEAST_LIFT = 0.03  # in mean cosine; a sample's noise is below this


def aligned(left: Cells, right: Cells, matches: Pairs) -> list[Names]:
    """Pair the columns that have one name, and each column with the one that most agrees with it.

    Two columns agree if their cells are more alike in ``matches``, each row numbered within its
    table, than in other pairs.
    """
    names = list(product(left, right))
    chosen = np.array([plain(one) == plain(other) for one, other in names])
    if len(matches.one):
        lifts = _lifts(
            left, right, matches.take(slice(None, None, len(matches.one) // _SAMPLE + 1))
        )
        best = (lifts == lifts.max(axis=0)) | (lifts == lifts.max(axis=1, keepdims=True))
        chosen |= (best & (lifts > _LEAST_LIFT)).ravel()
    return [pair for pair, keep in zip(names, chosen, strict=True) if keep]


def _lifts(left: Cells, right: Cells, matches: Pairs) -> NDArray[np.float64]:
    size, lefts, rights = len(matches.one), matches.one.tolist(), matches.other.tolist()
    cells = [texts[row] for texts in left.values() for row in lefts]
    cells += [texts[row] for texts in right.values() for row in rights]
    field = Field(cells, CHARS)
    places = np.arange(len(cells), dtype=np.uint32).reshape(-1, size)  # by column, then match
    others = places[len(left) :]

    def mean_cosines(others: NDArray[np.uint32]) -> NDArray[np.float64]:
        rows = [Pairs(np.tile(own, len(right)), others.ravel()) for own in places[: len(left)]]
        return np.array([field.cosine(pairs).reshape(-1, size).mean(axis=1) for pairs in rows])

    return mean_cosines(others) - mean_cosines(np.roll(others, size // 2, axis=1))
