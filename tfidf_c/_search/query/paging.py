"""A page of hits: from an offset on, and only the best for each value of a field."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from tfidf_c._base import checks
from tfidf_c._native.search import Hit, Request
from tfidf_c._search.metadata import Filter, checked_where, distinct_hits
from tfidf_c._search.metadata.values import Key
from tfidf_c._search.snapshot import Snapshot


def page_of(
    snapshot: Snapshot,
    run: Callable[[Snapshot, Request], list[Hit]],
    k: int,
    min_score: Any,
    ids: Any,
    where: Any,
    offset: int,
    distinct: Any,
) -> list[Hit]:
    def search(most: int, passing: Filter | None) -> list[Hit]:
        return run(snapshot, snapshot.request(most, min_score, ids, passing))

    ids = list(ids) if isinstance(ids, Iterator) else ids
    wanted = checks.whole_number("k", k) + checks.whole_number("offset", offset)
    where = checked_where(where)
    if distinct is None:
        return search(wanted, where)[offset:]
    if not isinstance(distinct, str):
        raise TypeError(f"distinct must be the name of a metadata field, not {distinct!r}")

    # Each round leaves out the values that have their hit, so one common value costs one round.
    kept: list[Hit] = []
    seen: set[Key] = set()
    asked, unseen = 2 * wanted, where
    while True:
        hits, known = search(asked, unseen), {hit.id for hit in kept}
        new = (hit for hit in hits if hit.id not in known)
        kept += distinct_hits(new, distinct, seen, wanted - len(kept))
        if len(kept) == wanted or len(hits) < asked:
            return kept[offset:]
        unseen = Filter("$not", (Filter("==", tuple(sorted(seen)), distinct),))
        unseen = unseen if where is None else Filter("$and", (where, unseen))
        asked += 2 * wanted
