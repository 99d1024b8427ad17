"""Documents' ids: checking them, and finding their rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._base.lazy import cached_property
from tfidf_c._native.strings import Strings
from tfidf_c._search.columns import Column, Mask
from tfidf_c._search.results import Id

NUMBERS = range(-(2**63), 2**63)


class NumberIds:
    kind = int

    def __init__(self, numbers: NDArray[np.int64]) -> None:
        self.numbers = numbers
        self.by_row = numbers.data

    def __len__(self) -> int:
        return len(self.numbers)

    def tolist(self, mask: Mask = None) -> list[Any]:
        return list((self.numbers if mask is None else self.numbers[mask]).tolist())

    def are_distinct(self) -> bool:
        rising = self._sorted[0]
        return bool((rising[1:] != rising[:-1]).all())

    def rows_of(self, wanted: Any) -> NDArray[Any]:
        """Return the rows of those of some ids, of the same kind, that are here."""
        rising, rows = self._sorted
        places = rising.searchsorted(wanted.numbers)
        places = places[rising.take(places, mode="clip") == wanted.numbers]
        return places if rows is None else rows[places]  # type: ignore[no-any-return]

    @cached_property
    def numbering(self) -> tuple[NDArray[np.int64] | None, int]:
        """The numbers by row, or None and the first if they just count up, which is quicker."""
        first, last = int(self.numbers[0]), int(self.numbers[-1])
        counting = self._sorted[1] is None and last - first == len(self) - 1
        return (None, first) if counting else (self.numbers, 0)

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.int64], NDArray[np.intp] | None]:
        if (self.numbers[1:] > self.numbers[:-1]).all():
            return self.numbers, None
        rows = self.numbers.argsort()
        return self.numbers[rows], rows


class TextIds:
    kind = str
    numbers = None
    numbering = None, 0

    def __init__(self, column: Column) -> None:
        self.column = column
        self.by_row = column.by_row
        self.tolist = column.tolist

    def __len__(self) -> int:
        return len(self.column)

    def are_distinct(self) -> bool:
        return len(self.strings.table) == len(self)

    def rows_of(self, wanted: Any) -> NDArray[Any]:
        """Return the rows of those of some ids, of the same kind, that are here."""
        rows = self.strings.table.find(wanted.strings)
        return rows[rows >= 0]

    @cached_property
    def strings(self) -> Strings:
        return self.column.encoded()


Ids = NumberIds | TextIds


def joined(parts: Sequence[tuple[Any, Mask]]) -> Ids:
    """Join the chosen rows of some ids of one kind."""
    if parts and isinstance(parts[0][0], TextIds):
        return TextIds(Column.joined([(ids.column, mask) for ids, mask in parts]))
    chosen = [ids.numbers if mask is None else ids.numbers[mask] for ids, mask in parts]
    return NumberIds(np.concatenate([np.empty(0, np.int64), *chosen]))


def new_ids(given: Any) -> Ids:
    """Check the ids of documents to be added."""
    if isinstance(given, Set | Mapping) and not isinstance(given, type({}.keys())):
        raise TypeError(f"ids must be in the order of the texts, not a {type(given).__name__}")
    values, kinds = _plain(given)
    if len(kinds) > 1:
        raise TypeError("ids must be all str or all int, not some of each")
    if kinds == {int} and not (min(values) in NUMBERS and max(values) in NUMBERS):
        raise ValueError("int ids must fit 64 bits with a sign; pass larger ones as str")
    ids = _of_kind(values, str if str in kinds else int)
    if not ids.are_distinct():
        raise ValueError(f"the id {Counter(values).most_common(1)[0][0]!r} is given twice")
    return ids


def numbered_ids(first: int, count: int) -> Ids:
    if first + count - 1 not in NUMBERS:
        raise ValueError("the ids have reached the largest that 64 bits hold, so pass ids")
    return NumberIds(np.arange(count, dtype=np.int64) + first)


class WantedIds:
    """Checked ids to be looked up. Those that an index cannot hold are simply not found."""

    def __init__(self, given: Any) -> None:
        self._values, self._kinds = _plain(given)
        self._by_kind: dict[type, Ids] = {}

    def of_kind(self, kind: type) -> Ids:
        if kind not in self._by_kind:
            values = self._values
            if self._kinds != {kind}:
                values = [value for value in values if type(value) is kind]
            try:
                self._by_kind[kind] = _of_kind(values, kind)
            except OverflowError:
                self._by_kind[kind] = _of_kind([each for each in values if each in NUMBERS], kind)
        return self._by_kind[kind]


def is_id(value: object) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool | np.timedelta64)


def _of_kind(values: list[Any], kind: type) -> Ids:
    return TextIds(Column(values)) if kind is str else NumberIds(np.array(values, np.int64))


def _plain(given: Any) -> tuple[list[Any], set[type]]:
    """Return a new list of plain ints and strs, and which of the two it holds."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise TypeError(f"ids must be a list of ids; for just this one, pass [{given!r}]")
    if hasattr(given, "columns"):
        raise TypeError("ids must be one column, not a table")
    if isinstance(given, np.ndarray) and given.dtype.kind in "mM":  # tolist() may give ints
        raise TypeError(f"an id must be a str or an int, not {given.dtype}; use astype(str)")
    to_list = getattr(given, "to_pylist", None) or getattr(given, "tolist", None)
    values = list(to_list() if to_list else given)
    if not (kinds := set(map(type, values))) <= {int, str}:
        values = [_plain_id(value, position) for position, value in enumerate(values)]
        kinds = set(map(type, values))
    return values, kinds


def _plain_id(value: Any, position: int) -> Id:
    if not is_id(value):
        raise TypeError(f"an id must be a str or an int, but ids[{position}] is {value!r}")
    return str.__str__(value) if isinstance(value, str) else int(value)
