"""Whose a segment's bytes are, by a sample, so that deleting a large document frees its room.

Postings follow the rows' lengths. Texts, ids, metadata and the terms' spellings need not.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.segment import TERMS, Views
from tfidf_c._search.store.frames import sampled

if TYPE_CHECKING:
    from tfidf_c._search.segments.segment import Segment

_LEAST_BYTES = 2**13  # a smaller part is not worth a sample
_LEAST_SHARE = 0.1  # and nor is one that is less of its segment
_MOST_BLOCKS = 2**13  # of terms: with more, each block's first stands for the rest


def sample_of(segment: Segment, sections: Any) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return some rows, and the share of the segment's bytes that each stands for."""
    sizes, start = dict.fromkeys(["terms", "words", "names", "ids", "texts", "metadata"], 0), 0
    for name, (offset, size) in sorted(sections.items(), key=lambda pair: pair[1]):
        sizes[name], start = offset + size - start, offset + size  # a table follows its data
    entries = segment.view.dictionaries[TERMS].blocks[:, 1]
    samplers: list[tuple[int, Callable[[], list[int]]]] = [
        (int(entries[-1]) - int(entries[0]) + sizes["words"], lambda: _rows_by_terms(segment)),
        (sizes["metadata"], segment.metadata.sample),
    ]
    for strings, size in (
        (segment.texts, sizes["texts"]),
        (segment.names, sizes["names"] + sizes["ids"]),
    ):
        if strings:
            samplers.append((size, strings.frames.sample))
    rows: list[int] = []
    shares: list[float] = []
    for size, sample in samplers:
        share = min(size / segment.blob.size, 1)
        if size >= _LEAST_BYTES and share >= _LEAST_SHARE and (found := sample()):
            rows += found
            shares += [share / len(found)] * len(found)
    return np.array(rows, np.intp), np.array(shares)


def _rows_by_terms(segment: Segment) -> list[int]:
    dictionary = segment.view.dictionaries[TERMS]
    terms, edges = dictionary.first_keys, dictionary.blocks[:, 1]
    if len(terms) <= _MOST_BLOCKS:
        terms = segment.terms()
        edges = terms.offsets
    if not len(terms):
        return []
    chosen, repeats = np.unique(sampled(edges)[0], return_inverse=True)
    rows = np.zeros(len(chosen), np.uint32)
    Views([(segment.view, None)]).find(TERMS, terms.take(chosen), rows)
    return rows[repeats].tolist()  # type: ignore[no-any-return]
