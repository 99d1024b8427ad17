"""Texts as sets, for a high Jaccard threshold. Only those that may have a partner get their terms.

Hashes screen the texts, as ``csrc/join/screen.h`` explains. Those that pass are read again, so what
is scored is exact.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Pipeline
from tfidf_c._base import threads
from tfidf_c._base.text_input import Chunk
from tfidf_c._join.sets import term_sets
from tfidf_c._native.join import Vectors
from tfidf_c._native.screen import PARTS, SLOTS, Screen, Sketcher

# Below either, the screen costs more than it saves.
LEAST_THRESHOLD, LEAST_CHARACTERS = 0.6, 1_000_000
_ONE_IN = 16  # rows show how common the terms are
_BITS_PER_DIFFERENCE = 18  # in a signature, for each term in which usual partners may differ
MOST_TESTS, _MOST_IN_PART = 8000, 500_000_000  # for a posting; and before Ctrl-C is noticed


def screened_sets(pipeline: Pipeline, chunks: list[Chunk], threshold: float) -> Vectors:
    """Return rows with a 1 for each term. One that can have no partner has only its size."""
    if sum(chunk.size for chunk in chunks) < LEAST_CHARACTERS:
        return term_sets(pipeline, chunks)
    sizes, passed = _screen(pipeline, chunks, threshold)
    kept = term_sets(pipeline, _passing(chunks, passed))
    starts = np.append(0, np.where(passed, sizes, 0).cumsum(dtype=np.int64))
    return Vectors(starts, kept.columns, kept.values, kept.width, sizes.astype(np.float64))


def _screen(pipeline: Pipeline, chunks: list[Chunk], threshold: float) -> tuple[NDArray[Any], ...]:
    def sketch(screen: Screen, chunks: Iterable[Chunk], tallying: bool) -> list[Sketcher]:
        sketchers = threads.PerThread(lambda: Sketcher(screen, pipeline.rules, tallying))

        def add(chunk: Chunk) -> None:
            own = sketchers.get()
            own.add(chunk.first_row, pipeline.utf8(chunk, own.counter.scratch), len(chunk.rows))

        threads.run(add, chunks)
        return sketchers.all()

    tallies = np.zeros(SLOTS, np.uint32)
    some = [chunk.rows[::_ONE_IN] for chunk in chunks]
    *firsts, sampled = accumulate(map(len, some), initial=0)
    with suppress(TypeError, ValueError):  # the next reading names the right row
        sample = map(Chunk, firsts, some, [0] * len(some))
        for sketcher in sketch(Screen(sampled, threshold, 2, tallies), sample, tallying=True):
            tallies += sketcher.tallies
    differences = 2 * tallies.sum() / sampled * (1 - threshold) / (1 + threshold)
    words = 2 << int(_BITS_PER_DIFFERENCE * differences / 128).bit_length()
    screen = Screen(sum(len(chunk.rows) for chunk in chunks), threshold, words, tallies)
    sketchers = sketch(screen, chunks, tallying=False)

    def sift(part: int) -> None:
        postings = np.concatenate([sketcher.postings(part) for sketcher in sketchers])
        screen.sift(postings, min(MOST_TESTS, _MOST_IN_PART // (len(postings) + 1)))

    threads.run(sift, range(PARTS))
    return screen.sizes, screen.passed.view(bool)


def _passing(chunks: list[Chunk], passed: NDArray[np.bool_]) -> Iterator[Chunk]:
    for first, rows, size in chunks:
        chosen = np.flatnonzero(passed[first : first + len(rows)])
        if len(chosen):
            is_list = isinstance(rows, list)
            yield Chunk(
                first, [rows[i] for i in chosen.tolist()] if is_list else rows[chosen], size
            )
