"""Strings in the form that C takes, and the hash table over them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tfidf_c._base.errors import FormatError
from tfidf_c._base.lazy import cached_property
from tfidf_c._native.base import SEED, CData, check, copied, ffi, lib, owned, pointer

PADDING = bytes(lib.TFIDF_PADDING)


def encode(text: str) -> bytes:
    """UTF-8 that also carries lone surrogates, which keeps every str in code-point order."""
    return text.encode("utf-8", "surrogatepass")


def decode(data: Any) -> str:
    return str(data, "utf-8", "surrogatepass")


class Strings:
    """An immutable list of strings, as UTF-8 end to end with offsets."""

    def __init__(self, padded: NDArray[np.uint8], offsets: NDArray[np.uint64]) -> None:
        """Take over the arrays. ``padded`` has ``PADDING`` spare bytes after the last string."""
        self.padded = padded
        self.offsets = offsets
        self._pointers = pointer(padded), pointer(offsets)
        self.c: CData = ffi.new("tfidf_strings *", [*self._pointers, len(offsets) - 1])

    @classmethod
    def of(cls, strings: Sequence[str]) -> Strings:
        joined = "".join(strings)
        data = encode(joined)
        pieces = strings if len(data) == len(joined) else map(encode, strings)
        offsets = np.zeros(len(strings) + 1, np.uint64)
        np.cumsum(np.fromiter(map(len, pieces), np.uint64, len(strings)), out=offsets[1:])
        return cls(np.frombuffer(data + PADDING, np.uint8), offsets)

    @classmethod
    def joined(cls, lists: Sequence[Strings]) -> Strings:
        """Return the strings of several lists, in turn."""
        lengths = [np.zeros(1, np.uint64), *(np.diff(strings.offsets) for strings in lists)]
        data = [*(strings.data for strings in lists), np.frombuffer(PADDING, np.uint8)]
        return cls(np.concatenate(data), np.concatenate(lengths).cumsum())

    @classmethod
    def copy_of(cls, strings: CData) -> Strings:
        """Copy a ``tfidf_strings`` out of C."""
        count = strings.count
        offsets = copied(strings.offsets, count + 1, np.uint64)
        data = ffi.buffer(strings.bytes, strings.offsets[count])[:]
        return cls(np.frombuffer(data + PADDING, np.uint8), offsets)

    @classmethod
    def chosen(cls, strings: CData, positions: NDArray[np.uint32]) -> Strings:
        """Copy some strings, which are there, out of a ``tfidf_strings *``."""
        offsets = np.empty(len(positions) + 1, np.uint64)
        lib.tfidf_strings_take_offsets(
            strings, pointer(positions), len(positions), pointer(offsets)
        )
        padded = np.empty(int(offsets[-1]) + len(PADDING), np.uint8)
        lib.tfidf_strings_take_bytes(strings, pointer(positions), len(positions), pointer(padded))
        return cls(padded, offsets)

    @classmethod
    def checked(cls, data: NDArray[np.uint8], offsets: NDArray[np.uint64]) -> Strings:
        """Rebuild from the ``data`` and ``offsets`` in a file, which may hold anything."""
        ends_fit = len(offsets) and offsets[0] == 0 and offsets[-1] == len(data)
        if not ends_fit or (offsets[1:] < offsets[:-1]).any():
            check(lib.TFIDF_DAMAGED)
        padded = np.frombuffer(data.tobytes() + PADDING, np.uint8)
        try:
            decode(data)
        except UnicodeDecodeError:
            raise FormatError("the file is damaged: a string is not UTF-8") from None
        if (padded[offsets.view(np.int64)] & 0xC0 == 0x80).any():  # starts inside a character
            check(lib.TFIDF_DAMAGED)
        return cls(padded, offsets)

    @property
    def data(self) -> NDArray[np.uint8]:
        return self.padded[: int(self.offsets[-1])]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, position: int) -> str:
        return decode(self.padded[self.offsets[position] : self.offsets[position + 1]])

    def __reduce__(self) -> tuple[Any, ...]:
        return Strings, (self.padded, self.offsets)

    def take(self, positions: ArrayLike) -> Strings:
        """Return the strings at these positions."""
        chosen = np.ascontiguousarray(positions, np.uint32)
        if len(chosen) and chosen.max() >= len(self):
            raise IndexError("no such string")
        return Strings.chosen(self.c, chosen)

    def tolist(self) -> list[str]:
        ended = np.empty(len(self.padded) + len(self), np.uint8)
        size = lib.tfidf_strings_end_with_nul(self.c, pointer(ended))
        strings = decode(ended[:size]).split("\0")[:-1]
        if len(strings) == len(self):
            return strings
        data = self.data.tobytes()  # some hold NUL themselves
        return [decode(data[start:end]) for start, end in pairwise(self.offsets.tolist())]

    def positions(self) -> dict[str, int]:
        return dict(zip(self.tolist(), range(len(self)), strict=True))

    def order(self) -> NDArray[np.uint32]:
        """Return the positions in code-point order. Equal strings keep theirs."""
        order = np.empty(len(self), np.uint32)
        check(lib.tfidf_strings_sort(self.c, pointer(order)))
        return order

    def are_ascending(self) -> bool:
        """Whether the strings are distinct and in code-point order."""
        return bool(lib.tfidf_strings_ascend(self.c))

    @cached_property
    def table(self) -> Table:
        """A hash table from each string to its position. The strings must be distinct."""
        table = Table()
        table.add(self)
        return table


class Table:
    """Numbers distinct strings from 0. Threads may ``find`` together while none adds."""

    def __init__(self) -> None:
        self.c: CData = owned(lib.tfidf_table_new(SEED), lib.tfidf_table_free)

    def __len__(self) -> int:
        return int(lib.tfidf_table_strings(self.c).count)

    def add(self, strings: Strings) -> NDArray[np.int32]:
        """Add the strings that are new, and return the number of each."""
        ids = np.empty(len(strings), np.uint32)
        check(lib.tfidf_table_add(self.c, strings.c, pointer(ids)))
        return ids.view(np.int32)

    def find(self, strings: Strings) -> NDArray[np.int32]:
        """Return the number of each string, or -1."""
        ids = np.empty(len(strings), np.uint32)
        lib.tfidf_table_find(self.c, strings.c, pointer(ids))
        return ids.view(np.int32)

    def strings(self) -> Strings:
        return Strings.copy_of(lib.tfidf_table_strings(self.c))
