"""Whose a segment's bytes are, by a sample, so that deleting a large document frees its room.

Postings follow the rows' lengths. Texts, ids, metadata and the terms' spellings need not.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.segment import IDS, TERMS, WORDS, Views
from tfidf_c._search.store.frames import sampled

if TYPE_CHECKING:
    from tfidf_c._search.segments.segment import Segment

_LEAST_BYTES = 2**13  # a smaller part is not worth a sample
_LEAST_SHARE = 0.1  # and nor is one that is less of its segment
_MOST_BLOCKS = 2**13  # of terms: with more, each block's first stands for the rest


def sample_of(segment: Segment) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return some rows, and the share of the segment's bytes that each stands for."""
    spellings = _dictionary_size(segment, TERMS, data=False) + _dictionary_size(segment, WORDS)
    samplers: list[tuple[int, Callable[[], list[int]]]] = [
        (spellings, lambda: _rows_by_terms(segment)),
        (segment.metadata.frames.size, segment.metadata.sample),
    ]
    for strings, keys in ((segment.texts, 0), (segment.names, _dictionary_size(segment, IDS))):
        if strings:
            samplers.append((strings.frames.size + keys, strings.frames.sample))
    rows: list[int] = []
    shares: list[float] = []
    for size, sample in samplers:
        share = min(size / segment.blob.size, 1)
        if size >= _LEAST_BYTES and share >= _LEAST_SHARE and (found := sample()):
            rows += found
            shares += [share / len(found)] * len(found)
    return np.array(rows, np.intp), np.array(shares)


def _dictionary_size(segment: Segment, kind: int, data: bool = True) -> int:
    blocks = segment.view.blocks(kind)
    keys, entries, their_data = (blocks[-1] - blocks[0]).tolist()
    return int(keys + entries + their_data * data)


def _rows_by_terms(segment: Segment) -> list[int]:
    terms, edges = segment.view.first_keys(TERMS), segment.view.blocks(TERMS)[:, 1]
    if len(terms) <= _MOST_BLOCKS:
        terms = segment.terms()
        edges = terms.offsets
    if not len(terms):
        return []
    chosen, repeats = np.unique(sampled(edges)[0], return_inverse=True)
    rows = np.zeros(len(chosen), np.uint32)
    Views([(segment.view, None)]).find(TERMS, terms.take(chosen), rows)
    return rows[repeats].tolist()  # type: ignore[no-any-return]
