"""A stored value for each document of a batch. Those from a file are decoded as they are needed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.strings import PADDING, Strings

Mask = NDArray[np.bool_] | None  # None: every row


class Codec(NamedTuple):
    """How a column's values become strings, and back."""

    encode: Callable[[Any], str]
    decode: Callable[[str], Any]


TEXT = Codec(str, str)


class _Decoded(dict[int, Any]):
    def __init__(self, strings: Strings, codec: Codec) -> None:
        self._strings = strings
        self._decode = codec.decode

    def __missing__(self, row: int) -> Any:
        value = self[row] = self._decode(self._strings[row])
        return value


class Column:
    """Immutable. ``by_row[row]`` is a value."""

    def __init__(self, values: list[Any] | Strings, codec: Codec = TEXT) -> None:
        self._values = values
        self._codec = codec
        self.by_row = values if isinstance(values, list) else _Decoded(values, codec)

    @classmethod
    def joined(cls, parts: Sequence[tuple[Column, Mask]], codec: Codec = TEXT) -> Column:
        """Join the chosen rows of each column. What is still encoded stays so."""
        if all(isinstance(column._values, list) for column, _ in parts):
            chosen = (column.tolist(mask) for column, mask in parts)
            return cls(list(chain.from_iterable(chosen)), codec)
        pieces = [
            column.encoded() if mask is None else column.encoded().take(np.flatnonzero(mask))
            for column, mask in parts
        ]
        padded = np.concatenate([*(each.data for each in pieces), np.frombuffer(PADDING, np.uint8)])
        lengths = [np.zeros(1, np.uint64), *(np.diff(each.offsets) for each in pieces)]
        return cls(Strings(padded, np.concatenate(lengths).cumsum()), codec)

    def __len__(self) -> int:
        return len(self._values)

    def tolist(self, mask: Mask = None) -> list[Any]:
        values = self._values
        if not isinstance(values, list):
            values = list(map(self._codec.decode, values.tolist()))
        return list(values if mask is None else compress(values, mask.tolist()))

    def encoded(self) -> Strings:
        if isinstance(self._values, list):
            return Strings.of(list(map(self._codec.encode, self._values)))
        return self._values
