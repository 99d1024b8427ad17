"""From each pair's odds to its probability, given the other pairs of its rows.

The odds were learnt among rows that have a partner. So they are multiplied by a prior that rises
with the share of such rows, which is estimated in turn with the probabilities. The clear
``winners`` are its floor. Where the odds are mostly a guess, the prior counts as little.
"""

from __future__ import annotations

import numpy as np

from tfidf_c._link.evidence import Evidence, Pairs
from tfidf_c._link.model import Model, probability
from tfidf_c._native.join import Scores, Suitors

_HOPELESS, _CERTAIN = -10, 25  # in log odds
_NEGLIGIBLE = 0.01  # a probability
_ROUNDS = 30
_MOST_MATCHED = 0.995  # of a table's rows: at 1, any odds would do


def one_partner(
    evidence: Evidence, pairs: Pairs, model: Model, winners: int
) -> tuple[Pairs, Scores]:
    """Take the likeliest pairs first, using no row twice."""
    pairs, odds = _hopeful(pairs, model)
    chances = _in_a_matching(evidence, pairs, odds, winners, model.trust)
    order = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances > _NEGLIGIBLE)]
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


def several_partners(
    evidence: Evidence, pairs: Pairs, model: Model, winners: int
) -> tuple[Pairs, Scores]:
    """Rate a pair by the chance that either row would choose it, or else by its own odds."""
    pairs, odds = _hopeful(pairs, model)
    chances = np.zeros(len(odds))
    for rows, size in zip(pairs, evidence.filled_rows, strict=True):
        totals = np.bincount(rows, odds)
        share = least = winners / sum(evidence.filled_rows)
        for _ in range(_ROUNDS):
            share = min(max(share, least), _MOST_MATCHED)
            prior = ((share + 1 / size) / (1 - share + 1 / size)) ** model.trust
            share = (totals / (1 / prior + totals)).sum() / size
        alone = probability(np.log(odds * min(prior, 1)))
        chances = np.max([chances, alone, odds / (1 / prior + totals[rows])], axis=0)
    return pairs.take(chances > _NEGLIGIBLE), chances[chances > _NEGLIGIBLE]


def _hopeful(pairs: Pairs, model: Model) -> tuple[Pairs, Scores]:
    log_odds = model.log_odds(pairs)
    kept = log_odds > _HOPELESS
    return pairs.take(kept), np.exp(np.minimum(log_odds[kept], _CERTAIN))


def _in_a_matching(
    evidence: Evidence, pairs: Pairs, odds: Scores, winners: int, trust: float
) -> Scores:
    """Return each pair's chance of being in a one-to-one matching, by belief propagation."""
    left, right = evidence.filled_rows
    one, other = pairs.one.astype(np.intp), pairs.other.astype(np.intp)
    chances = np.zeros(len(odds))
    free = np.ones(len(odds))  # how little each pair's right row is wanted by other rows
    for _ in range(_ROUNDS):
        matches = min(max(chances.sum(), winners), _MOST_MATCHED * min(left, right))
        prior = (matches + 1) * (left + right) / 2 / (left - matches + 1) / (right - matches + 1)
        raised = prior**trust * odds
        bids = raised * free
        offers = raised / (1 + (np.bincount(one, bids)[one] - bids))
        free = 1 / (1 + (np.bincount(other, offers)[other] - offers))
        chances = offers * free / (1 + offers * free)
    return chances
