"""Texts to weighted vectors, and the distances between them."""

from __future__ import annotations

import math
from collections import Counter
from typing import TYPE_CHECKING, Any

from tfidf_c.reference.analysis import analyze_all, fold
from tfidf_c.reference.weighting import idf, weigh

if TYPE_CHECKING:
    from tfidf_c import Analyzer

Vector = dict[str, float]


def vectorize(
    texts: list[Any],
    analyzer: Analyzer,
    weighting: Any,
    *,
    min_df: float = 1,
    max_df: float = 1.0,
    max_features: int | None = None,
    vocabulary: list[str] | None = None,
    transform: list[Any] | None = None,
) -> tuple[list[str], list[Vector]]:
    """Fit on texts. Return the columns' terms, and the weights of the texts or of ``transform``."""
    documents = list(analyze_all(texts, analyzer))
    df = Counter(term for terms in documents for term in set(terms))
    totals = Counter(term for terms in documents for term in terms)

    def measure(term: str, bound: float) -> float:
        return df[term] if isinstance(bound, int) else df[term] / len(documents)

    if vocabulary is None:
        kept = [t for t in df if min_df <= measure(t, min_df) and measure(t, max_df) <= max_df]
        columns = sorted(sorted(kept, key=lambda term: (-totals[term], term))[:max_features])
    else:
        columns = [fold(entry, analyzer) for entry in vocabulary]
    idfs = {term: idf(weighting, len(documents), df[term]) for term in columns}
    mean_length = totals.total() / max(len(documents), 1)
    if transform is not None:
        documents = list(analyze_all(transform, analyzer))
    return columns, [weigh(terms, weighting, idfs, mean_length) for terms in documents]


def distance(a: Vector, b: Vector, metric: str) -> float:
    """Return the "euclidean" or "manhattan" distance of two vectors."""
    differences = [a.get(term, 0) - b.get(term, 0) for term in a | b]
    return math.hypot(*differences) if metric == "euclidean" else math.fsum(map(abs, differences))
