"""Choosing a vocabulary's columns: by document frequency and total count, or as given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks
from tfidf_c._counts.vocabulary import Vocabulary
from tfidf_c._native.strings import Strings


@dataclass(frozen=True)
class Pruning:
    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None

    def __post_init__(self) -> None:
        for name, least in ("min_df", 0), ("max_df", 1):
            value = getattr(self, name)
            if isinstance(value, Integral):
                value = checks.whole_number(f"{name}, as a count of documents,", value, least)
            else:
                value = checks.number(f"{name}, as a share of the documents,", value, 0, 1)
            object.__setattr__(self, name, value)
        if self.max_features is not None:
            most = checks.whole_number("max_features", self.max_features, 1)
            object.__setattr__(self, "max_features", most)
        if type(self.min_df) is type(self.max_df) and self.min_df > self.max_df:
            raise ValueError(f"min_df={self.min_df} is above max_df={self.max_df}")

    def kept(self, vocabulary: Vocabulary) -> NDArray[np.intp]:
        """Return the positions of the terms that stay."""

        def measure(bound: float) -> NDArray[Any]:
            # Dividing keeps 7 of 100 at 0.07, which 0.07 * 100 would not.
            return vocabulary.df if isinstance(bound, int) else vocabulary.df / vocabulary.documents

        within = measure(self.min_df) >= self.min_df
        if isinstance(self.max_df, int) or self.max_df < 1:
            within &= measure(self.max_df) <= self.max_df
        kept = np.flatnonzero(within)
        if self.max_features is not None and len(kept) > self.max_features:
            assert vocabulary.totals is not None
            kept = kept[_largest(vocabulary.totals[kept], self.max_features)]
        return kept

    def why_none_stays(self, vocabulary: Vocabulary) -> str:
        if not vocabulary.documents:
            return "there are no texts (a generator can be read only once)"
        if not len(vocabulary.terms):
            return "the texts are empty, or hold only stop words and punctuation"
        return (
            f"min_df={self.min_df} and max_df={self.max_df} remove every term of the "
            f"{vocabulary.documents} texts; lower min_df or raise max_df"
        )


def _largest(totals: NDArray[np.uint64], most: int) -> NDArray[np.bool_]:
    """Mark the ``most`` largest, and of equal ones the first."""
    least = np.partition(totals, -most)[-most]
    marked: NDArray[np.bool_] = totals > least
    marked[np.flatnonzero(totals == least)[: most - np.count_nonzero(marked)]] = True
    return marked


def stems_in(terms: Strings, analyzer: Analyzer, stems: Strings) -> NDArray[np.bool_]:
    """Mark the stems that are a term, are part of one, or have one among their character grams."""
    if analyzer.tokens == "char":
        grams = analyzer.replace(stemmer=None, stop_words=None).pipeline.listing(stems.tolist())
        found = np.flatnonzero(terms.table.find(grams.terms)[grams.ids] >= 0)
        return np.diff(found.searchsorted(grams.starts)) > 0
    if analyzer.ngrams[1] == 1:
        return terms.table.find(stems) >= 0
    words = set(" ".join(terms.tolist()).split(" "))
    return np.array([words.issuperset(stem.split(" ")) for stem in stems.tolist()], bool)


def given_terms(vocabulary: Any, analyzer: Analyzer) -> Strings:
    """Return a user's vocabulary in column order, folded like the text."""
    entries = checks.strings("vocabulary", vocabulary)
    if isinstance(vocabulary, Mapping):
        if set(vocabulary.values()) != set(range(len(vocabulary))):
            raise ValueError("a vocabulary mapping must give each column from 0 up to one term")
        entries.sort(key=vocabulary.__getitem__)
    elif isinstance(vocabulary, set | frozenset):
        entries.sort(key=analyzer.fold)
    if not entries:
        raise ValueError("vocabulary is empty: give some terms, or None to learn them")
    terms = list(map(analyzer.fold, entries))
    term, repeats = Counter(terms).most_common(1)[0]
    if repeats > 1:
        alike = [entry for entry, folded in zip(entries, terms, strict=True) if folded == term]
        raise ValueError(f"vocabulary has {alike[0]!r} and {alike[1]!r}, which are one term")
    return Strings.of(terms)
