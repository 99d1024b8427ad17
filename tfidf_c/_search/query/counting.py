"""Counting the documents that match a query, in all and by the values of a field."""

from __future__ import annotations

from typing import Any

from tfidf_c._base import checks
from tfidf_c._native.planner import EVERY_ROW, REQUIRE_ALL
from tfidf_c._search.metadata.grouping import commonest
from tfidf_c._search.query.planning import Planner
from tfidf_c._search.snapshot import Snapshot


def count(snapshot: Snapshot, query: Any, where: Any, require_all: bool) -> int:
    return _count(snapshot, query, where, require_all, [])


def facets(
    snapshot: Snapshot, field: str, query: Any, where: Any, k: int | None, require_all: bool
) -> list[tuple[Any, int]]:
    if not isinstance(field, str):
        raise TypeError(f"field must be the name of a metadata field, not {field!r}")
    if k is not None and (type(k) is not int or k < 0):
        k = checks.whole_number("k", k)
    found = [segment.metadata.facet(field) for segment in snapshot.segments]
    tallies = [(facet, facet.new_counts()) for facet in found]
    _count(snapshot, query, where, require_all, [(facet.c, counts) for facet, counts in tallies])
    return commonest(tallies, k)


def _count(
    snapshot: Snapshot, query: Any, where: Any, require_all: bool, tallies: list[Any]
) -> int:
    options = REQUIRE_ALL * (require_all is not False and checks.flag("require_all", require_all))
    plan = Planner(snapshot, query, EVERY_ROW if query is None else options)
    allowed = None if where is None else snapshot.request(1, None, None, where)[2]
    counted = plan.count(allowed, tallies)
    plan.release()
    return counted
