"""Counting rows by their codes for a field, as csrc/query/count.c does."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from tfidf_c._native.base import CData, check, ffi, lib, pointer
from tfidf_c._native.segment import numbers_in_c

_COUNTS = ffi.typeof("int64_t[]")


class Facet:
    """A field's values that can be compared, in order, and which of them each row has.

    Args:
        codes: by row, where ``len(values)`` stands for none.
        starts: if a row may have several, where its codes start.
    """

    def __init__(self, values: list[Any], codes: NDArray[Any], starts: NDArray[Any] | None) -> None:
        self.values, self._borrowed = values, (numbers_in_c(codes), pointer(starts))
        self.c: CData = ffi.new("tfidf_facet *", [*self._borrowed, len(values)])

    def new_counts(self) -> CData:
        return ffi.new(_COUNTS, len(self.values) + 1)

    def commonest(self, counts: CData, k: int | None) -> list[int]:
        """Return the ``k`` codes with the highest counts above 0, each followed by its count."""
        size = len(self.values)
        k = size if k is None else min(k, size)
        pairs = ffi.new(_COUNTS, 2 * k)
        if (found := k and lib.tfidf_commonest(counts, size, k, pairs)) < 0:
            check(-found)
        return ffi.unpack(pairs, 2 * found)  # type: ignore[no-any-return]
