"""Metadata values: checking them, their order, and their form as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from itertools import chain
from numbers import Integral, Real
from typing import Any

import numpy as np

from tfidf_c._base import text_input
from tfidf_c._search.store.frames import BETWEEN_ITEMS

Value = str | int | float | bool | date | list[Any] | dict[str, Any] | None
Metadata = dict[str, Any]
Key = tuple[Any, ...]  # a kind, then what orders the values of that kind

# The kinds, in order. Only the first three compare with a filter's values. NaN counts as missing.
NUMBER, STRING, TIME, OTHER, NAN = range(5)
DEEPEST = 64  # lists and dicts inside one another
MOST_DIGITS = 4300  # of an int: by default, Python reads no more

_TOO_LARGE = 10**MOST_DIGITS
_PLAIN = {str, int, float, bool, date, datetime}


def new_metadata(given: Any, first_row: int = 0) -> list[Metadata]:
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
    records = list(listed(given))
    if set(map(type, records)) <= {dict}:
        names, values = chain.from_iterable(records), chain.from_iterable(map(dict.values, records))
        if set(map(type, names)) <= {str} and set(map(type, values)) <= _PLAIN:
            return list(map(dict.copy, records))
    return [_checked_record(record, row) for row, record in enumerate(records, first_row)]


def _checked_record(record: Any, row: int) -> Metadata:
    if type(record) is not dict and not isinstance(record, Mapping):
        if text_input.is_missing(record):
            return {}
        raise TypeError(f"metadata[{row}] must be a dict, not {type(record).__name__}")
    checked = {}
    for name, value in record.items():
        if type(name) is not str:
            name = checked_name(name, f"metadata[{row}]")
        if type(value) is list and _PLAIN.issuperset(map(type, value)):
            value = value.copy()
        elif type(value) not in _PLAIN:
            value = checked_value(value, f"metadata[{row}][{name!r}]")
        if value is not None:
            checked[name] = value
    return checked


def listed(values: Any) -> Any:
    """Arrow's columns yield scalars of their own, unless they are asked for Python's."""
    return values.to_pylist() if hasattr(values, "to_pylist") else values


def checked_name(name: object, owner: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"the field names in {owner} must be str, not {name!r}")
    return str.__str__(name)


def checked_value(value: Any, place: str, depth: int = 0) -> Value:
    """Return a copy made of Python's own types."""
    if type(value) in _PLAIN:
        return value  # type: ignore[no-any-return]
    if depth == DEEPEST:
        raise ValueError(f"{place} is nested more than {DEEPEST} deep")
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return [checked_value(item, place, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {
            checked_name(name, place): checked_value(item, place, depth + 1)
            for name, item in value.items()
        }
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, Real) and not isinstance(value, np.timedelta64):  # which has a unit
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, np.datetime64):
        moment = (value if value.dtype == "M8[D]" else value.astype("M8[us]")).item()
        if not isinstance(moment, int):  # as years past 9999 come
            return moment  # type: ignore[no-any-return]
    if text_input.is_missing(value):
        return None
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    raise TypeError(
        f"{place} must be a str, int, float, bool, date, datetime, list or dict,"
        f" not {type(value).__name__}"
    )


def key_of(value: Value) -> Key:
    """Return what a value is sorted and compared by. 1, 1.0 and True have equal keys.

    A date stands for its first moment, and a time without a zone for UTC.
    """
    if isinstance(value, str):
        return STRING, value
    if isinstance(value, int | float):
        return (NUMBER, value) if value == value else (NAN,)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        since = moment.replace(tzinfo=None) - datetime.min
        return TIME, since - (moment.utcoffset() or timedelta())
    return (OTHER,)


# In JSON every object is a tag, so that no dict of a user's can be taken for a date.


def to_items(values: Sequence[Any]) -> bytes:
    """Encode each of some values that ``tagged`` returned, or that hold no dict or date."""
    parted: list[Any] = [{}] * (2 * len(values) - 1)  # no tag is empty, and no string has a newline
    parted[::2] = values
    data = _encode(parted)[1:-1].encode("utf-8", "surrogatepass")
    return data.replace(b"\n{}\n", BETWEEN_ITEMS).replace(b"\n", b",")


def from_json(data: bytes) -> Any:
    return _decode(str(data, "utf-8", "surrogatepass"))[0]


def tagged(value: Value) -> Any:
    if isinstance(value, int) and not -_TOO_LARGE < value < _TOO_LARGE:
        raise ValueError("too many digits")
    if isinstance(value, list):
        return list(map(tagged, value))
    if isinstance(value, dict):
        return {"dict": [[name, tagged(item)] for name, item in value.items()]}
    if isinstance(value, datetime):
        zone = getattr(value.tzinfo, "key", None)  # a ZoneInfo's name
        return {"datetime": [value.isoformat(), zone, value.fold]}
    return {"date": value.isoformat()} if isinstance(value, date) else value


def _untagged(tag: dict[str, Any]) -> Value:
    if "dict" in tag:
        return dict(tag["dict"])
    if "date" in tag:
        return date.fromisoformat(tag["date"])
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    written, zone, fold = tag["datetime"]
    moment = datetime.fromisoformat(written).replace(fold=fold)
    try:
        return moment if zone is None else moment.replace(tzinfo=ZoneInfo(zone))
    except (ZoneInfoNotFoundError, OSError):  # this machine lacks the zone: the offset stays
        return moment


# Not escaped to ASCII: JSON would join two lone surrogates into one character.
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=("\n", ":")).encode
_decode = json.JSONDecoder(object_hook=_untagged).raw_decode
