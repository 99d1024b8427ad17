"""One immutable state of an index. A change makes a new one, so readers need no lock."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Pipeline
from tfidf_c._base import checks
from tfidf_c._base.lazy import cached_property
from tfidf_c._counts.stems import Stems
from tfidf_c._counts.vocabulary import Vocabulary
from tfidf_c._native import segment as native
from tfidf_c._native.query import Lexicon
from tfidf_c._native.search import AllowedRows, Request, Scorer, Statistics
from tfidf_c._native.segment import MOST_DOCUMENTS, TERMS, RowSet
from tfidf_c._native.strings import Strings, decode, encode
from tfidf_c._search.metadata import checked_where
from tfidf_c._search.results import Document
from tfidf_c._search.segments.ids import Ids, is_id, kind_of, wanted_ids
from tfidf_c._search.segments.merging import Place, purged
from tfidf_c._search.segments.segment import Segment, views_of
from tfidf_c._search.settings import IndexSettings
from tfidf_c._search.store.cache import Cache
from tfidf_c._weighting import BM25, formula


class Counts(NamedTuple):
    """The live documents, in order of insertion."""

    vocabulary: Vocabulary
    matrix: Any  # a new float64 CSR matrix of raw counts, over the vocabulary's terms
    sizes: NDArray[np.uint32]  # each one's length, and largest count if the weighting reads it
    ids: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Snapshot:
    settings: IndexSettings
    cache: Cache
    segments: tuple[Segment, ...] = ()  # the oldest first; none is empty
    next_id: int = 0
    corpus: Vocabulary | None = None  # to score by, in place of the segments' own

    def __post_init__(self) -> None:
        self.cache.allow_for(self.nbytes)

    @cached_property
    def documents(self) -> int:
        return sum(segment.documents for segment in self.segments)

    @property
    def total_length(self) -> int:
        return sum(segment.total_length for segment in self.segments)

    @property
    def nbytes(self) -> int:
        return sum(segment.blob.size for segment in self.segments)

    @property
    def id_kind(self) -> type:
        return str if self.segments and self.segments[0].names else int

    @cached_property
    def pipeline(self) -> Pipeline:
        """The analyzer's, with the saved stems."""
        return self._with_stems(self.settings.analyzer.pipeline)

    @cached_property
    def pipeline_without_pairs(self) -> Pipeline:
        return self._with_stems(self.settings.analyzer.pipeline_without_pairs)

    def _with_stems(self, pipeline: Pipeline) -> Pipeline:
        if self.corpus is not None:
            return self.corpus.stems.applied_to(pipeline)
        return (
            pipeline.with_stems(partial(_saved_stems, self.segments)) if self.segments else pipeline
        )

    # Changes.

    def with_segments(self, segments: Iterable[Segment]) -> Snapshot:
        return dataclasses.replace(
            self, segments=tuple(each for each in segments if each.documents)
        )

    def purged(self, place: Place) -> Snapshot:
        """Return the same documents in as few segments as may be, with no trace of deleted ones."""
        return self.with_segments(purged(self.segments, place, self.pipeline))

    def check_kind(self, ids: Ids) -> None:
        if self.segments and kind_of(ids) is not self.id_kind:
            raise TypeError(f"this index has {self.id_kind.__name__} ids, so pass ids of that type")

    def with_added(self, segment: Segment, ids: Ids) -> Snapshot:
        """Return the state with a segment of these ids, in place of any documents with them."""
        added = self.with_segments(
            [*(each.without(each.rows_of(ids)) for each in self.segments), segment]
        )
        if added.documents > MOST_DOCUMENTS:
            raise ValueError(f"an index holds at most {MOST_DOCUMENTS:,} documents")
        next_id = 0 if isinstance(ids, Strings) else int(ids.max()) + 1
        return dataclasses.replace(added, next_id=max(self.next_id, next_id))

    def without(self, ids: Any, where: Any) -> Snapshot:
        rows = list(map(np.flatnonzero, self.chosen(ids, where)))
        if not any(map(len, rows)):
            return self
        return self.with_segments(map(Segment.without, self.segments, rows))

    # Documents.

    def chosen(self, ids: Any, where: Any) -> list[NDArray[np.bool_]]:
        """Return each segment's live rows with one of ``ids`` (None: any) that pass ``where``."""
        return [rows.mask for rows in self._chosen(ids, where)]

    def _chosen(self, ids: Any, where: Any) -> list[RowSet]:
        wanted, test = None if ids is None else wanted_ids(ids, self.id_kind), checked_where(where)
        return [segment.chosen(wanted, test) for segment in self.segments]

    def ids(self, where: Any = None) -> list[Any]:
        lists = map(Segment.ids, self.segments, self.chosen(None, where))
        return list(chain.from_iterable(ids.tolist() for ids in lists))

    def place_of(self, id: object) -> tuple[int, int]:
        """Return the number of a document's segment and its row there, or raise KeyError."""
        if is_id(id):
            wanted = wanted_ids([id], self.id_kind)
            for number, segment in enumerate(self.segments):
                for row in segment.rows_of(wanted).tolist():
                    return number, row
        raise KeyError(id)

    def document(self, number: int, row: int) -> Document:
        return self.segments[number].document(row)

    @cached_property
    def stored(self) -> tuple[Any, Any, Any]:
        """The ids, texts and metadata, as csrc/hit_module.c takes them."""
        names = [each.names for each in self.segments] if self.id_kind is str else None
        return (
            names,
            [each.texts for each in self.segments],
            [each.metadata for each in self.segments],
        )

    # Statistics.

    def vocabulary(self) -> Vocabulary:
        """Return that of the live documents."""
        words = (segment.words() for segment in self.segments if self.settings.analyzer.stemmer)
        saved = Stems(tuple((each, stems) for each, stems in words if stems))
        terms, df = views_of(self.segments).terms()
        return Vocabulary(terms, df, None, self.documents, self.total_length, saved)

    def counts(self) -> Counts:
        from scipy.sparse import csr_matrix, vstack

        vocabulary = self.vocabulary()
        blocks = [csr_matrix((0, len(vocabulary.terms)))]
        for segment in self.segments:
            starts, entries = native.rows_of(segment.view, 0, segment.rows)
            if (mask := segment.mask) is not None:
                sizes = np.diff(starts)
                starts, entries = np.append(0, sizes[mask].cumsum()), entries[mask.repeat(sizes)]
            columns = entries[:, 0].astype(np.int32)
            if len(self.segments) > 1 or mask is not None:
                columns = vocabulary.terms.table.find(segment.terms())[columns]
            arrays = entries[:, 1].astype(np.float64), columns, starts
            blocks.append(csr_matrix(arrays, shape=(segment.documents, len(vocabulary.terms))))
        matrix = blocks[-1] if len(blocks) <= 2 else vstack(blocks, "csr")
        sizes = np.concatenate([np.empty((0, 2), np.uint32), *map(Segment.sizes, self.segments)])
        ids = np.array(self.ids(), object if self.id_kind is str else np.int64)
        return Counts(vocabulary, matrix, sizes, ids)

    def df(self, terms: Strings) -> NDArray[np.uint64]:
        """Return the document frequencies that the terms are scored by."""
        if self.corpus is None:
            return views_of(self.segments).find(TERMS, terms)
        df, places = np.zeros(len(terms), np.uint64), self.corpus.terms.table.find(terms)
        df[places >= 0] = self.corpus.df[places[places >= 0]]
        return df

    def frequencies(self, terms: Strings) -> tuple[int, NDArray[np.uint64]]:
        """Return the number of documents that terms are scored by, and how many have each."""
        return (self.corpus or self).documents, self.df(terms)

    # Searching.

    def lexicons(self) -> list[Lexicon]:
        """Return the words that prefixes and typos are matched against."""
        if self.corpus is None:
            return [segment.lexicon() for segment in self.segments]
        return self._corpus_lexicons

    @cached_property
    def _corpus_lexicons(self) -> list[Lexicon]:
        assert self.corpus is not None
        stemmed = self.settings.analyzer.stemmer
        return [Lexicon(*self.corpus.stems.pairs) if stemmed else Lexicon(self.corpus.terms, None)]

    def request(self, k: Any, min_score: Any, ids: Any, where: Any) -> Request:
        """Check a user's options for a search."""
        if type(k) is not int or k < 0:
            k = checks.whole_number("k", k)
        least = -math.inf if min_score is None else checks.number("min_score", min_score)
        allowed = None
        if ids is not None or where is not None:
            allowed = AllowedRows(self._chosen(ids, where))
        k = min(k, self.documents)
        return (k, least, allowed) if k else (1, math.inf, allowed)  # C needs a k above 0

    def scorer(self) -> Scorer:
        """Return what one search needs. It holds the cache of postings, so ask anew for each."""
        return self._statistics.scorer(self.cache.postings())

    @cached_property
    def _statistics(self) -> Statistics:
        counted, weighting = self.corpus or self, self.settings.weighting
        # Only BM25 reads the mean length. For the others it stays put, and so do the impacts.
        varies = isinstance(weighting, BM25) and counted.documents
        mean_length = counted.total_length / counted.documents if varies else 0.0
        if weighting.norm:
            self.cache.forget_postings()  # their impacts are of the old norms
        return Statistics(
            views_of(self.segments),
            [(each.first_id or 0, each.numbers) for each in self.segments],
            None if weighting.norm else [each.impacts(mean_length) for each in self.segments],
            formula(weighting),
            counted.documents,
            mean_length,
            None if self.corpus is None else (self.corpus.terms, self.corpus.df),
        )


def _saved_stems(segments: Sequence[Segment], words: list[bytes]) -> list[bytes | None]:
    found: list[bytes | None] = [None] * len(words)
    left = sorted(range(len(words)), key=words.__getitem__)
    for segment in segments:
        stems = native.stems_in(segment.view, Strings.of([decode(words[at]) for at in left]))
        for at, stem in zip(left, stems, strict=True):
            found[at] = encode(stem) or None
        if not (left := [at for at in left if not found[at]]):
            break
    return found
