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


def sparse_documents(texts: list[Any], encoder: Any) -> list[dict[int, float]]:
    """Return what a ``SparseEncoder`` stores for each text, by index."""
    return [
        _hashed(weigh(terms, encoder.weighting, dict.fromkeys(terms, 1), encoder.mean_length))
        for terms in analyze_all(texts, encoder.analyzer)
    ]


def sparse_queries(
    texts: list[Any], encoder: Any, corpus: list[Any] | None = None
) -> list[dict[int, float]]:
    """Return what a ``SparseEncoder`` searches with: counts, times a corpus's IDF."""
    documents = list(analyze_all(corpus or [], encoder.analyzer))
    df = Counter(term for terms in documents for term in set(terms))

    def factor(term: str) -> float:
        return 1 if corpus is None else idf(encoder.weighting, len(corpus), df[term])

    return [
        _hashed({term: count * factor(term) for term, count in Counter(terms).items()})
        for terms in analyze_all(texts, encoder.analyzer)
    ]


def _hashed(vector: Vector) -> dict[int, float]:
    sums: dict[int, float] = {}
    for term, weight in vector.items():
        index = murmur3(term.encode("utf-8", "surrogatepass")) % 2**31
        sums[index] = sums.get(index, 0) + weight
    return {index: sums[index] for index in sorted(sums) if sums[index]}


def murmur3(data: bytes) -> int:
    """Return Austin Appleby's MurmurHash3, in its x86 32-bit form, with seed 0."""

    def rotated(bits: int, by: int) -> int:
        bits %= 2**32
        return (bits << by | bits >> 32 - by) % 2**32

    value = 0
    for start in range(0, len(data), 4):
        block = data[start : start + 4]
        value ^= rotated(int.from_bytes(block, "little") * 0xCC9E2D51, 15) * 0x1B873593 % 2**32
        if len(block) == 4:
            value = (rotated(value, 13) * 5 + 0xE6546B64) % 2**32
    value ^= len(data)
    value = (value ^ value >> 16) * 0x85EBCA6B % 2**32
    value = (value ^ value >> 13) * 0xC2B2AE35 % 2**32
    return value ^ value >> 16


def distance(a: Vector, b: Vector, metric: str) -> float:
    """Return the "euclidean" or "manhattan" distance of two vectors."""
    differences = [a.get(term, 0) - b.get(term, 0) for term in a | b]
    return math.hypot(*differences) if metric == "euclidean" else math.fsum(map(abs, differences))
