"""Documents' metadata: checking it, and filtering by it."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base import text_input
from tfidf_c._base.errors import FormatError
from tfidf_c._search.columns import Codec
from tfidf_c._search.results import Metadata, Value

_PLAIN = {str, int, float, bool}
_SETS = ("==", "!=")
_RANGES = ("<", "<=", ">", ">=")


def new_metadata(given: Any) -> list[Metadata]:
    """Check and copy one mapping, or a missing value, for each document."""
    if (
        isinstance(given, Mapping | str)
        or not isinstance(given, Iterable)
        or hasattr(given, "columns")
    ):
        raise TypeError(
            "metadata must be a list with one dict for each text"
            " (from a DataFrame: to_dict('records'))"
        )
    records = [
        each.copy() if type(each) is dict else _as_dict(each, row)
        for row, each in enumerate(_listed(given))
    ]
    if _are_plain(records):
        return records
    return [
        {
            _name(name, f"metadata[{row}]"): _value(value, f"metadata[{row}][{name!r}]")
            for name, value in record.items()
            if isinstance(value, Real)
            or not text_input.is_missing(value)  # NaN is a float, and stays
        }
        for row, record in enumerate(records)
    ]


def _listed(values: Any) -> Any:
    """Arrow's columns yield scalars of their own, unless they are asked for Python's."""
    return values.to_pylist() if hasattr(values, "to_pylist") else values


def _as_dict(record: Any, row: int) -> Metadata:
    if text_input.is_missing(record):
        return {}
    if not isinstance(record, Mapping):
        raise TypeError(f"metadata[{row}] must be a dict, not {type(record).__name__}")
    return dict(record)


def _are_plain(records: Sequence[Metadata]) -> bool:
    names, values = chain.from_iterable(records), chain.from_iterable(map(dict.values, records))
    return set(map(type, names)) <= {str} and set(map(type, values)) <= _PLAIN


def _name(name: object, owner: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"the field names in {owner} must be str, not {name!r}")
    return str.__str__(name)


def _value(value: Any, place: str) -> Value:
    if type(value) in _PLAIN:
        return value  # type: ignore[no-any-return]
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, Real) and not isinstance(value, np.timedelta64):  # which has a unit
        return int(value) if isinstance(value, Integral) else float(value)
    raise TypeError(f"{place} must be a str, int, float or bool, not {type(value).__name__}")


def _decode(text: str) -> Metadata:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError):
        record = None
    if type(record) is not dict or not _PLAIN.issuperset(map(type, record.values())):
        raise FormatError("the index's file was damaged: a document's metadata is not a flat dict")
    return record


# Not escaped to ASCII: JSON would join two lone surrogates into one character.
METADATA = Codec(json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode, _decode)


class Condition(NamedTuple):
    field: str
    operator: str
    values: list[Value]  # one for a range


def conditions(where: Any) -> list[Condition]:
    """Check a ``where``, and spell it out as conditions that must all hold."""
    if not isinstance(where, Mapping):
        raise TypeError(f"where must be a dict such as {{'year': {{'>=': 2020}}}}, not {where!r}")
    found = []
    for field, test in where.items():
        place = f"where[{_name(field, 'where')!r}]"
        tests = test if isinstance(test, Mapping) else {"==": test}
        if not tests:
            raise ValueError(f"{place} has no operator")
        for operator, operand in tests.items():
            if operator not in _SETS + _RANGES:
                known = ", ".join(_SETS + _RANGES)
                raise ValueError(f"{place} has the operator {operator!r}; use one of {known}")
            many = isinstance(operand, Iterable) and not isinstance(operand, str | bytes | Mapping)
            values = _listed(operand) if many and operator in _SETS else [operand]
            found.append(Condition(field, operator, [_value(value, place) for value in values]))
    return found


class Field:
    """One field of some documents, as codes that sort like its values.

    Code 0 is for no value (or NaN). The numbers come next, then the strings.
    """

    def __init__(self, name: str, records: Sequence[Metadata]) -> None:
        values = list(map(dict.get, records, repeat(name)))
        distinct: set[Any] = {value for value in set(values) - {None} if value == value}
        self._strings = sorted(value for value in distinct if isinstance(value, str))
        self._numbers = sorted(distinct.difference(self._strings))
        self._code = {value: code for code, value in enumerate(self._numbers + self._strings, 1)}
        dtype = np.min_scalar_type(len(distinct) + 1)
        self._codes = np.fromiter(map(self._code.get, values, repeat(0)), dtype, len(values))

    def passing(self, condition: Condition) -> NDArray[np.bool_]:
        if condition.operator in _RANGES:
            low, high = self._range(condition.operator, condition.values[0])
            return (self._codes >= low) & (self._codes < high)
        wanted = [self._code[value] for value in condition.values if value in self._code]
        if condition.operator == "==":
            return self._among(wanted)
        return ~self._among([0, *wanted])

    def _among(self, codes: list[int]) -> NDArray[np.bool_]:
        few = 16  # comparing is this much quicker than looking every row's code up
        if len(codes) > few:
            return np.isin(self._codes, codes)
        found = np.zeros(len(self._codes), bool)
        for code in codes:
            found |= self._codes == code
        return found

    def _range(self, operator: str, bound: Any) -> tuple[int, int]:
        """Return the codes from which and below which values pass. Only like types compare."""
        if bound != bound:
            return 0, 0
        values = self._strings if isinstance(bound, str) else self._numbers
        first = 1 + len(self._numbers) if isinstance(bound, str) else 1
        split = first + (bisect_left if operator in ("<", ">=") else bisect_right)(values, bound)
        return (first, split) if operator[0] == "<" else (split, first + len(values))
