"""Sorted terms with their statistics, which add up across threads, batches and machines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import threads
from tfidf_c._counts.stems import Stems
from tfidf_c._native import vocabulary as native
from tfidf_c._native.strings import Strings

Places = NDArray[np.int32]

_THREADS_FROM = 50_000  # terms: fewer are merged before a thread could start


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
        if self.terms is other.terms:
            terms = self.terms
            mine = theirs = np.arange(len(terms), dtype=np.int32)
        else:
            terms, mine, theirs = native.merge(self.terms, other.terms)

        def added(a: NDArray[np.uint64], b: NDArray[np.uint64]) -> NDArray[np.uint64]:
            sums = np.zeros(len(terms), np.uint64)
            native.add_at(sums, mine, a)
            native.add_at(sums, theirs, b)
            return sums

        totals = None
        if self.totals is not None and other.totals is not None:
            totals = added(self.totals, other.totals)
        documents, length = self.documents + other.documents, self.total_length + other.total_length
        df, stems = added(self.df, other.df), self.stems.merged(other.stems)
        return Vocabulary(terms, df, totals, documents, length, stems), mine, theirs


def merge_all(vocabularies: Sequence[Vocabulary]) -> tuple[Vocabulary, list[Places | None]]:
    """Merge in a tree. Also give the place of each one's terms: None if they have not moved."""
    if len(vocabularies) == 1:
        return vocabularies[0], [None]

    def merge_pair(first: int) -> tuple[Vocabulary, Sequence[Places | None]]:
        if first + 1 == len(vocabularies):
            return vocabularies[first], [None]
        merged, *places = vocabularies[first].merged(vocabularies[first + 1])
        return merged, places

    firsts = range(0, len(vocabularies), 2)
    large = len(vocabularies[0].terms) >= _THREADS_FROM
    pairs = threads.run(merge_pair, firsts) if large else list(map(merge_pair, firsts))
    whole, later = merge_all([merged for merged, _ in pairs])
    return whole, [
        followed(first, then)
        for (_, places), then in zip(pairs, later, strict=True)
        for first in places
    ]


def followed(first: Places | None, then: Places | None) -> Places | None:
    """Return one map that does what two do in turn. None leaves things in place."""
    if first is None or then is None:
        return then if first is None else first
    return then.take(first)


def columns_of(kept: NDArray[np.intp], terms: int) -> Places:
    """Return each term's place among the kept ones, or -1."""
    columns = np.full(terms, -1, np.int32)
    columns[kept] = np.arange(len(kept), dtype=np.int32)
    return columns
