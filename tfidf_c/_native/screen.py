"""Sketches of texts, which show the rows that can have no partner. See ``csrc/join/screen.h``."""

from __future__ import annotations

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.base import SEED, CData, check, empty, ffi, lib, owned, pointer
from tfidf_c._native.counter import Counter
from tfidf_c._native.sources import Utf8
from tfidf_c._native.text import SEPARATOR, Rules

PARTS: int = lib.TFIDF_SCREEN_PARTS
SLOTS: int = lib.TFIDF_SCREEN_SLOTS
HASH_MASK = 2**32 - 1
MOST_TESTS = 8000  # for a posting, before its rows are linked untested
_MOST_IN_PART = 500_000_000  # tests, before Ctrl-C is noticed


class Screen:
    """Each row's size, length in bytes, signature and label."""

    def __init__(
        self, rows: int, threshold: float, words: int, tallies: NDArray[np.uint32]
    ) -> None:
        self.sizes, self.lengths = empty(rows, np.uint32), empty(rows, np.uint32)
        self.labels = np.arange(rows, dtype=np.uint32)
        self._signatures = empty(rows * words, np.uint64).reshape(rows, words)
        self.folded = self._signatures[:, 0]
        scale = 126 / np.log(tallies.max() + 2.0)
        frequencies = (np.log1p(tallies, dtype=np.float32) * scale).astype(np.uint8)
        arrays = frequencies, self.sizes, self.lengths, self._signatures, self.labels
        self._borrowed = list(map(pointer, arrays))
        fields = [threshold, SEED, HASH_MASK, words, *self._borrowed]
        self.c: CData = ffi.new("tfidf_screen *", fields)

    def sift(self, sketchers: list[Sketcher], part: int) -> None:
        """Link the rows of one part."""
        counts = [lib.tfidf_sketcher_postings(each.c, part, ffi.NULL) for each in sketchers]
        postings = np.empty(sum(counts), np.uint64)
        for each, at in zip(sketchers, accumulate(counts, initial=0), strict=False):
            lib.tfidf_sketcher_postings(each.c, part, pointer(postings[at:]))
        postings.sort()
        most = min(MOST_TESTS, _MOST_IN_PART // (len(postings) + 1))
        check(lib.tfidf_screen_sift(self.c, pointer(postings), len(postings), most))


class Sketcher:
    """One thread's share of a screen. If ``tallying``, it counts terms by slot and posts none."""

    def __init__(self, screen: Screen, rules: Rules, tallying: bool) -> None:
        self._screen, self.counter = screen, Counter(rules).start(0)
        self.tallies = np.zeros(SLOTS * tallying, np.uint32)
        made = lib.tfidf_sketcher_new(screen.c, pointer(self.tallies if tallying else None))
        self.c: CData = owned(made, lib.tfidf_sketcher_free)

    def add(self, first: int, texts: Utf8, count: int) -> None:
        if first + count > len(self._screen.sizes):
            raise RuntimeError("the list of texts grew while it was being read")
        asked = first, ffi.from_buffer(texts), len(texts), SEPARATOR[0], count
        while status := lib.tfidf_sketcher_add(self.c, self.counter.c, *asked):
            self.counter.answer(status)
