"""Documents' ids: checking them, and spelling them as keys."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.strings import PADDING, Strings
from tfidf_c._search.results import Id

NUMBERS = range(-(2**63), 2**63)

Ids = NDArray[np.int64] | Strings

_SHIFTS = np.arange(63, -1, -7, dtype=np.uint64)


def kind_of(ids: Ids) -> type:
    return str if isinstance(ids, Strings) else int


def as_keys(ids: Ids) -> Strings:
    """Spell ids as a dictionary has them."""
    if isinstance(ids, Strings):
        return ids
    padded = np.zeros(len(ids) * len(_SHIFTS) + len(PADDING), np.uint8)
    digits = padded[: -len(PADDING)].reshape(-1, len(_SHIFTS))
    for place, shift in enumerate(_SHIFTS):
        digits[:, place] = ids.view(np.uint64) >> shift & np.uint64(127)
    return Strings(padded, np.arange(0, digits.size + 1, len(_SHIFTS), dtype=np.uint64))


def are_rising(numbers: NDArray[Any]) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all())


def ordered_ids(given: Any) -> Iterable[Any]:
    """Check the collection of the ids of documents to be added, but not the ids."""
    if isinstance(given, Set | Mapping) and not isinstance(given, type({}.keys())):
        raise TypeError(f"ids must be in the order of the texts, not a {type(given).__name__}")
    return _values(given)


def new_ids(given: Any, first: int = 0) -> Ids:
    """Check the ids of documents to be added. ``first`` came before them in the call."""
    values, kinds = _plain(ordered_ids(given), first)
    if len(kinds) > 1:
        raise TypeError("ids must be all str or all int, not some of each")
    try:
        ids = Strings.of(values) if str in kinds else np.array(values, np.int64)
    except OverflowError:
        raise ValueError("int ids must fit 64 bits with a sign; pass larger ones as str") from None
    if (isinstance(ids, Strings) or not are_rising(ids)) and len(set(values)) < len(values):
        raise given_twice(Counter(values).most_common(1)[0][0])
    return ids


def given_twice(id: Id) -> ValueError:
    return ValueError(f"the id {id!r} is given twice")


def numbered_ids(first: int, count: int) -> Ids:
    if first + count - 1 not in NUMBERS:
        raise ValueError("the ids have reached the largest that 64 bits hold, so pass ids")
    return np.arange(count, dtype=np.int64) + first


def wanted_ids(given: Any, kind: type) -> Ids:
    """Check ids that are to be looked up, less those that an index of that kind cannot hold."""
    values, kinds = _plain(_values(given))
    if kinds != {kind}:
        values = [value for value in values if type(value) is kind]
    try:
        return Strings.of(values) if kind is str else np.array(values, np.int64)
    except OverflowError:
        return np.array([value for value in values if value in NUMBERS], np.int64)


def is_id(value: object) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool | np.timedelta64)


def _values(given: Any) -> Iterable[Any]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise TypeError(f"ids must be a list of ids; for just this one, pass [{given!r}]")
    if hasattr(given, "columns"):
        raise TypeError("ids must be one column, not a table")
    if isinstance(given, np.ndarray) and given.dtype.kind in "mM":  # tolist() may give ints
        raise TypeError(f"an id must be a str or an int, not {given.dtype}; use astype(str)")
    to_list = getattr(given, "to_pylist", None) or getattr(given, "tolist", None)
    return to_list() if to_list else given


def _plain(given: Iterable[Any], first: int = 0) -> tuple[list[Any], set[type]]:
    """Return a new list of plain ints and strs, and which of the two it holds."""
    values = list(given)
    if not (kinds := set(map(type, values))) <= {int, str}:
        values = [_plain_id(value, position) for position, value in enumerate(values, first)]
        kinds = set(map(type, values))
    return values, kinds


def _plain_id(value: Any, position: int) -> Id:
    if not is_id(value):
        raise TypeError(f"an id must be a str or an int, but ids[{position}] is {value!r}")
    return str.__str__(value) if isinstance(value, str) else int(value)
