"""Every word of some texts, with its place."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.pipeline import Pipeline
from tfidf_c._base import threads
from tfidf_c._extract.scripts import HAN
from tfidf_c._native.extract import PlacedTokens

PIECE = 200_000  # characters of a huge text: a small fraction of a second, in any script
_PIECE_ENDS = re.compile(r"\W\s|[。，]"), re.compile(rf"[\s{HAN}]")  # the first is the better


def listed(pipeline: Pipeline, texts: Sequence[str]) -> PlacedTokens:
    found = pipeline.listing(texts, places=True)
    return PlacedTokens(found.terms.tolist(), found.ids, found.places, found.starts)


def of_function(analyzer: Analyzer, texts: Sequence[str]) -> PlacedTokens:
    """Only ``spans`` finds a function's tokens in the text. Those not there cannot be shown."""
    rows = [[span for span in analyzer.spans(text) if span[1] < span[2]] for text in texts]
    numbers: dict[str, int] = {}
    ids = numbered((span[0] for span in chain(*rows)), numbers)
    places = np.array([span[1:] for span in chain(*rows)], np.uint32).reshape(-1, 2)
    return PlacedTokens(list(numbers), ids, places, np.array([0, *accumulate(map(len, rows))]))


def in_pieces(find: Callable[[Sequence[str]], PlacedTokens], text: str) -> PlacedTokens:
    """Read a huge text on all threads, in tasks short enough for Ctrl-C to be noticed."""
    pieces = list(_pieces(text))
    found = threads.run(lambda piece: find([text[slice(*piece)]]), pieces)
    count = sum(len(tokens.ids) for tokens in found)
    ids, places = np.empty(count, np.uint32), np.empty((count, 2), np.uint32)
    numbers: dict[str, int] = {}
    done = 0
    for (start, _), tokens in zip(pieces, found, strict=True):
        own = slice(done, done := done + len(tokens.ids))
        ids[own] = numbered(tokens.spellings, numbers)[tokens.ids]
        places[own] = tokens.places + start
    return PlacedTokens(list(numbers), ids, places, np.array([0, count]))


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for at in range(PIECE, len(text), PIECE):
        ends = filter(None, (pattern.search(text, at, at + PIECE) for pattern in _PIECE_ENDS))
        if end := next(ends, None):
            yield start, (start := end.end())
    yield start, len(text)


def with_runs_joined(tokens: PlacedTokens, scripts: NDArray[np.uint8]) -> PlacedTokens:
    """Make one token of neighbouring characters of a script. That is by spelling; 0 joins none."""
    spellings, ids, places, starts = tokens
    script = scripts[ids]
    goes_on = np.zeros(len(ids) + 1, bool)
    goes_on[1:-1] = (script[1:] == script[:-1]) & (places[1:, 0] <= places[:-1, 1])
    goes_on[:-1] &= script > 0
    goes_on[starts] = False
    edges = np.flatnonzero(~goes_on)
    firsts, ends = edges[:-1], edges[1:]
    runs = np.flatnonzero(ends - firsts > 1)
    written = list(map(spellings.__getitem__, ids.tolist()))
    slices = map(slice, firsts[runs].tolist(), ends[runs].tolist())
    numbers = {spelling: number for number, spelling in enumerate(spellings)}
    new_ids = ids[firsts]
    new_ids[runs] = numbered(map("".join, map(written.__getitem__, slices)), numbers)
    new_places = np.stack([places[firsts, 0], places[ends - 1, 1]], axis=1)
    return PlacedTokens(list(numbers), new_ids, new_places, edges.searchsorted(starts))


def as_written(
    texts: Sequence[str], places: NDArray[np.uint32], starts: NDArray[np.int64], which: NDArray[Any]
) -> list[str]:
    """Return some tokens, by their numbers, as the texts write them."""
    rows = starts[1:].searchsorted(which, "right").tolist()
    return [texts[row][slice(*it)] for row, it in zip(rows, places[which].tolist(), strict=True)]


def numbered(values: Iterable[Any], numbers: dict[Any, int]) -> NDArray[np.uint32]:
    """Return each value's number. A new one gets the next."""
    return np.array([numbers.setdefault(it, len(numbers)) for it in values], np.uint32)
