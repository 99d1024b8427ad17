"""Filters and facets without columns: every document's dict is looked at."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timezone
from typing import Any

_RANGES = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def passes(record: Mapping[str, Any], where: Mapping[str, Any]) -> bool:
    """Return whether a document's metadata passes a filter.

    >>> passes({"tags": ["x", "y"]}, {"tags": "x"}), passes({}, {"tags": {"!=": "x"}})
    (True, False)
    """
    return all(_passes(record, field, test) for field, test in where.items())


def facets(records: Iterable[Mapping[str, Any]], field: str) -> list[tuple[Any, int]]:
    """Return each value of a field with how many documents have it, the commonest first."""
    counts: Counter[Any] = Counter()
    value_of = {}
    for record in records:
        found = items(record.get(field))
        counts.update(found.keys())
        value_of.update(found)
    return [(value_of[key], counts[key]) for key in sorted(counts, key=lambda k: (-counts[k], k))]


def items(value: Any) -> dict[tuple[int, Any], Any]:
    """Return what can be compared of a value or a list, by its kind and its place in that."""
    found: dict[tuple[int, Any], Any] = {}
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, int | float) and item == item:
            found[0, item] = item
        elif isinstance(item, str):
            found[1, item] = item
        elif isinstance(item, date):
            moment = item if isinstance(item, datetime) else datetime.combine(item, time())
            moment = moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
            found[2, moment - datetime(1970, 1, 1, tzinfo=timezone.utc)] = item
    return found


def _passes(record: Mapping[str, Any], field: str, test: Any) -> bool:
    if field == "$not":
        return not passes(record, test)
    if field in ("$and", "$or"):
        return (all if field == "$and" else any)(passes(record, each) for each in test)
    tests = test if isinstance(test, Mapping) else {"==": test}
    return all(_meets(record.get(field), name, operand) for name, operand in tests.items())


def _meets(value: Any, name: str, operand: Any) -> bool:
    exists = value is not None and value == value
    if name == "exists":
        return bool(exists == operand)
    mine, theirs = items(value), items(operand)
    if name in _RANGES:
        return any(a[0] == b[0] and _RANGES[name](a, b) for a in mine for b in theirs)
    return exists and mine.keys().isdisjoint(theirs) == (name == "!=")
