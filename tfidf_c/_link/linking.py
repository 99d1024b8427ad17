"""``link``: learn from the pairs that clearly win, then let the rows compete for partners."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import checks
from tfidf_c._join import inputs, tables
from tfidf_c._join.keys import both_listed
from tfidf_c._link import columns as cells
from tfidf_c._link.alignment import aligned
from tfidf_c._link.competition import one_partner, several_partners
from tfidf_c._link.evidence import Evidence, Field, Pairs, distinct
from tfidf_c._link.model import Examples, Model, by_likeness
from tfidf_c._matches import Matches
from tfidf_c._native.join import Scores

_BY_CHARS, _BY_WORDS = 6, 5  # candidates for each row
_MOST_PARTNERS = 20  # candidates by characters, where a row may have several
_CLEAR_LEAD, _LEAST_COSINE = 0.125, 0.2  # of a winner
# A winner leads by its whole rows, its likeness and its columns together: any one alone lets in
# pairs that share only a long or rare cell, and leaves out those that lack a cell.
_MEASURE_WEIGHTS = 5, 3, 2
_SAMPLE = 2000  # rows that show how a table links with itself
# The likeness of a copy, and how many rows of a messy table have one.
_COPY, _COPIED_SHARE = 0.8, 0.1
# Decoys count so many times over where they foretell all the winners, and next to nothing, by this
# power, where they foretell half: rows of one table share its style, so they overstate chance.
_DECOY_WEIGHT, _DECOY_POWER = 3, 6


def link(
    left: Any,
    right: Any,
    columns: Any = None,
    *,
    keys: Any = None,
    threshold: float = 0.5,
    one_to_one: bool = True,
) -> Matches:
    """Find the rows of two tables that are the same thing, with no labels or weights.

    A pair's score is the probability that it is true. ``.weights`` says how much each column was
    found to tell, and ``to_pandas`` shows each column's similarity.

    Args:
        left, right: pandas, Polars or Arrow tables, lists of dicts, or dicts of columns.
        columns: those to compare, each a name or a ``(left, right)`` pair of names. By default all
            but ``id`` are used, and paired by their names and their contents.
        keys: columns that must be equal, or a list of keys for each table.
        threshold: the least probability of a pair that is returned.
        one_to_one: whether a row has at most one partner.

    >>> ours = {"name": ["Maple Bakery Ltd", "Dune Travel"], "city": ["Leeds", "York"]}
    >>> theirs = {"name": ["Harbor Garage", "MAPLE BAKERY"], "city": ["Hull", "Leeds"]}
    >>> found = link(ours, theirs)
    >>> found.left.tolist(), found.right.tolist()
    ([0], [1])
    """
    threshold = inputs.checked_threshold(threshold)
    one_to_one = checks.flag("one_to_one", one_to_one)
    sides = tables.InputTable("left", left), tables.InputTable("right", right)
    shape, read = (sides[0].rows, sides[1].rows), cells.read(columns, keys, *sides)
    if not all(shape):
        none = np.empty(0, np.int64)
        return Matches(none, none, np.empty(0), shape, weights={}, similarity={})
    if keys is not None:
        keys = both_listed(tables.keys_of(keys, *sides), *shape)
    evidence = Evidence(read, keys)

    pairs = _candidates(evidence, evidence.chars, _BY_CHARS if one_to_one else _MOST_PARTNERS)
    winners = pairs.take(_Leads(evidence, pairs).winners(one_to_one))
    within = Pairs(winners.one, winners.other - np.uint32(shape[0]))
    evidence.compare(
        aligned(read[0], read[1], within) if columns is None else tables.listed(columns)
    )
    pairs = distinct(pairs, _candidates(evidence, evidence.words, _BY_WORDS))

    examples = _examples(evidence.discounted_by(winners), pairs, one_to_one)
    # Where both tables are full of copies, a winner's rivals are matches too.
    copied = all(_holds_copies(evidence, side) for side in evidence.sides)
    model = by_likeness(evidence, pairs) if copied else Model(evidence, *examples)
    decide = one_partner if one_to_one else several_partners
    pairs, chances = decide(evidence, pairs, model, len(examples[0].pairs.one))
    order = np.lexsort((pairs.other, -chances, pairs.one))
    order = order[chances[order] >= threshold]
    pairs = pairs.take(order)
    return Matches(
        pairs.one.astype(np.int64),
        pairs.other.astype(np.int64) - shape[0],
        chances[order],
        shape,
        weights=model.column_weights(),
        similarity={column.name: column.similarity(pairs) for column in evidence.columns},
    )


def _candidates(evidence: Evidence, field: Field, k: int) -> Pairs:
    left, right = evidence.sides
    both_ways = (left, right), (right, left)
    return distinct(*(evidence.nearest(field, np.array(own), other, k) for own, other in both_ways))


class _Leads:
    """By how much each pair's rows are more alike than the best other pair of each row."""

    def __init__(self, evidence: Evidence, pairs: Pairs, cosines: Scores | None = None) -> None:
        self.cosines = evidence.cosine(pairs) if cosines is None else cosines
        rows, cosines = np.concatenate(pairs), np.tile(self.cosines, 2)
        best, second = np.zeros((2, evidence.rows))
        np.maximum.at(best, rows, cosines)
        is_best = cosines == best[rows]
        tied = np.bincount(rows[is_best], minlength=evidence.rows) > 1
        np.maximum.at(second, rows, np.where(is_best & ~tied[rows], 0, cosines))
        self.leads: Scores = (cosines - np.where(is_best, second[rows], best[rows])).reshape(2, -1)

    def winners(self, one_to_one: bool = True) -> NDArray[np.bool_]:
        """Which pairs clearly lead for both rows; or for one, and trail little for the other."""
        least = _CLEAR_LEAD if one_to_one else -2 * _CLEAR_LEAD
        clear = (self.leads.max(axis=0) > _CLEAR_LEAD) & (self.leads.min(axis=0) > least)
        return np.where(self.cosines > _LEAST_COSINE, clear, False)


def _examples(evidence: Evidence, pairs: Pairs, one_to_one: bool) -> list[Examples]:
    """Return the winners as matches. Their rivals are not, nor are pairs within one table."""
    whole = _Leads(evidence, pairs)
    measures = whole.cosines, evidence.likeness(pairs), evidence.agreement(pairs)
    leads = _Leads(evidence, pairs, np.average(measures, axis=0, weights=_MEASURE_WEIGHTS))
    won, settled = leads.winners(one_to_one), np.zeros(evidence.rows)
    settled[np.array(pairs)[won & (leads.leads > _CLEAR_LEAD)]] = 1
    rivals = (settled[pairs.one] + settled[pairs.other]) / 2 * ~won
    # Of two tables, the one with fewer winners of its own has fewer true duplicates.
    left, right = evidence.sides
    decoy_winners, decoys, scale = min(
        _decoys(evidence, left, right), _decoys(evidence, right, left), key=lambda each: each[0]
    )
    ratio = (decoy_winners + 1) / (whole.winners().sum() + 1)
    doubt = _DECOY_WEIGHT * min(ratio**_DECOY_POWER, 1 / ratio)
    scale *= doubt * won.sum() * (1 / len(left) + 1 / len(right)) / 2
    return [
        Examples(pairs.take(won), True, leads.cosines[won]),
        Examples(pairs.take(rivals > 0), False, (rivals * whole.cosines)[rivals > 0]),
        Examples(decoys, False, scale),
    ]


def _sample(rows: range) -> NDArray[np.intp]:
    return np.sort(np.random.default_rng(0).permutation(rows)[:_SAMPLE])


def _holds_copies(evidence: Evidence, own: range) -> bool:
    sample = _sample(own)
    pairs = evidence.nearest(evidence.chars, sample, own, _BY_CHARS)
    copies = (evidence.likeness(pairs) > _COPY) & (evidence.chars.cosine(pairs) < 1)
    return len(np.unique(pairs.one[copies])) > _COPIED_SHARE * len(sample)


def _decoys(evidence: Evidence, own: range, other: range) -> tuple[float, Pairs, float]:
    """Link a sample of a table's rows with the table itself, to see what chance alone gives.

    Return how many winners that foretells between the tables, the pairs found, and how many pairs
    between the tables each stands for.
    """
    sample = _sample(own)
    fields = evidence.chars, evidence.words
    found = distinct(*(evidence.nearest(each, sample, own, _BY_CHARS) for each in fields))
    reached = np.setdiff1d(np.concatenate(found.take(_Leads(evidence, found).winners())), sample)
    around = distinct(found, evidence.nearest(evidence.chars, reached, own, _BY_CHARS))
    leads, scale = _Leads(evidence, around), len(other) / len(sample)
    sampled = np.isin(around, sample).sum(axis=0)  # how many of each pair's rows
    unequal = (sampled > 0) & (leads.cosines < 1)  # equal rows are duplicates, not chance
    winners = scale * sampled[unequal & leads.winners()].sum()
    return winners, around.take(unequal), scale * sampled[unequal]
