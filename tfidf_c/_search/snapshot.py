"""One immutable state of an index. A change makes a new one, so readers need no lock."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import checks
from tfidf_c._base.lazy import cached_property
from tfidf_c._counts.vocabulary import Vocabulary
from tfidf_c._native.search import Filter, Profiles, Request, Scorer, Searched
from tfidf_c._native.segment import MOST_DOCUMENTS, RowSet, Segment
from tfidf_c._native.strings import Strings
from tfidf_c._search.hits import HitMaker
from tfidf_c._search.ids import WantedIds, is_id
from tfidf_c._search.parts import Batch, Choice, Part, checked_choice, merged_segment, tidied
from tfidf_c._weighting import BM25, Weighting, formula


class Counts(NamedTuple):
    """The live documents, in order of insertion."""

    vocabulary: Vocabulary
    matrix: Any  # a new float64 CSR matrix of raw counts, over the vocabulary's terms
    sizes: NDArray[np.uint32]  # each one's length and largest count
    ids: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Snapshot:
    weighting: Weighting
    parts: tuple[Part, ...] = ()  # the oldest first; none is empty
    next_id: int = 0
    corpus: Vocabulary | None = None  # to score by, in place of the parts' own

    @cached_property
    def documents(self) -> int:
        return sum(part.documents for part in self.parts)

    @property
    def total_length(self) -> int:
        return sum(part.total_length for part in self.parts)

    @cached_property
    def id_kind(self) -> type:
        return self.parts[0].batch.ids.kind if self.parts else int

    def with_added(self, batch: Batch) -> Snapshot:
        """Return the state with a batch added, in place of any documents with its ids."""
        ids = batch.ids
        if self.parts and ids.kind is not self.id_kind:
            raise TypeError(f"this index has {self.id_kind.__name__} ids, so pass ids of that type")
        parts = [*(part.without(part.rows_of(ids)) for part in self.parts), Part.whole(batch)]
        if sum(part.documents for part in parts) > MOST_DOCUMENTS:
            raise ValueError(f"an index holds at most {MOST_DOCUMENTS:,} documents")
        next_id = 0 if ids.numbers is None else int(ids.numbers.max()) + 1
        return dataclasses.replace(self, parts=tidied(parts), next_id=max(self.next_id, next_id))

    def without(self, choice: Choice) -> Snapshot:
        """Return the state without the chosen documents."""
        rows = [np.flatnonzero(part.chosen(choice)) for part in self.parts]
        if not any(map(len, rows)):
            return self
        return dataclasses.replace(self, parts=tidied(list(map(Part.without, self.parts, rows))))

    def request(self, k: Any, min_score: Any, ids: Any, where: Any) -> Request:
        """Check a user's options for a search."""
        if type(k) is not int or k < 0:
            k = checks.whole_number("k", k)
        least = -math.inf if min_score is None else checks.number("min_score", min_score)
        allowed = None
        if ids is not None or where is not None:
            choice = checked_choice(ids, where)
            allowed = Filter([RowSet(part.chosen(choice)) for part in self.parts])
        k = min(k, self.documents)
        return (k, least, allowed) if k else (1, math.inf, allowed)  # C needs a k above 0

    def place_of(self, id: object) -> tuple[int, int]:
        """Return the number of a document's part and its row there, or raise KeyError."""
        if is_id(id):
            wanted = WantedIds([id]).of_kind(self.id_kind)
            for number, part in enumerate(self.parts):
                for row in part.rows_of(wanted).tolist():
                    return number, row
        raise KeyError(id)

    def vocabulary(self) -> Vocabulary:
        """Return that of the live documents."""
        return self._vocabulary_in(merged_segment(self.parts))

    def ids(self, choice: Choice) -> list[Any]:
        chosen = (part.batch.ids.tolist(part.chosen(choice)) for part in self.parts)
        return list(chain.from_iterable(chosen))

    def counts(self) -> Counts:
        from scipy.sparse import csc_matrix

        segment = merged_segment(self.parts)
        postings = segment.arrays
        counts = postings["counts"].astype(np.float64)
        counts[postings["large_postings"]] = postings["large_counts"]
        by_term = counts, postings["rows"].view(np.int32), postings["starts"].view(np.int64)
        matrix = csc_matrix(by_term, shape=(self.documents, len(segment.terms))).tocsr()
        ids = np.array(self.ids(Choice(None, [])), object if self.id_kind is str else np.int64)
        return Counts(self._vocabulary_in(segment), matrix, segment.sizes, ids)

    def _vocabulary_in(self, segment: Segment) -> Vocabulary:
        return Vocabulary(segment.terms, segment.df(None), None, self.documents, self.total_length)

    def df(self, terms: Strings) -> NDArray[np.uint64]:
        """Return the document frequencies that the terms are scored by."""
        df = np.zeros(len(terms), np.uint64)
        if self.corpus is not None:
            places = self.corpus.terms.table.find(terms)
            df[places >= 0] = self.corpus.df[places[places >= 0]]
            return df
        for part in self.parts:
            segment = part.batch.segment
            df += segment.df(part.live, segment.find(terms))
        return df

    @cached_property
    def hit_maker(self) -> HitMaker:
        return HitMaker([part.batch for part in self.parts])

    @cached_property
    def scorer(self) -> Scorer:
        counted = self.corpus or self
        documents = counted.documents
        # Only BM25 reads the mean length. For the others it stays put, and so do the profiles.
        varies = isinstance(self.weighting, BM25) and documents
        mean_length = counted.total_length / documents if varies else 0.0
        weights = formula(self.weighting)

        searched = []
        all_df = self._df_by_part() if self.weighting.norm else [None] * len(self.parts)
        for part, df in zip(self.parts, all_df, strict=True):
            batch, segment = part.batch, part.batch.segment
            if df is None:
                norms, profiles = None, batch.profiles(mean_length)
            else:
                norms = segment.norms(weights, weights.idf(documents, df), mean_length)
                profiles = Profiles(segment, mean_length)
            searched.append(
                Searched(segment, part.live, part.stamp, *batch.ids.numbering, norms, profiles)
            )
        corpus = None if self.corpus is None else (self.corpus.terms, self.corpus.df)
        return Scorer(searched, weights, documents, mean_length, corpus)

    def _df_by_part(self) -> Sequence[NDArray[np.uint64] | None]:
        """Return the whole index's document frequency for every term of each part."""
        segments = [part.batch.segment for part in self.parts]
        if self.corpus is not None:
            return [self.df(segment.terms) for segment in segments]
        own = [part.batch.segment.df(part.live) for part in self.parts]
        whole = [df.copy() for df in own]
        for older, newer in combinations(range(len(segments)), 2):  # the newer is the smaller
            places = segments[older].find(segments[newer].terms)
            shared = places >= 0
            whole[older][places[shared]] += own[newer][shared]
            whole[newer][shared] += own[older][places[shared]]
        return whole
