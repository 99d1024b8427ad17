"""A page of hits: from an offset on, and only the best for each value of a field."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tfidf_c._base import checks
from tfidf_c._native.search import Hit, Request
from tfidf_c._search.metadata import Filter, checked_where, distinct_hits
from tfidf_c._search.metadata.values import Key
from tfidf_c._search.snapshot import Snapshot


class Page(NamedTuple):
    """The options of a search, which may be used again and again."""

    k: int
    min_score: Any
    ids: Any
    where: Filter | None
    offset: int
    distinct: str | None

    @classmethod
    def checked(
        cls, k: Any, min_score: Any, ids: Any, where: Any, offset: Any, distinct: Any
    ) -> Page:
        if not isinstance(distinct, str | None):
            raise TypeError(f"distinct must be the name of a metadata field, not {distinct!r}")
        k, offset = checks.whole_number("k", k), checks.whole_number("offset", offset)
        ids = list(ids) if isinstance(ids, Iterator) else ids
        return cls(k, min_score, ids, checked_where(where), offset, distinct)

    def request(self, snapshot: Snapshot) -> Request:
        return snapshot.request(self.offset + self.k, self.min_score, self.ids, self.where)

    def of(self, snapshot: Snapshot, search: Callable[[Snapshot, Request], list[Hit]]) -> list[Hit]:
        if self.distinct is None:
            return search(snapshot, self.request(snapshot))[self.offset :]

        # Each round leaves out the values that have their hit, so one common value costs one round.
        kept: list[Hit] = []
        seen: set[Key] = set()
        wanted = self.offset + self.k
        asked, where = 2 * wanted, self.where
        while True:
            hits = search(snapshot, snapshot.request(asked, self.min_score, self.ids, where))
            known = {hit.id for hit in kept}
            new = (hit for hit in hits if hit.id not in known)
            kept += distinct_hits(new, self.distinct, seen, wanted - len(kept))
            if len(kept) == wanted or len(hits) < asked:
                return kept[self.offset :]
            unseen = Filter("$not", (Filter("==", tuple(sorted(seen)), self.distinct),))
            where = unseen if self.where is None else Filter("$and", (self.where, unseen))
            asked += 2 * wanted
