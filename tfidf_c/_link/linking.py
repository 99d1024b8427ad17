"""``link``: learn from the pairs that clearly win, then let the rows compete for partners."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfidf_c._base import checks
from tfidf_c._join import inputs, tables
from tfidf_c._join.keys import both_listed
from tfidf_c._link import columns as cells
from tfidf_c._link.alignment import aligned
from tfidf_c._link.competition import compete, one_partner
from tfidf_c._link.evidence import Evidence, Field, Pairs, distinct
from tfidf_c._link.examples import NEAREST, by_winners, sample, winners
from tfidf_c._link.model import by_likeness
from tfidf_c._matches import Matches

_BY_WORDS = 5  # candidates for each row
_MOST_PARTNERS = 20  # candidates by characters, where a row may have several
# The likeness of a copy, and how many rows of a messy table have one.
_COPY, _COPIED_SHARE = 0.8, 0.15
# Tables are related from so many pairs for each row: of the shorter, or with ties, of the copied.
_RELATED, _RELATED_BY_TIES = 0.05, 0.1
_NEGLIGIBLE = 0.01  # a probability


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

    pairs = _candidates(evidence, evidence.chars, NEAREST if one_to_one else _MOST_PARTNERS)
    won = pairs.take(winners(evidence, pairs, evidence.cosine(pairs)))
    within = Pairs(won.one, won.other - np.uint32(shape[0]))
    evidence.compare(
        aligned(read[0], read[1], within) if columns is None else tables.listed(columns)
    )
    pairs = distinct(pairs, _candidates(evidence, evidence.words, _BY_WORDS))

    # Where both tables are full of copies, a winner's rivals are matches too.
    evidence = evidence.discounted_by(won)
    copied = [at for at, side in enumerate(evidence.sides) if _holds_copies(evidence, side)]
    if len(copied) == 2:
        model, alike = by_likeness(evidence, pairs)
        chances = compete(evidence, pairs, model.log_odds(pairs), alike, one_to_one)
    else:
        model, chances = by_winners(evidence, pairs, one_to_one, [0, 1])
        # One table's copies tie for a partner. To let them all win would also let in more chance
        # pairs, so the tables must have shown that they are related.
        if copied and not one_to_one:
            tied_model, tied = by_winners(evidence, pairs, one_to_one, copied)
            alone, with_ties = (chances > 0.5).sum(), (tied > 0.5).sum()
            if alone > _RELATED * min(shape) or with_ties > _RELATED_BY_TIES * shape[copied[0]]:
                model, chances = tied_model, tied
    pairs, chances = pairs.take(chances > _NEGLIGIBLE), chances[chances > _NEGLIGIBLE]
    if one_to_one:
        pairs, chances = one_partner(evidence, pairs, chances)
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


def _holds_copies(evidence: Evidence, own: range) -> bool:
    rows = sample(own)
    pairs = evidence.nearest(evidence.chars, rows, own, NEAREST)
    copies = (evidence.likeness(pairs) - evidence.conflict(pairs) > _COPY) & (
        evidence.chars.cosine(pairs) < 1
    )
    return len(np.unique(pairs.one[copies])) > _COPIED_SHARE * len(rows)
