"""Counting the documents that match a query, in all and by the values of a field."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfidf_c._base import checks
from tfidf_c._native.query import Plan
from tfidf_c._search.metadata.grouping import commonest
from tfidf_c._search.query.planning import Planner
from tfidf_c._search.snapshot import Snapshot


def count(snapshot: Snapshot, query: Any, where: Any, require_all: bool) -> int:
    return _plan(snapshot, query, require_all).count(_allowed(snapshot, where))


def facets(
    snapshot: Snapshot, field: str, query: Any, where: Any, k: int | None, require_all: bool
) -> list[tuple[Any, int]]:
    if not isinstance(field, str):
        raise TypeError(f"field must be the name of a metadata field, not {field!r}")
    k = None if k is None else checks.whole_number("k", k)
    found = [segment.metadata.facet(field) for segment in snapshot.segments]
    counts = [np.zeros(len(facet.values) + 1, np.int64) for facet in found]
    arrays = [(facet.codes, facet.starts, each) for facet, each in zip(found, counts, strict=True)]
    _plan(snapshot, query, require_all).count(_allowed(snapshot, where), arrays)
    return commonest(found, counts, k)


def _plan(snapshot: Snapshot, query: Any, require_all: bool) -> Plan:
    if query is None:
        return Plan(snapshot.scorer(), [], {})
    return Planner(
        snapshot, query, require_all is not False and checks.flag("require_all", require_all)
    ).for_counting()


def _allowed(snapshot: Snapshot, where: Any) -> Any:
    return None if where is None else snapshot.request(1, None, None, where)[2]
