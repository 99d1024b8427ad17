"""Searching one state of an index."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native._hit import Hit as Hit
from tfidf_c._native.base import SEED, CData, copied, ffi, lib, owned, pointer, pointer_type
from tfidf_c._native.counter import Counter
from tfidf_c._native.segment import RowSet, Views, check, numbers_in_c, stamps
from tfidf_c._native.strings import Strings
from tfidf_c._native.weight import Formula

_SPARE_HITS = 2**17  # a searcher that has held more is too large to keep around
_SNAPSHOT, _ADDRESS = pointer_type("tfidf_snapshot"), ffi.typeof("uintptr_t")
pointer_type("tfidf_hits")  # whose fields every search reads


class PostingsCache:
    """What searches have decoded. ``size[0]`` is in bytes. See csrc/search/cache.h."""

    def __init__(self, limit: int) -> None:
        self.c: CData = owned(lib.tfidf_cache_new(limit, SEED), lib.tfidf_cache_free)
        self.size: CData = lib.tfidf_cache_size(self.c)


class Scorer(NamedTuple):
    """A ``tfidf_snapshot``, its cache, and all else that it borrows."""

    c: CData
    cache: PostingsCache
    borrowed: Any


class Statistics:
    """Some segments, with what they are scored by.

    Args:
        ids: each segment's first int id, and what each row adds to it (None: its number).
        impacts: each segment's stamp and mean length for them; None if the weighting has a norm.
        corpus: terms and their document frequencies, in place of the segments' own.
    """

    def __init__(
        self,
        segments: Views,
        ids: Sequence[tuple[int, NDArray[Any] | None]],
        impacts: Sequence[tuple[int, float]] | None,
        formula: Formula,
        documents: int,
        mean_length: float,
        corpus: tuple[Strings, NDArray[np.uint64]] | None,
    ) -> None:
        fields = [formula.c[0], segments.c, len(segments), documents, mean_length]
        self._c = c = ffi.new(_SNAPSHOT, fields)
        c.stamp, table, norms = next(stamps), None, None
        if corpus is not None:
            table = corpus[0].table
            c.corpus_terms, c.corpus_df = table.c, pointer(corpus[1])
        if impacts is None:
            impacts = [(next(stamps), mean_length) for _ in ids]
            norms = [pointer(np.zeros(segment.rows)) for segment in segments.c]
            check(lib.tfidf_norms(c, norms))
        for number, segment in enumerate(segments.c):
            segment.first_number, segment.numbers = ids[number][0], numbers_in_c(ids[number][1])
            segment.stamp, segment.mean_length = impacts[number]
            segment.norms = norms[number] if norms else ffi.NULL
        self._borrowed = segments, ids, norms, corpus, table
        self._scorer: Scorer | None = None

    def scorer(self, cache: PostingsCache) -> Scorer:
        scorer = self._scorer
        if scorer is None or scorer.cache is not cache:
            c = ffi.new(_SNAPSHOT, self._c[0])
            c.cache = cache.c
            scorer = self._scorer = Scorer(c, cache, self._borrowed)
        return scorer


class AllowedRows:
    """For each segment, the rows that may be hits."""

    def __init__(self, allowed: Sequence[RowSet]) -> None:
        self._borrowed = allowed
        self.c: CData = ffi.new("uint32_t *[]", [rows.c for rows in allowed])


Request = tuple[int, float, AllowedRows | None]  # k, the lowest score, and the rows


class CountedQuery:
    """One query, given as (term, count) pairs that refer to a list of terms."""

    def __init__(self, terms: Strings, pairs: NDArray[np.uint32]) -> None:
        entries = ffi.from_buffer("tfidf_entry[]", pairs)
        row_starts = ffi.new("uint64_t[]", [0, len(pairs)])
        fields = {"terms": terms.c[0], "rows": 1, "row_starts": row_starts, "entries": entries}
        self.c: CData = ffi.new("tfidf_counted *", fields)[0]
        self._borrowed = terms, row_starts, entries


Queries = Counter | CountedQuery  # a counter has kept its rows, and has no known terms
_NO_ROWS = ffi.new("tfidf_counted *")[0]


def _rows(queries: Queries) -> CData:
    return lib.tfidf_counter_contents(queries.c) if type(queries) is Counter else queries.c


class Searcher:
    """One thread's working memory. ``take`` one, and ``release`` it after reading its hits.

    One that an exception keeps from being released is simply freed.
    """

    _idle: list[Searcher] = []  # noqa: RUF012

    def __init__(self) -> None:
        self.c: CData = owned(lib.tfidf_searcher_new(), lib.tfidf_searcher_free)
        self._hits = lib.tfidf_searcher_hits(self.c)
        self._address = int(ffi.cast(_ADDRESS, self._hits))

    @classmethod
    def take(cls) -> Searcher:
        try:
            return cls._idle.pop()
        except IndexError:
            return cls()

    def release(self) -> None:
        if self._hits.count <= _SPARE_HITS:
            self._idle.append(self)

    def search(
        self,
        scorer: Callable[[], Scorer],
        request: Request,
        queries: Queries,
        required: Queries | None,
    ) -> None:
        """Search for each query. A hit has all the terms of that query's row of ``required``."""
        k, min_score, allowed = request
        arguments = (
            *(_rows(queries), _NO_ROWS if required is None else _rows(required)),
            *(k, min_score, ffi.NULL if allowed is None else allowed.c),
        )
        held = scorer()
        status = lib.tfidf_search(self.c, held.c, *arguments, False)
        while status == lib.TFIDF_ASKING:  # for a cache with room
            held = scorer()
            status = lib.tfidf_search(self.c, held.c, *arguments, True)
        if status:
            check(status)

    def hits(self, stored: tuple[Any, Any, Any]) -> list[Hit]:
        """``stored`` is the ids, texts and metadata, as csrc/hit_module.c describes them."""
        return Hit._list(stored, self._address)

    def scores(self) -> NDArray[np.float64]:
        return copied(self._hits.scores, self._hits.count, np.float64)

    def numbers(self) -> NDArray[np.int64]:
        return copied(self._hits.numbers, self._hits.count, np.int64)

    def places(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """Return the segment and the row of each hit."""
        hits = self._hits
        return copied(hits.segments, hits.count, np.uint32), copied(
            hits.rows, hits.count, np.uint32
        )

    def per_query(self, queries: int) -> NDArray[np.int64]:
        """Return how many hits each query has."""
        return copied(self._hits.per_query, queries, np.int64)
