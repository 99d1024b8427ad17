"""--where. A CSV's numbers are text, so an inequality is tried on each of a column's distinct
values, and the index is asked for those that pass."""

from __future__ import annotations

import datetime
import operator
import re
from contextlib import suppress
from typing import Any, NamedTuple

import tfidf_c
from tfidf_c._cli.cells import as_text
from tfidf_c._cli.feedback import listed, note
from tfidf_c._cli.indexing.entries import OWN
from tfidf_c._cli.reading.layout import column_named

_TEST = re.compile(r"\s*(.+?)\s*(!=|<=|>=|==|=|<|>)\s*(.*?)\s*", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,9})?")
_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ].+)?)?")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class WhereTest(NamedTuple):
    column: str
    sign: str
    value: str


def comparison(given: str) -> WhereTest:
    if not (found := _TEST.fullmatch(given)):
        raise ValueError(f"it must be like COLUMN=VALUE or COLUMN>=VALUE, not '{given}'")
    return WhereTest(found[1], found[2].replace("==", "="), found[3])


def stored_column(index: tfidf_c.Index, wanted: str, option: str) -> str:
    names = [name for name in index.metadata_fields() if not name.startswith(OWN)]
    return column_named("The index", names, wanted, option) if len(index) else wanted


def as_where(index: tfidf_c.Index, comparisons: tuple[WhereTest, ...]) -> dict[str, Any] | None:
    """All the tests must hold, except that one column's tests of equality are alternatives."""
    equal: dict[str, list[Any]] = {}
    tests: list[dict[str, Any]] = []
    for column, sign, given in comparisons:
        name = stored_column(index, column, "--where")
        if sign == "=":
            equal.setdefault(name, []).extend(_readings(given))
            continue
        values = [value for value, _ in index.facets(name, k=None)]
        if sign == "!=":
            tests.append({name: {"!=": [given, *_passing(values, operator.eq, given)]}})
        else:
            tests.append({name: _passing(_in_order(values, name, given), _ORDERS[sign], given)})
    tests += ({name: values} for name, values in equal.items())
    return {"$and": tests} if tests else None


def _in_order(values: list[Any], name: str, bound: str) -> list[Any]:
    """Return the values that can be put in order with a bound, and name the others."""
    for kind, pattern in ("numbers", _NUMBER), ("dates like 2024-12-31", _DATE):
        if pattern.fullmatch(bound):
            if others := [it for it in map(as_text, values) if it and not pattern.fullmatch(it)]:
                note(f"Left out the values of '{name}' that are not {kind}: {listed(others)}")
            return [value for value in values if pattern.fullmatch(as_text(value))]
    if re.search(r"\d", bound):
        note(f"Compared '{bound}' as text: it is no number like 1200.5, or date like 2024-12-31.")
    return values


def _readings(given: str) -> list[Any]:
    """Return the values that an argument may stand for. A text must be exact: 007 is not 7."""
    values: list[Any] = [given]
    with suppress(ValueError):
        if given in ("true", "false"):
            values.append(given == "true")
        elif _NUMBER.fullmatch(given):
            values.append(int(given) if given.lstrip("+-").isdecimal() else float(given))
        else:
            moment = datetime.datetime.fromisoformat(given)
            values.append(moment if ":" in given else moment.date())
    return values


def _passing(values: list[Any], compare: Any, given: str) -> list[Any]:
    """Compare with a number as numbers, and otherwise as text, which puts ISO dates in order."""
    from decimal import Decimal

    def passes(value: Any) -> bool:
        text = as_text(value)
        if _NUMBER.fullmatch(given):
            return bool(_NUMBER.fullmatch(text) and compare(Decimal(text), Decimal(given)))
        is_moment = isinstance(value, datetime.datetime)
        return bool(text and compare(text, given.replace("T", " ") if is_moment else given))

    return [value for value in values if not isinstance(value, dict | list) and passes(value)]
