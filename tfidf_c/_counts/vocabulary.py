"""Sorted terms with their statistics, which add up across threads, batches and machines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from tfidf_c._counts.stems import Stems
from tfidf_c._native import vocabulary as native
from tfidf_c._native.strings import Strings

Places = NDArray[np.int32]


@dataclass(frozen=True)
class Vocabulary:
    """What some documents hold. The terms are in code-point order, unless they were given."""

    terms: Strings
    df: NDArray[np.uint64]
    totals: NDArray[np.uint64] | None  # each term's count over all documents, if it was kept
    documents: int
    total_length: int
    stems: Stems = Stems()  # noqa: RUF009 (it is frozen)

    @property
    def mean_length(self) -> float:
        return self.total_length / max(self.documents, 1)

    def take(self, positions: NDArray[np.intp]) -> Vocabulary:
        totals = None if self.totals is None else self.totals[positions]
        terms, df = self.terms.take(positions), self.df[positions]
        return replace(self, terms=terms, df=df, totals=totals)

    def merged(self, other: Vocabulary) -> tuple[Vocabulary, Places, Places]:
        """Return the vocabulary of both sets of documents, and the place of each term in it."""
        both, places = merge_all([self, other])
        mine, theirs = (np.arange(len(both.df), dtype=np.int32) if p is None else p for p in places)
        return both, mine, theirs


def merge_all(vocabularies: Sequence[Vocabulary]) -> tuple[Vocabulary, Sequence[Places | None]]:
    """Add up vocabularies. Also give the place of each one's terms: None if they have not moved."""
    first, *others = vocabularies
    places: Sequence[Places | None] = [None] * len(vocabularies)
    terms, df, totals = first.terms, first.df, first.totals
    if any(other.terms is not terms for other in others):
        terms, df, totals, places = native.merge([(v.terms, v.df, v.totals) for v in vocabularies])
    else:  # given terms, which are not sorted
        for other in others:
            df = df + other.df
            totals = None if totals is None or other.totals is None else totals + other.totals
    documents = sum(each.documents for each in vocabularies)
    total_length = sum(each.total_length for each in vocabularies)
    stems = reduce(Stems.merged, (each.stems for each in vocabularies))
    return Vocabulary(terms, df, totals, documents, total_length, stems), places


def columns_of(kept: NDArray[np.intp], terms: int) -> Places:
    """Return each term's place among the kept ones, or -1."""
    columns = np.full(terms, -1, np.int32)
    columns[kept] = np.arange(len(kept), dtype=np.int32)
    return columns
