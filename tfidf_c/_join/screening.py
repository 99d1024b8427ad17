"""Sets aside the texts that cannot reach a high Jaccard threshold with any other.

Hashes link the rows that may be partners into components, as ``csrc/join/screen.h`` explains. Only
the linked rows are read again, for their exact terms. A small component is then joined within
itself, and needs neither a shared vocabulary nor an index.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Pipeline
from tfidf_c._base import text_input, threads
from tfidf_c._base.text_input import Chunk
from tfidf_c._join.sets import term_sets
from tfidf_c._native.arrow import source_chunks
from tfidf_c._native.join import Components, RowNumbers, Vectors, flatten_components
from tfidf_c._native.screen import PARTS, SLOTS, Screen, Sketcher
from tfidf_c._native.sources import Sources, rows_at

Held = list[Any] | Sources
Numbers = NDArray[np.int64]

# Below either, the screen costs more than it saves.
LEAST_THRESHOLD, LEAST_CHARACTERS = 0.6, 1_000_000
LARGEST_COMPONENT = 2_000_000  # bytes of text: in a larger one, an index beats trying every pair
_LEAST_LENGTH = 256  # that a row counts for
_ONE_IN = 32  # rows show how common the terms are
_BITS_PER_DIFFERENCE = 18  # in a signature, for each term in which usual partners may differ
_MOST_WORDS = 512  # in a signature: each posting of two like rows compares them all
CHUNK = 300_000  # bytes: the terms of so much text stay in cache


def chunks_of(rows: Held) -> Iterator[Chunk]:
    if isinstance(rows, Sources):
        return source_chunks([rows], len(rows))
    return text_input.chunks(rows)


def screen_of(pipeline: Pipeline, rows: Held, threshold: float) -> Screen | None:
    """Return the rows' components, unless the rows are too few to be worth it."""
    sample, tallies = rows[::_ONE_IN], np.zeros(SLOTS, np.uint32)
    if _ONE_IN * sum(chunk.size for chunk in chunks_of(sample)) < LEAST_CHARACTERS:
        return None

    def sketch(screen: Screen, rows: Held, tallying: bool) -> list[Sketcher]:
        sketchers = threads.PerThread(lambda: Sketcher(screen, pipeline.rules, tallying))

        def add(chunk: Chunk) -> None:
            own = sketchers.get()
            own.add(chunk.first_row, pipeline.utf8(chunk, own.counter.scratch), len(chunk.rows))

        threads.run(add, chunks_of(rows))
        return sketchers.all()

    with suppress(TypeError, ValueError):  # the next reading names the right row
        for sketcher in sketch(Screen(len(sample), threshold, 2, tallies), sample, tallying=True):
            tallies += sketcher.tallies
    differences = 2 * tallies.sum() / len(sample) * (1 - threshold) / (1 + threshold)
    words = min(2 << int(_BITS_PER_DIFFERENCE * differences / 128).bit_length(), _MOST_WORDS)
    screen = Screen(len(rows), threshold, words, tallies)
    sketchers = sketch(screen, rows, tallying=False)
    threads.run(lambda part: screen.sift(sketchers, part), range(PARTS))
    flatten_components(screen.labels)
    return screen


def linked_sets(
    pipeline: Pipeline, rows: Held, screen: Screen
) -> tuple[Numbers, Vectors, Components]:
    """Return the linked rows, a component at a time and the large ones first, and their sets."""
    numbers, sizes = _by_component(screen.labels)
    lengths = screen.lengths[numbers].astype(np.int64).clip(_LEAST_LENGTH)
    is_large = np.add.reduceat(lengths, sizes.cumsum() - sizes) > LARGEST_COMPONENT
    order = np.argsort(~is_large.repeat(sizes), kind="stable")
    numbers, lengths, large = numbers[order], lengths[order], int(sizes[is_large].sum())
    sizes = np.append(large, sizes[~is_large])  # the large ones are searched as one
    ends = sizes.cumsum()

    cuts = np.append(np.arange(large), ends)  # where a chunk may end
    cuts = cuts[np.diff(np.append(0, lengths.cumsum())[cuts] // CHUNK, prepend=-1) > 0]
    spans = pairwise(sorted({*cuts.tolist(), large, len(numbers)}))
    chunks = (Chunk(begin, rows_at(rows, numbers[begin:end]), 0) for begin, end in spans)
    firsts, ends = (each.astype(np.uint32).repeat(sizes) for each in (ends - sizes, ends))
    components = Components(firsts, ends, screen.folded[numbers], large)
    return numbers, term_sets(pipeline, chunks, apart_from=large), components


def _by_component(labels: RowNumbers) -> tuple[Numbers, Numbers]:
    """Return the rows that share their label, sorted by it, and how many have each."""
    is_linked = labels != np.arange(len(labels), dtype=np.uint32)
    is_linked[labels[is_linked]] = True
    linked = np.flatnonzero(is_linked)
    keys = np.sort(labels[linked].astype(np.int64) << 32 | linked)
    numbers = keys & 2**32 - 1
    return numbers, np.diff(np.flatnonzero(numbers == keys >> 32), append=len(keys))
