"""A ``where``, checked and spelled out as a tree of tests."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tfidf_c._base import checks
from tfidf_c._search.metadata.values import (
    DEEPEST,
    NAN,
    OTHER,
    Key,
    checked_name,
    checked_value,
    key_of,
    listed,
)

RANGES = "<", "<=", ">", ">="
OPERATORS = "==", "!=", *RANGES, "exists"


class Filter(NamedTuple):
    """``$and``, ``$or`` or ``$not`` of other filters, or a test of a field against some keys."""

    operator: str
    operands: tuple[Any, ...] = ()
    field: str = ""


def checked_where(where: Any) -> Filter | None:
    """Return None if there is nothing to test. A filter is itself a good ``where``."""
    if where is None or isinstance(where, Filter):
        return where
    found = _filter(where, "where", 0)
    return None if _outcome(found) else found


def _outcome(where: Filter) -> bool | None:
    """Return what a filter gives whatever the document, as one made from empty lists may."""
    if where.operator not in ("$and", "$or", "$not"):
        return False if where.operator == "==" and not where.operands else None
    outcomes = set(map(_outcome, where.operands))
    if where.operator == "$not":
        return None if None in outcomes else False in outcomes
    deciding = where.operator == "$or"
    return deciding if deciding in outcomes else None if None in outcomes else not deciding


def _filter(where: Any, place: str, depth: int) -> Filter:
    if not isinstance(where, Mapping):
        raise TypeError(f"{place} must be a dict such as {{'year': {{'>=': 2020}}}}, not {where!r}")
    if depth == DEEPEST:
        raise ValueError(f"where is nested more than {DEEPEST} deep")
    found = []
    for field, test in where.items():
        field = checked_name(field, place)
        here = f"{place}[{field!r}]"
        if field == "$not":
            found.append(Filter(field, (_filter(test, here, depth + 1),)))
        elif field in ("$and", "$or"):
            if not _is_many(test):
                raise TypeError(f"{here} must be a list of dicts, not {test!r}")
            each = (_filter(item, f"{here}[{at}]", depth + 1) for at, item in enumerate(test))
            found.append(Filter(field, tuple(each)))
        elif not isinstance(test, Mapping):
            found.append(_test(field, "==", test, here))
        elif not test:
            raise ValueError(f"{here} has no operator")
        else:
            found += [_test(field, operator, operand, here) for operator, operand in test.items()]
    return found[0] if len(found) == 1 else Filter("$and", tuple(found))


def _test(field: str, operator: Any, operand: Any, place: str) -> Filter:
    if operator not in OPERATORS:
        known = ", ".join(OPERATORS)
        raise ValueError(f"{place} has the operator {operator!r}; use one of {known}")
    if operator == "exists":
        exists = Filter(operator, (), field)
        return exists if checks.flag(f"{place}['exists']", operand) else Filter("$not", (exists,))
    values = listed(operand) if operator not in RANGES and _is_many(operand) else [operand]
    keys = {_key(value, place) for value in values} - {(NAN,)}
    return Filter(operator, tuple(sorted(keys)), field)


def _is_many(operand: object) -> bool:
    return isinstance(operand, Iterable) and not isinstance(operand, str | bytes | Mapping)


def _key(value: object, place: str) -> Key:
    key = key_of(checked_value(value, place))
    if key[0] == OTHER:
        remedy = "; filters are joined by $and, $or and $not" if isinstance(value, Mapping) else ""
        remedy = "; for a missing field, use {'exists': False}" if value is None else remedy
        raise TypeError(
            f"{place} must be compared with a str, int, float, bool, date or datetime,"
            f" not {type(value).__name__}{remedy}"
        )
    return key
