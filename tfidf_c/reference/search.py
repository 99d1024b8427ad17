"""Search without an index: every document is scored against every query."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from tfidf_c.reference.joins import cosine_of
from tfidf_c.reference.weighting import idf, tf


def search(
    documents: list[list[str]], queries: Iterable[list[str]], weighting: Any, k: int | None = 10
) -> list[list[tuple[int, float]]]:
    """Return each query's best ``k`` (None: all) as (row, score). Texts are lists of terms.

    >>> from tfidf_c import TfIdf
    >>> search([["tea"], ["jam"], ["tea", "tea"]], [["tea"]], TfIdf(idf="none", norm=None))
    [[(2, 2.0), (0, 1.0)]]
    """
    df = Counter(term for document in documents for term in set(document))
    mean_length = sum(map(len, documents)) / max(len(documents), 1)

    def weigh(terms: list[str]) -> dict[str, float]:
        counts = Counter(terms)
        largest = max(counts.values(), default=0)
        return {
            term: tf(weighting, counts[term], len(terms), largest, mean_length)
            * idf(weighting, len(documents), df[term])
            for term in sorted(counts)
        }

    vectors = [weigh(document) for document in documents]
    rankings = []
    for terms in queries:
        query = weigh(terms) if weighting.norm == "l2" else dict(Counter(sorted(terms)))
        hits = [
            (row, _score(query, vector, weighting.norm))
            for row, vector in enumerate(vectors)
            if not query.keys().isdisjoint(vector)
        ]
        rankings.append(sorted(hits, key=lambda hit: (-hit[1], hit[0]))[:k])
    return rankings


def _score(query: dict[str, Any], document: dict[str, float], norm: str | None) -> float:
    dot = _dot(query, document)
    if norm is None or not dot:
        return dot
    if norm == "l1":
        return dot / _total(map(abs, document.values()))
    return cosine_of(dot, _dot(query, query) * _dot(document, document))


def _dot(a: dict[str, float], b: dict[str, float]) -> float:
    return _total(a[term] * b[term] for term in b if term in a)


def _total(values: Iterable[float]) -> float:
    """Add in order. From Python 3.12 ``sum`` rounds otherwise, which would reorder near ties."""
    total = 0.0
    for value in values:
        total += value
    return total
