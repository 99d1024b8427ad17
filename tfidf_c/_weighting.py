"""The weightings that users choose from. The formulas are in csrc/weight/formulas.h."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tfidf_c._base import checks
from tfidf_c._base.naming import public
from tfidf_c._native.weight import Formula

TF_NAMES = ("raw", "binary", "frequency", "log", "log1p", "augmented")
IDF_NAMES = ("smooth", "unsmoothed", "plain", "df_plus_one", "probabilistic", "none")
NORMS = ("l2", "l1", None)
DEFAULT_DELTA = {"lucene": 0.0, "robertson": 0.0, "atire": 0.0, "bm25l": 0.5, "bm25plus": 1.0}

# Far beyond any useful setting, and near enough that no weight overflows or vanishes.
LARGEST_PARAMETER = 1e6
SMALLEST_LOG_BASE = 1.001


@public
@dataclass(frozen=True)
class TfIdf:
    """Term frequency times inverse document frequency. The defaults are scikit-learn's formula.

    Args:
        tf: "raw", "binary", "frequency", "log", "log1p" or "augmented".
        idf: "smooth", "unsmoothed", "plain", "df_plus_one", "probabilistic" or "none".
        norm: "l2", "l1" or None, applied to each document's weights.
        log_base: the base of the logarithms in both parts.

    >>> TfIdf(tf="log").replace(norm=None).norm is None
    True
    """

    tf: str = "raw"
    idf: str = "smooth"
    norm: str | None = "l2"
    log_base: float = math.e

    def __post_init__(self) -> None:
        checks.one_of("tf", self.tf, TF_NAMES)
        checks.one_of("idf", self.idf, IDF_NAMES)
        checks.one_of("norm", self.norm, NORMS)
        base = checks.number("log_base", self.log_base, SMALLEST_LOG_BASE, LARGEST_PARAMETER)
        object.__setattr__(self, "log_base", base)

    def replace(self, **changes: Any) -> TfIdf:
        """Return a copy with some settings changed."""
        return dataclasses.replace(self, **changes)


@public
@dataclass(frozen=True)
class BM25:
    """Okapi BM25.

    Args:
        k1: how slowly repeats of a term stop adding weight.
        b: how much a long document is discounted, from 0 to 1.
        variant: "lucene", "robertson", "atire", "bm25l" or "bm25plus".
        delta: the bonus for having a term at all: 0.5 for "bm25l" and 1 for "bm25plus" unless
            given. The other variants have none.
        norm: "l2", "l1" or None, applied to each document's weights.

    >>> BM25().replace(k1=1.2).k1
    1.2
    """

    k1: float = 1.5
    b: float = 0.75
    variant: str = "lucene"
    delta: float | None = None
    norm: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "k1", checks.number("k1", self.k1, 0, LARGEST_PARAMETER))
        object.__setattr__(self, "b", checks.number("b", self.b, 0, 1))
        checks.one_of("variant", self.variant, DEFAULT_DELTA)
        checks.one_of("norm", self.norm, NORMS)
        if self.delta is not None:
            delta = checks.number("delta", self.delta, 0, LARGEST_PARAMETER)
            object.__setattr__(self, "delta", delta)
            if not DEFAULT_DELTA[self.variant]:
                raise ValueError(f"delta is for 'bm25l' and 'bm25plus', not {self.variant!r}")

    def replace(self, **changes: Any) -> BM25:
        """Return a copy with some settings changed."""
        return dataclasses.replace(self, **changes)


Weighting = TfIdf | BM25


@lru_cache(maxsize=256)
def formula(weighting: Weighting) -> Formula:
    """Return the weighting as C knows it."""
    if isinstance(weighting, TfIdf):
        return Formula(weighting.tf, weighting.idf, weighting.norm, weighting.log_base)
    variant = weighting.variant
    delta = DEFAULT_DELTA[variant] if weighting.delta is None else weighting.delta
    return Formula(variant, variant, weighting.norm, k1=weighting.k1, b=weighting.b, delta=delta)


def weighting_to_json(weighting: Weighting) -> dict[str, Any]:
    kind = "TfIdf" if isinstance(weighting, TfIdf) else "BM25"
    return {"kind": kind, "settings": dataclasses.asdict(weighting)}


def weighting_from_json(saved: dict[str, Any]) -> Weighting:
    kinds: dict[str, type[Weighting]] = {"TfIdf": TfIdf, "BM25": BM25}
    return kinds[saved["kind"]](**saved["settings"])
