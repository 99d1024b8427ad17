"""Each row's best k, in its own list or in another."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks, text_input
from tfidf_c._base.threads import Progress
from tfidf_c._join import engine, indexed, inputs
from tfidf_c._join.assignment import assign
from tfidf_c._join.keys import both_apart
from tfidf_c._join.own import SelfJoin
from tfidf_c._matches import Matches
from tfidf_c._native.join import Chains, Join, Nearest, RowNumbers, Scope, Vectors
from tfidf_c._search import Index
from tfidf_c._weighting import TfIdf, Weighting


def neighbors(
    items: Any,
    k: int = 10,
    threshold: float = 0.0,
    *,
    analyzer: Analyzer = Analyzer(),
    weighting: Weighting = inputs.DEFAULT_WEIGHTING,
    measure: str = "cosine",
    columns: Any = None,
    keys: Any = None,
    progress: Progress | None = None,
) -> Matches:
    """Find each row's ``k`` most similar other rows. The other arguments are those of ``pairs``.

    A row has fewer if fewer score above 0 and reach the threshold. Ties go to the earlier row.

    >>> list(neighbors(["green tea"] * 3, k=1))
    [(0, 1, 1.0), (1, 0, 1.0), (2, 0, 1.0)]
    """
    k = checks.whole_number("k", k, 1)
    threshold = inputs.checked(threshold, analyzer, weighting, progress, measure)
    own = SelfJoin(inputs.Comparison(measure, analyzer, weighting, columns, keys), items, threshold)
    join, k = own.plan(equal_only=False), min(k, len(own.rows))

    # A chain shares one search for k + 1. Each row then drops itself, or else the last.
    found = _best(join, join.chains, k, own.reporting(progress), spare=1, rows=own.in_order())
    left = found.left()
    keep = left != found.right
    over = found.counts > k
    over[np.repeat(np.arange(len(over)), found.counts)[~keep]] = False
    keep[found.starts()[over] + k] = False
    return own.matches(left[keep], found.right[keep], found.scores[keep])


def match(
    queries: Any,
    reference: Any,
    k: int = 1,
    threshold: float = 0.0,
    *,
    analyzer: Analyzer = Analyzer.chars(3),
    weighting: Weighting = TfIdf(),
    measure: str = "cosine",
    columns: Any = None,
    keys: Any = None,
    one_to_one: bool = False,
    progress: Progress | None = None,
) -> Matches:
    """Find each query's ``k`` most similar rows of ``reference``.

    Both are texts, or sparse matrices with the same columns, or tables with ``columns``.
    ``reference`` may also be an ``Index`` with ``norm="l2"``, which brings its own analyzer,
    weighting and ids. IDF comes from ``reference`` alone, so a query's scores do not depend on the
    other queries.

    ``measure`` and ``columns`` are those of ``pairs``, but containment is the share of the query's
    terms, and a column may be a ``(left, right)`` pair of names. ``keys`` names columns, or is a
    list of keys for each side (for an ``Index``, in the order of its ``ids()``); only rows of equal
    keys are compared. ``one_to_one`` goes through all pairs that reach the threshold, whatever
    ``k``, best first, and uses each row at most once.

    >>> found = match(["Mapel Bakery", "harbor garage"], ["Harbor Garage", "Maple Bakery"])
    >>> found.right.tolist(), found.score.round(2).tolist()
    ([1, 0], [0.63, 1.0])
    """
    k = checks.whole_number("k", k, 1)
    one_to_one = checks.flag("one_to_one", one_to_one)
    threshold = inputs.checked(threshold, analyzer, weighting, progress, measure)
    if not isinstance(reference, Index):
        comparison = inputs.Comparison(measure, analyzer, weighting, columns, keys)
        left, right = comparison.vectors(queries=queries, reference=reference)
        return match_vectors(left, right, k, threshold, measure, one_to_one, progress)

    if columns is not None:
        raise ValueError("columns are for two tables, and the reference is an Index")
    settings = {"analyzer": (analyzer, Analyzer.chars(3)), "weighting": (weighting, TfIdf())}
    indexed.check_index(reference, queries, **settings)
    queries = list(text_input.rows_of(queries))
    few = len(queries) * indexed.JOIN_FROM_ONE_IN < len(reference)
    within_limit = len(queries) * min(k, len(reference)) <= engine.MOST_PAIRS
    if few and within_limit and measure == "cosine" and keys is None and not one_to_one:
        least = max(threshold, math.ulp(0))
        return reference.search_many(queries, k, min_score=least, progress=progress)
    left, right, ids = indexed.two_sides(queries, reference, measure)
    if keys is not None:
        left, right = both_apart(left, right, keys)
    found = match_vectors(left, right, k, threshold, measure, one_to_one, progress)
    return Matches(found.left, ids[found.right], found.score, (len(left), None))


def match_vectors(
    left: Vectors,
    right: Vectors,
    k: int,
    threshold: float = 0.0,
    measure: str = "cosine",
    one_to_one: bool = False,
    progress: Progress | None = None,
) -> Matches:
    measure = "left_containment" if measure == "containment" else measure
    if one_to_one:
        return engine.as_matches(left, right, *assign(left, right, threshold, measure, progress))
    join = engine.plan(left, right, threshold, measure)
    chains = left.chains(join.ranks, rising=True)
    found = _best(join, chains, min(k, len(right)), progress, engine.every_row(left))
    return engine.as_matches(left, right, found.left(), found.right, found.scores)


def _best(
    join: Join, chains: Chains, k: int, progress: Progress | None, rows: RowNumbers, spare: int = 0
) -> Nearest:
    """Return the best ``k + spare`` of all left ``rows``, searching once for each chain."""
    distinct = chains.distinct()
    distinct = distinct[np.argsort(join.left.locality_keys(join.ranks)[distinct])]
    sizes = np.bincount(chains.heads)
    found = engine.collect(
        engine.stream(join, Scope("all"), distinct, k + spare, progress),
        "lower k, or raise the threshold",
        lambda each: int((each.counts.clip(spare) - spare) @ sizes[each.queries]),
    )
    searches = np.empty(len(join.left), np.intp)
    searches[distinct] = np.arange(len(distinct))
    searches = searches[chains.heads[rows]]
    counts = found.counts[searches]
    places = engine.spans(found.starts()[searches], counts)
    return Nearest(rows, counts, found.right[places], found.scores[places])
