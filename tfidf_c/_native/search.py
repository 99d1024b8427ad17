"""Searching one state of an index."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native._hit import Hit as Hit
from tfidf_c._native.base import CData, check, copied, ffi, lib, owned, pointer
from tfidf_c._native.counter import Counter
from tfidf_c._native.segment import RowSet, Segment, bitmap
from tfidf_c._native.strings import Strings
from tfidf_c._native.weight import Formula

_SPARE_HITS = 2**17  # a searcher that has held more is too large to keep around


class Profiles:
    """What searches have worked out about a segment's terms. See csrc/search/profile.h."""

    def __init__(self, segment: Segment, mean_length: float) -> None:
        self.mean_length = mean_length
        made = lib.tfidf_profiles_new(len(segment.terms), mean_length)
        self.c: CData = owned(made, lib.tfidf_profiles_free)


class Searched(NamedTuple):
    """The fields of a ``tfidf_part``."""

    segment: Segment
    live: RowSet | None
    stamp: int
    numbers: NDArray[np.int64] | None
    first_number: int
    norms: NDArray[np.float64] | None
    profiles: Profiles


class Scorer:
    """Some segments, with the statistics that they are scored by.

    ``corpus`` gives terms and their document frequencies, in place of the segments' own.
    """

    def __init__(
        self,
        parts: Sequence[Searched],
        formula: Formula,
        documents: int,
        mean_length: float,
        corpus: tuple[Strings, NDArray[np.uint64]] | None,
    ) -> None:
        # Held here: threads that race to fill a cached property each get an object of their own.
        prefixes = [part.segment.prefixes for part in parts]
        fields = [
            [
                *(part.segment.c, bitmap(part.live), part.stamp, its_prefixes),
                *(pointer(part.numbers), part.first_number, pointer(part.norms), part.profiles.c),
            ]
            for part, its_prefixes in zip(parts, prefixes, strict=True)
        ]
        c_parts = ffi.new("tfidf_part[]", fields)
        self.c: CData = ffi.new(
            "tfidf_snapshot *", [formula.c[0], c_parts, len(parts), documents, mean_length]
        )
        table = None
        if corpus is not None:
            table = corpus[0].table
            self.c.corpus_terms, self.c.corpus_df = table.c, pointer(corpus[1])
        self._borrowed = parts, prefixes, c_parts, corpus, table


class Filter:
    """For each part, the rows that may be hits."""

    def __init__(self, allowed: Sequence[RowSet]) -> None:
        self._borrowed = allowed
        self.c: CData = ffi.new("uint32_t *[]", [rows.c for rows in allowed])


Request = tuple[int, float, Filter | None]  # k, the lowest score, and the rows that may be hits


class Query:
    """One query, given as some of a list of terms and their counts."""

    def __init__(self, terms: Strings, chosen: NDArray[Any], counts: NDArray[np.uint32]) -> None:
        entries = ffi.from_buffer(
            "tfidf_entry[]", np.column_stack([chosen.view(np.uint32), counts])
        )
        row_starts = ffi.new("uint64_t[]", [0, len(chosen)])
        fields = {"terms": terms.c[0], "rows": 1, "row_starts": row_starts, "entries": entries}
        self.c: CData = ffi.new("tfidf_counted *", fields)[0]
        self._borrowed = terms, row_starts, entries


Queries = Counter | Query  # a counter has kept its rows, and has no known terms
_NO_ROWS = ffi.new("tfidf_counted *")[0]


def _rows(queries: Queries) -> CData:
    return lib.tfidf_counter_contents(queries.c) if type(queries) is Counter else queries.c


class Searcher:
    """One thread's working memory. ``take`` one, and ``release`` it after reading its hits.

    One that an exception keeps from being released is simply freed.
    """

    _idle: list[Searcher] = []  # noqa: RUF012

    def __init__(self) -> None:
        self._c: CData = owned(lib.tfidf_searcher_new(), lib.tfidf_searcher_free)
        self._hits = lib.tfidf_searcher_hits(self._c)
        self._address = int(ffi.cast("uintptr_t", self._hits))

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
        self, scorer: Scorer, request: Request, queries: Queries, required: Queries | None
    ) -> None:
        """Search for each query. A hit has all the terms of that query's row of ``required``."""
        k, min_score, allowed = request
        status = lib.tfidf_search(
            self._c,
            scorer.c,
            _rows(queries),
            _NO_ROWS if required is None else _rows(required),
            k,
            min_score,
            ffi.NULL if allowed is None else allowed.c,
        )
        if status:
            check(status)

    def hits(self, stored: tuple[Any, Any, Any]) -> list[Hit]:
        """``stored`` is the ids, texts and metadata, as csrc/hit_module.c describes them."""
        return Hit._list(stored, self._address)

    def scores(self) -> NDArray[np.float64]:
        return copied(self._hits.scores, self._hits.count, np.float64)

    def numbers(self) -> NDArray[np.int64]:
        return copied(self._hits.numbers, self._hits.count, np.int64)

    def places(self) -> tuple[list[int], list[int]]:
        """Return the part and the row of each hit."""
        hits = self._hits
        return ffi.unpack(hits.parts, hits.count), ffi.unpack(hits.rows, hits.count)

    def per_query(self, queries: int) -> NDArray[np.int64]:
        """Return how many hits each query has."""
        return copied(self._hits.per_query, queries, np.int64)

    def explain(
        self, scorer: Scorer, query: Counter, part: int, row: int
    ) -> tuple[float, list[tuple[Any, ...]]]:
        """Return a row's score, and (term, count, tf, df, idf, share) for each term of a query."""
        terms = sorted(query.terms().tolist())
        shares, score = ffi.new("tfidf_share[]", len(terms)), ffi.new("double *")
        check(lib.tfidf_explain(self._c, scorer.c, _rows(query), part, row, shares, score))
        return score[0], [
            (term, each.count, each.tf, each.df, each.idf, each.share)
            for term, each in zip(terms, shares, strict=True)
        ]
