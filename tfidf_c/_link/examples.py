"""What ``link`` learns from: the pairs that clearly win, their rivals, and decoys.

A decoy is a pair within one table. Few are true, so they show what chance alone gives.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._link.competition import compete
from tfidf_c._link.evidence import Evidence, Pairs, distinct
from tfidf_c._link.model import Examples, PairModel
from tfidf_c._native.competition import Contest
from tfidf_c._native.join import Scores

NEAREST = 6  # candidates for each row, by its characters
_CLEAR_LEAD, _LEAST_COSINE = 0.125, 0.2  # of a winner
# A winner leads by its whole rows, its likeness and its columns together: any one alone lets in
# pairs that share only a long or rare cell, and leaves out those that lack a cell.
_MEASURE_WEIGHTS = 5, 3, 2
_SAMPLE = 2000  # rows that show how a table links with itself
_UNSEEN = 10  # rows with a decoy that a sample may have missed
# Where the decoys foretell this share of the winners, no row may have a partner. They and the
# beaten pairs then count so many times over, so that winners by chance lose out in each fit.
_ALL_CHANCE, _DOUBT, _FITS = 0.9, 2.3, 5
# A table's style matters from about this many times the other's length. It counts for less among
# winners, since a decoy that wins by its style might have won without.
_MUCH_LONGER, _STYLE_OF_WINNERS = 12, 0.2
_LEAST_BELIEF = 0.1  # in a winner, so that doubtful pairs keep their order for a review
_HOPELESS = -10  # in log odds


def _leading(margins: Scores, scores: Scores) -> NDArray[np.bool_]:
    """Return, for each side, which pairs clearly beat their row's other pairs."""
    return np.logical_and(margins > _CLEAR_LEAD, scores > _LEAST_COSINE)


def winners(evidence: Evidence, pairs: Pairs, scores: Scores) -> NDArray[np.bool_]:
    margins = Contest(*pairs, evidence.rows).leads(scores)
    return np.asarray(_leading(margins, scores).all(axis=0))


def sample(rows: range) -> NDArray[np.intp]:
    return np.sort(np.random.default_rng(0).permutation(rows)[:_SAMPLE])


class _Decoys(NamedTuple):
    examples: Examples
    weights: Scores  # how many pairs between the tables each stands for
    scale: float  # the same, for a pair with one row in the sample
    winners: float  # how many they foretell between the tables

    def at_worst(self, pairs: float) -> float:
        """Raise a count for comparing two tables. A short one may have few decoys by luck."""
        return float((pairs + _UNSEEN * self.scale) * self.scale**0.5)


def _decoys(
    evidence: Evidence, own: range, other: range, between: tuple[Examples, Scores]
) -> _Decoys:
    """Link a sample of a table's rows with the table itself.

    A much shorter table has too few decoys to stand in for these, which may be alike by their own
    table's style. So they count less where they outnumber such pairs ``between`` the tables.
    """
    rows, fields = sample(own), (evidence.chars, evidence.words)
    found = distinct(*(evidence.nearest(each, rows, own, NEAREST + 1) for each in fields))
    won = found.take(winners(evidence, found, evidence.cosine(found)))
    reached = np.setdiff1d(np.concatenate(won), rows)
    pairs = distinct(found, evidence.nearest(evidence.chars, reached, own, NEAREST))
    cosines, scale = evidence.cosine(pairs), len(other) / len(rows)
    # Equal rows are duplicates, not chance.
    weights = scale * np.isin(pairs, rows).sum(axis=0) * (cosines < 1)
    examples, typical = Examples(evidence, pairs, cosines * (weights > 0)), np.ones(len(weights))
    if len(other) < len(own):
        contrast = PairModel.contrasting(evidence, between, (examples, weights * cosines**2))
        lopsided = (1 - len(other) / len(own)) ** _MUCH_LONGER
        typical = np.exp(lopsided * np.minimum(contrast.log_odds(pairs), 0))
    foretold = (weights * typical**_STYLE_OF_WINNERS) @ winners(evidence, pairs, cosines) + scale
    return _Decoys(examples, weights * typical, scale, foretold)


def by_winners(
    evidence: Evidence, pairs: Pairs, one_to_one: bool, choosers: list[int]
) -> tuple[PairModel, Scores]:
    """Return a model and each pair's probability. Each fit learns from the last one's results.

    A winner must lead on the sides in ``choosers``: 0 is the left, and 1 the right.
    """
    cosines = evidence.cosine(pairs)
    measures = cosines, evidence.likeness(pairs), evidence.agreement(pairs)
    scores = np.average(measures, axis=0, weights=_MEASURE_WEIGHTS)
    margins = Contest(*pairs, evidence.rows).leads(scores)
    leading = _leading(margins, scores)
    won, leads_a_row = np.logical_and.reduce(leading[choosers]), leading.any(axis=0)
    beaten = margins[choosers].min(axis=0) <= 0
    examples, model = Examples(evidence, pairs, scores), PairModel(evidence)

    both_ways = evidence.sides, evidence.sides[::-1]
    decoys = [_decoys(evidence, own, other, (examples, cosines**2)) for own, other in both_ways]
    count = winners(evidence, pairs, cosines).sum() + 1
    foretold = min(decoys, key=lambda each: each.at_worst(each.winners)).winners
    by_chance = min((foretold + 1 + count**0.5) / count / _ALL_CHANCE, 1)

    chances, hopeful = won * 1.0, np.arange(len(won))
    for _ in range(_FITS):
        # The winners' rivals stand for those of every row.
        settled = _by_row(evidence, pairs, chances * won)
        rivals = sum(settled[pairs[side]] for side in choosers) * (1 - chances) * ~won * cosines
        rivals /= sum(1 / len(evidence.sides[side]) for side in choosers) * (chances @ won + 1)
        # Rows of one table share its style, so decoys overstate chance. They count less as they
        # foretell fewer of the winners, and as fewer rows are left without a partner.
        free = 1 - _by_row(evidence, pairs, chances)
        doubt = _DOUBT * by_chance**3 * np.prod([*map(np.mean, evidence.by_table(free))]) ** 1.5
        cleaner = min(decoys, key=lambda d: d.at_worst(model.expected(d.examples, d.weights)))
        matches = np.maximum(chances, _LEAST_BELIEF * won) * scores * leads_a_row
        model.fit(
            (examples, matches, rivals + doubt * beaten),
            (cleaner.examples, 0 * cleaner.weights, doubt * cleaner.weights),
        )
        log_odds = model.log_odds(pairs.take(hopeful))
        hopeful, log_odds = hopeful[log_odds > _HOPELESS], log_odds[log_odds > _HOPELESS]
        chances = np.zeros(len(won))
        chances[hopeful] = compete(
            evidence, pairs.take(hopeful), log_odds, matches.sum(), one_to_one
        )
    return model, chances


def _by_row(evidence: Evidence, pairs: Pairs, chances: Scores) -> Scores:
    """Return each row's chance of being in one of the pairs."""
    totals = np.bincount(np.concatenate(pairs), np.tile(chances, 2), evidence.rows)
    return np.minimum(totals, 1).astype(np.float64)
