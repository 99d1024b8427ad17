"""One-to-one matching: the result of taking all pairs best first, without listing them all.

Left rows propose to their best right rows, and a right row keeps the best proposal that it has had
(the Suitor algorithm of Manne and Halappanavar). Since both sides rank pairs alike, this ends in
the best-first matching, whatever the order of proposals.
"""

from __future__ import annotations

import numpy as np

from tfidf_c._join import engine
from tfidf_c._native.join import Chains, Join, RowNumbers, Rules, Scores, Suitors
from tfidf_c._threads import Progress

# Proposals for each row in a round. More make fewer rounds, and slower searches.
_FIRST_PROPOSALS, _GROWTH = 1, 4
MOST_PROPOSALS = 4_000_000  # in a round, unless that is under one for each row


def assign(
    join: Join, twins: Chains, progress: Progress | None
) -> tuple[RowNumbers, RowNumbers, Scores]:
    """Return the matched left rows, in order, with their right rows and scores."""
    total, reported = len(join.left), 0

    def report(done: int, _: int | None) -> None:
        nonlocal reported
        reported = max(reported, min(done, total - 1))  # later rounds only revisit rows
        if progress:
            progress(reported, total)

    suitors = Suitors(total, len(join.right))
    hopeful, proposals = np.ones(total, bool), _FIRST_PROPOSALS
    while len(free := np.flatnonzero(hopeful & ~suitors.engaged).astype(np.uint32)):
        proposals = max(1, min(proposals, MOST_PROPOSALS // len(free)))
        hopeful[_propose(join, twins, suitors, free, proposals, report)] = False
        proposals *= _GROWTH
    if progress:
        progress(total, total)

    right = np.flatnonzero(suitors.scores).astype(np.uint32)
    right = right[np.argsort(suitors.rows[right])]
    return suitors.rows[right], right, suitors.scores[right]


def _propose(
    join: Join, twins: Chains, suitors: Suitors, free: RowNumbers, proposals: int, report: Progress
) -> RowNumbers:
    """Let each free row propose to its best few. Return the rows that have nobody left to ask."""
    # Twins share the search of the first of them. The n-th twin can skip n of its results: the
    # earlier twins want those too, and win ties.
    free = free[np.argsort(twins.heads[free], kind="stable")]
    _, firsts, sizes = np.unique(twins.heads[free], return_index=True, return_counts=True)
    rules = Rules("willing", suitors=suitors)
    found = engine.joined(engine.stream(join, rules, free[firsts], sizes - 1 + proposals, report))

    skipped = engine.spans(np.zeros_like(sizes), sizes)
    counts = np.clip(np.repeat(found.counts, sizes) - skipped, 0, proposals)
    places = engine.spans(np.repeat(found.starts(), sizes) + skipped, counts)
    left, right, scores = np.repeat(free, counts), found.right[places], found.scores[places]
    order = np.lexsort((left, -scores))  # stable, so each row's ties stay in order
    suitors.propose(left[order], right[order], scores[order])
    return free.compress(counts == 0)
