"""The keyword and summary kernels."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.base import SEED, check, ffi, lib, pointer
from tfidf_c._native.counter import Listing
from tfidf_c._native.weight import Formula


class _Constants:
    """The members of one of C's enumerations, without their prefix."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __getattr__(self, name: str) -> int:
        value: int = getattr(lib, self._prefix + name)
        setattr(self, name, value)
        return value


CharacterClass = _Constants("TFIDF_CHARACTER_")
Kind = _Constants("TFIDF_KIND_")
Trait = _Constants("TFIDF_TRAIT_")

_LONG_CALL = 200_000  # tokens or characters: from here, a call may be long enough to delay Ctrl-C
NO_LIMIT = 2**63
_KEYWORD = struct.Struct("QQd")


class PlacedTokens(NamedTuple):
    """Every token of some texts, in order. Text i has starts[i] to starts[i + 1]."""

    spellings: list[str]
    ids: NDArray[np.uint32]  # of each token, in ``spellings``
    places: NDArray[np.uint32]  # each token's start and end in its text
    starts: NDArray[np.int64]


@dataclass(eq=False)
class TaggedTexts:
    """Some texts and every token in them: see ``tfidf_tagged_texts``."""

    texts: Sequence[str]
    breaks: Sequence[Sequence[int]]  # by text: where its sentences start
    tokens: PlacedTokens
    grammar: Sequence[int]  # by spelling
    terms: list[int]  # by spelling: a spelling that stands for all with its stem
    stems: Sequence[str]  # by spelling
    classes: bytes  # by code point

    def __len__(self) -> int:
        return len(self.texts)

    def df(self) -> NDArray[np.intp]:
        """Return how many texts hold each term, at the spelling that stands for it."""
        spellings = max(len(self.terms), 1)
        rows = np.repeat(np.arange(len(self.texts)) * spellings, np.diff(self.tokens.starts))
        pairs = np.sort(rows + np.array(self.terms, np.intp)[self.tokens.ids])
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % spellings, None, len(self.terms))

    def _call(
        self, kernel: Callable[..., int], characters: bytes | bytearray, *arguments: object
    ) -> None:
        origins = [*accumulate(map(len, self.texts), initial=0)]
        breaks = [
            at + origin for own, origin in zip(self.breaks, origins, strict=False) for at in own
        ]
        abandoned = ffi.new("bool *")
        fields = [
            len(self.texts),
            ffi.from_buffer("uint32_t[]", characters),
            ffi.from_buffer("uint8_t[]", self.classes),
            ffi.new("uint64_t[]", origins),
            ffi.new("uint64_t[]", breaks),
            len(breaks),
            pointer(self.tokens.starts),
            pointer(self.tokens.ids),
            pointer(self.tokens.places),
            ffi.new("uint16_t[]", self.grammar),
            ffi.new("uint32_t[]", self.terms),
            len(self.terms),
            abandoned,
        ]

        def call() -> int:  # which holds all that C borrows
            return kernel(ffi.new("tfidf_tagged_texts *", fields), *arguments)

        try:
            check(call() if len(self.tokens.ids) < _LONG_CALL else _aside(call))
        finally:
            abandoned[0] = True

    def keywords(
        self, formula: Formula, idf: NDArray[np.float64] | None, k: int, max_words: int
    ) -> tuple[list[int], list[tuple[str, float]]]:
        """Return how many phrases each text has, and them all with their scores, end to end."""
        joined = "".join(self.texts)
        texts, phrases = len(self.texts), len(self.tokens.ids) * (max_words + 1)
        most = min(k, phrases)
        found = ffi.new("tfidf_keyword[]", min(most * texts, phrases))
        counts = ffi.new("uint64_t[]", texts)
        characters = bytearray()
        for at in range(0, len(joined), _LONG_CALL):
            characters += joined[at : at + _LONG_CALL].encode("utf-32-le", "surrogatepass")
        settings = formula.c, pointer(idf), max_words, SEED, most
        self._call(lib.tfidf_keywords, characters, *settings, found, counts)
        counts = list(counts)
        best = _KEYWORD.iter_unpack(ffi.buffer(found, _KEYWORD.size * sum(counts)))
        return counts, [(" ".join(joined[start:end].split()), score) for start, end, score in best]

    def summary(
        self,
        formula: Formula,
        idf: NDArray[np.float64] | None,
        eligible: Sequence[bool],
        most: int,
        lengths: Sequence[int],
        most_length: int,
    ) -> list[tuple[int, float]]:
        """Return the number and score of each sentence chosen from the one text."""
        scores = np.empty(len(eligible))
        chosen = np.array(eligible, bool)
        limits = min(most, NO_LIMIT), lengths, min(most_length, NO_LIMIT)
        arguments = formula.c, pointer(idf), *limits, pointer(scores), pointer(chosen)
        self._call(lib.tfidf_summarize, b"", *arguments)  # it reads no characters
        return list(zip(chosen.nonzero()[0].tolist(), scores[chosen].tolist(), strict=True))


def mean_weights(weights: NDArray[np.float64], listing: Listing) -> NDArray[np.float64]:
    means = np.empty(len(listing.starts) - 1)
    arrays = pointer(weights), pointer(listing.ids), pointer(listing.starts)
    lib.tfidf_mean_weights(*arrays, len(means), pointer(means))
    return means


def _aside(call: Callable[[], int]) -> int:
    """Call C on another thread, since only a thread that waits in Python notices Ctrl-C."""
    pool = ThreadPoolExecutor(1, "tfidf-c")
    try:
        running = pool.submit(call)
    except RuntimeError:  # the interpreter is exiting, or may start no more threads
        return call()
    pool.shutdown(wait=False)
    while not wait([running], 0.1).done:  # once Polars is imported, a signal does not end a wait
        pass
    return running.result()
