"""The weighting formulas, as the docs state them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any


def idf(weighting: Any, documents: int, df: int) -> float:
    """Return the idf part. Where 0 would give NaN or infinity, it counts as 1."""
    n, some_n, some_df = documents, max(documents, 1), max(df, 1)
    if hasattr(weighting, "variant"):
        ratios = {
            "lucene": 1 + (n - df + 0.5) / (df + 0.5),
            "robertson": max(1, (n - df + 0.5) / (df + 0.5)),
            "atire": some_n / some_df,
            "bm25l": (n + 1) / (df + 0.5),
            "bm25plus": (n + 1) / some_df,
        }
        return math.log(ratios[weighting.variant])
    ratio, added = {
        "smooth": ((1 + n) / (1 + df), 1),
        "unsmoothed": (some_n / some_df, 1),
        "plain": (some_n / some_df, 0),
        "df_plus_one": (some_n / (df + 1), 0),
        "probabilistic": (max(1, (n - some_df) / some_df), 0),
        "none": (1, 1),
    }[weighting.idf]
    return math.log(ratio, weighting.log_base) + added


def tf(weighting: Any, count: int, length: int, largest_count: int, mean_length: float) -> float:
    """Return the tf part of a term that a document has ``count`` times."""
    if not hasattr(weighting, "variant"):
        return {
            "raw": float(count),
            "binary": 1.0,
            "frequency": count / length,
            "log": 1 + math.log(count, weighting.log_base),
            "log1p": math.log(1 + count, weighting.log_base),
            "augmented": 0.5 + 0.5 * count / largest_count,
        }[weighting.tf]
    k1: float = weighting.k1
    factor: float = 1 - weighting.b + weighting.b * length / mean_length if mean_length else 1
    delta: float | None = weighting.delta
    if weighting.variant == "bm25l":
        shifted = count / factor + (0.5 if delta is None else delta)
        return (k1 + 1) * (shifted / (shifted + k1))
    saturated = count / (count + k1 * factor)
    if weighting.variant == "bm25plus":
        return (k1 + 1) * saturated + (1 if delta is None else delta)
    return (k1 + 1) * saturated if weighting.variant == "atire" else saturated


def weigh(
    terms: list[str], weighting: Any, idfs: Mapping[str, float], mean_length: float
) -> dict[str, float]:
    """Return a document's non-zero weights, for those of its terms that are in ``idfs``."""
    counts = Counter(terms)
    largest = max(counts.values(), default=0)
    weights = {
        term: tf(weighting, count, len(terms), largest, mean_length) * idfs[term]
        for term, count in sorted(counts.items())
        if idfs.get(term)
    }
    length = 1.0
    if weighting.norm == "l2":
        length = math.sqrt(sum(weight * weight for weight in weights.values()))
    elif weighting.norm == "l1":
        length = sum(map(abs, weights.values()))
    return {term: weight / length for term, weight in weights.items()}
