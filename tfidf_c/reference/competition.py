"""Pairs that compete for their rows, by trying every choice of pairs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import compress, product


def leads(pairs: Sequence[tuple[int, int]], scores: Sequence[float]) -> list[list[float]]:
    """Return, for each side, how far each pair is above 0 and its row's best other pair."""

    def lead(at: int, row: int) -> float:
        rivals = [scores[each] for each, pair in enumerate(pairs) if row in pair and each != at]
        return scores[at] - max([0, *rivals])

    return [[lead(at, pair[side]) for at, pair in enumerate(pairs)] for side in (0, 1)]


def chances(
    pairs: Sequence[tuple[int, int]], odds: Sequence[float], free_side: int | None = None
) -> list[float]:
    """Return each pair's chance of being chosen, where a choice weighs the product of its odds.

    No row has two partners, except on ``free_side``. Belief propagation gives the same where the
    pairs form no cycle, and an estimate elsewhere.

    >>> chances([(0, 2), (1, 2)], [1, 2])
    [0.25, 0.5]
    """
    weights = {}
    for choice in product((False, True), repeat=len(pairs)):
        chosen = list(compress(pairs, choice))
        used = Counter(pair[side] for pair in chosen for side in (0, 1) if side != free_side)
        if all(partners == 1 for partners in used.values()):
            weights[choice] = math.prod(compress(odds, choice))
    return [
        sum(weight for choice, weight in weights.items() if choice[at]) / sum(weights.values())
        for at in range(len(pairs))
    ]
