"""From each pair's odds to its probability, given the other pairs of its rows."""

from __future__ import annotations

import numpy as np

from tfidf_c._link.evidence import Evidence, Pairs
from tfidf_c._native.competition import Contest
from tfidf_c._native.join import Scores, Suitors

_CERTAIN = 25  # in log odds
_ROUNDS = 20
# The most of a table's rows that have a partner, and rows that are added without one. If none were
# left, any odds would do.
_MOST_MATCHED, _UNMATCHED = 0.995, 10
_FURTHER = 0.85  # Poisson's law gives 2, at which each sibling that is let in lets in more


def compete(
    evidence: Evidence, pairs: Pairs, log_odds: Scores, matches: float, one_to_one: bool
) -> Scores:
    """Return each pair's probability, by belief propagation.

    The odds are of a pair on its own, among so many ``matches``. Their true number is estimated in
    turn with the probabilities: the more rows have a partner, the less evidence the others need.
    So, unless ``one_to_one``, is how readily each table's rows take a further partner.
    """
    contest, rows = Contest(*pairs, evidence.rows), np.array(evidence.filled_rows)
    odds = np.exp(np.minimum(log_odds, _CERTAIN))
    learnt = (matches + 1) / (rows + 1).prod()  # the prior that the odds include
    room, repeats = np.ones((2, len(odds))), np.zeros(2)
    matches = min(matches, 0.9 * rows.min())
    matched = np.full(2, matches)  # rows of each table
    for _ in range(_ROUNDS):
        further, matched = matches - matched, np.minimum(matched, _MOST_MATCHED * rows)
        single = (matched + 1) ** 2 / (matched + further + 1)  # about so many have just one partner
        first = single / (rows - matched + _UNMATCHED)  # a row's odds of one partner against none
        if not one_to_one:  # but never more readily than its first
            repeats = np.clip(_FURTHER * further / (matched + 1) / first, 0.001, 1)
        prior = max(first.prod() / (matches + 1) / learnt, 1) ** evidence.trust
        chances, totals = contest.play(odds, prior, repeats, room)
        matches = chances.sum()
        matched = np.array([np.minimum(side, 1).sum() for side in evidence.by_table(totals)])
    return chances


def one_partner(evidence: Evidence, pairs: Pairs, chances: Scores) -> tuple[Pairs, Scores]:
    """Take the likeliest pairs first, using no row twice."""
    order = np.argsort(-chances, kind="stable")
    pairs, chances = pairs.take(order), chances[order]
    suitors = Suitors(evidence.rows, evidence.rows)
    suitors.propose(pairs.one, pairs.other, chances)
    rights = np.flatnonzero(suitors.scores).astype(np.uint32)
    chosen = Pairs(suitors.rows[rights], rights)

    # A rival that is a copy of the partner is no alternative to it, so its chance counts too.
    partners = np.arange(evidence.rows, dtype=np.uint32)
    partners[chosen.one], partners[chosen.other] = chosen.other, chosen.one
    rows, rivals = np.concatenate(pairs), np.concatenate([pairs.other, pairs.one])
    is_copy = evidence.chars.cosine(Pairs(partners[rows], rivals)) ** 4
    totals = np.bincount(rows, np.tile(chances, 2) * is_copy, evidence.rows)
    return chosen, np.maximum(totals[chosen.one], totals[chosen.other]).clip(0, 1)
