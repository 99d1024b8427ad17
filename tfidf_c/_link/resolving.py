"""``resolve``: learn from the pairs that are plainly alike or unlike, then group the rows."""

from __future__ import annotations

from itertools import count
from typing import Any

import numpy as np

from tfidf_c._join import Groups, inputs, tables
from tfidf_c._join.blocks import connected
from tfidf_c._join.keys import listed
from tfidf_c._link import columns as cells
from tfidf_c._link.evidence import Evidence, Pairs, distinct
from tfidf_c._link.model import by_likeness, probability
from tfidf_c._native.join import RowNumbers, Scores

_NEAREST = 20  # for each row, by its characters and by its words
# At first only groups that choose each other merge, so that a vague row cannot gather unlike ones.
# That takes a round for each of a thousand copies, so later any group may join its choice.
_MUTUAL_ROUNDS = 8


def resolve(table: Any, columns: Any = None, *, keys: Any = None, threshold: float = 0.5) -> Groups:
    """Group the rows of one table that are the same thing. The arguments are those of ``link``.

    Two groups merge if the mean probability of their pairs reaches the threshold. A row's score is
    the probability of its pair with its group's first row.

    >>> resolve([
    ...     {"name": "Maple Bakery Ltd", "city": "Leeds"},
    ...     {"name": "Harbor Garage", "city": "Leeds"},
    ...     {"name": "MAPLE BAKERY", "city": None},
    ... ]).label.tolist()
    [0, 1, 0]
    """
    threshold = inputs.checked_threshold(threshold)
    side = tables.InputTable("table", table)
    (read,) = cells.read(columns, keys, side)
    read = cells.without_serials(read) if columns is None else read
    if not side.rows:
        return Groups(np.empty(0, np.int64), np.empty(0), {}, {})
    evidence = Evidence(
        [read], None if keys is None else listed("keys", tables.keys_of(keys, side), side.rows)
    )
    evidence.compare([(name, name) for name in read])

    rows, fields = np.arange(side.rows), (evidence.chars, evidence.words)
    pairs = distinct(*(evidence.nearest(f, rows, range(side.rows), _NEAREST + 1) for f in fields))
    model, _ = by_likeness(evidence, pairs)
    labels = _merged(side.rows, pairs, probability(model.log_odds(pairs)), threshold)

    placed = Pairs(rows.astype(np.uint32), labels)
    return Groups(
        labels.astype(np.int64),
        np.where(labels == rows, evidence.chars.filled, probability(model.log_odds(placed))),
        model.column_weights(),
        {column.name: column.similarity(placed) for column in evidence.columns},
    )


def _merged(rows: int, pairs: Pairs, chances: Scores, threshold: float) -> RowNumbers:
    """Label each row by average linkage, in rounds in which groups join their likeliest other."""
    likely = pairs.take(chances >= threshold)
    reach = connected(rows, likely.one, likely.other)  # no group can grow past these
    near = reach[pairs.one] == reach[pairs.other]
    pairs, chances = pairs.take(near), np.tile(chances[near], 2)
    one, other = np.concatenate(pairs), np.concatenate([pairs.other, pairs.one])
    labels = np.arange(rows)
    for rounds in count():
        apart = labels[one] != labels[other]
        one, other, chances = one[apart], other[apart], chances[apart]
        links, which = np.unique(labels[one] * rows + labels[other], return_inverse=True)
        means = np.bincount(which, chances) / np.bincount(which)
        order = np.argsort(-means, kind="stable")[: np.count_nonzero(means >= threshold)]
        if not len(order):
            break
        groups, best = np.unique(links[order] // rows, return_index=True)
        chosen = np.arange(rows)
        chosen[groups] = links[order[best]] % rows
        if rounds < _MUTUAL_ROUNDS:
            groups = groups[chosen[chosen[groups]] == groups]
        labels = connected(rows, groups, chosen[groups])[labels]
    return labels.astype(np.uint32)
