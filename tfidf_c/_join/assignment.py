"""One-to-one matching: the result of taking all pairs best first, without listing them all.

Left rows propose to their best right rows, and a right row keeps the best proposal that it has had
(the Suitor algorithm of Manne and Halappanavar). Since both sides rank pairs alike, this ends in
the best-first matching, whatever the order of proposals.

One displaced row may displace another, and that one a third. So that such a run does not take a
round for each step, engaged rows may propose too. A round's proposals are taken best first, and
theirs count only once they have been displaced.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base.threads import Progress
from tfidf_c._join import engine
from tfidf_c._native.join import NONE, Chains, Join, RowNumbers, Scope, Scores, Suitors, Vectors

# Matches above each of these scores are final, so their rows leave before the next is searched.
STAGES = 0.6, 0.4, 0.27, 0.15
# Proposals for each row in a round. More make fewer rounds, and slower searches.
_FIRST_PROPOSALS, _GROWTH = 1, 4
MOST_PROPOSALS = 4_000_000  # in a round, unless that is under one for each row
# Every row proposes in this round, and again each time that the number of rounds doubles. An
# earlier round cuts long runs short sooner, and repeats the whole search for short ones.
EVERY_ROW_IN_ROUND = 64


def assign(
    left: Vectors, right: Vectors, threshold: float, measure: str, progress: Progress | None
) -> tuple[NDArray[np.intp], NDArray[np.int64], Scores]:
    """Return the matched left rows, in order, with their right rows and scores."""
    partners, scores = np.zeros(len(left), np.int64), np.zeros(len(left))
    lefts, rights = np.arange(len(left)), np.arange(len(right))

    def report(done: int, total: int | None) -> None:
        if progress:
            progress(len(left) - len(lefts), len(left))  # the rows that are settled

    for stage in [*(stage for stage in STAGES if stage > threshold), threshold]:
        if not len(lefts) or not len(rights):
            break
        suitors = _match(
            engine.plan(engine.take(left, lefts), engine.take(right, rights), stage, measure),
            report,
        )
        taken = suitors.scores > 0
        matched = lefts[suitors.rows[taken]]
        partners[matched], scores[matched] = rights[taken], suitors.scores[taken]
        lefts, rights = lefts[~suitors.engaged], rights[~taken]
    if progress:
        progress(len(left), len(left))
    matched = np.flatnonzero(scores)
    return matched, partners[matched], scores[matched]


def _match(join: Join, report: Progress) -> Suitors:
    chains, rows = join.left.chains(join.ranks, rising=True), engine.every_row(join.left)
    suitors = Suitors(len(rows), len(join.right))
    hopeful, proposals = np.ones(len(rows), bool), _FIRST_PROPOSALS
    rounds, every_row_in = 0, EVERY_ROW_IN_ROUND
    while len(free := rows[hopeful & ~suitors.engaged]):
        rounds += 1
        if rounds == every_row_in:
            every_row_in *= 2
            asking, proposals = rows[hopeful], _GROWTH
        else:  # a free row is likely to displace the later rows of its chain
            first_free = np.full(len(rows), NONE, np.uint32)
            np.minimum.at(first_free, chains.heads[free], free)
            asking = rows[hopeful & (rows >= first_free[chains.heads])]
        proposals = max(1, min(proposals, MOST_PROPOSALS // len(asking)))
        hopeful[_propose(join, chains, suitors, asking, proposals, report)] = False
        proposals *= _GROWTH
    return suitors


def _propose(
    join: Join, chains: Chains, suitors: Suitors, rows: RowNumbers, proposals: int, report: Progress
) -> RowNumbers:
    """Let each row propose to its best few. Return the rows that have nobody left to ask."""
    # A chain shares the search of its first row. The n-th row can skip n of its results: the
    # earlier ones want those too, and win ties. What the first one holds is not among them.
    rows = rows[np.argsort(chains.heads[rows], kind="stable")]
    _, firsts, sizes = np.unique(chains.heads[rows], return_index=True, return_counts=True)
    scope = Scope("willing", suitors=suitors)
    found = engine.joined(engine.stream(join, scope, rows[firsts], sizes - 1 + proposals, report))

    skipped = engine.spans(-suitors.engaged[rows[firsts]].astype(np.int64), sizes).clip(0)
    counts = np.clip(np.repeat(found.counts, sizes) - skipped, 0, proposals)
    places = engine.spans(np.repeat(found.starts(), sizes) + skipped, counts)
    left, right, scores = np.repeat(rows, counts), found.right[places], found.scores[places]
    order = np.lexsort((left, -scores))  # stable, so each row's ties stay in order
    suitors.propose(left[order], right[order], scores[order])
    return rows.compress(counts == 0)
