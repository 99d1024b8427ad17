"""The keyword and summary kernels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._native.base import SEED, CData, check, ffi, lib, pointer
from tfidf_c._native.counter import Listing
from tfidf_c._native.weight import Formula

CONTENT: int = lib.TFIDF_KIND_CONTENT
MODIFIER: int = lib.TFIDF_KIND_MODIFIER
WEAK: int = lib.TFIDF_KIND_WEAK
NUMBER: int = lib.TFIDF_KIND_NUMBER
STOP: int = lib.TFIDF_KIND_STOP

NO_LIMIT = 2**63
_KEYWORD = np.dtype([("start", np.uint64), ("end", np.uint64), ("score", np.float64)])


class Phrases(NamedTuple):
    """The best phrases of some texts, end to end, in columns: tuples cost more than C does."""

    counts: list[int]  # by text
    written: list[str]
    scores: list[float]


@dataclass(eq=False)
class Passages:
    """Some texts and every token in them: see ``tfidf_passages``."""

    texts: Sequence[str]
    breaks: Sequence[Sequence[int]]  # by text: where its sentences start
    tokens: Listing  # whose terms are the spellings
    kinds: bytes  # by spelling
    terms: NDArray[np.uint32]  # by spelling: a spelling that stands for all with its stem
    stems: Sequence[str]  # by spelling
    spellings: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def df(self) -> NDArray[np.intp]:
        """Return how many texts hold each term, at the spelling that stands for it."""
        spellings = max(len(self.terms), 1)
        rows = np.repeat(np.arange(len(self.texts)) * spellings, np.diff(self.tokens.starts))
        pairs = np.sort(rows + self.terms[self.tokens.ids])
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % spellings, None, len(self.terms))

    def as_written(self) -> list[str]:
        """Return each spelling as it first stands in the texts."""
        # Spellings are numbered as they come, so a new one raises the highest number so far.
        highest = np.maximum.accumulate(self.tokens.ids)
        firsts = highest.searchsorted(np.arange(len(self.terms), dtype=np.uint32))
        rows = self.tokens.starts[1:].searchsorted(firsts, "right").tolist()
        starts, ends = self.tokens.places.take(firsts, axis=0).T.tolist()
        places = zip(rows, starts, ends, strict=True)
        return [self.texts[row][start:end] for row, start, end in places]

    def _for_c(self, characters: bytes) -> tuple[CData, object]:
        """Return the struct, and what must be held while it is in use."""
        origins = [*accumulate(map(len, self.texts), initial=0)]
        breaks = [
            at + origin for own, origin in zip(self.breaks, origins, strict=False) for at in own
        ]
        fields = [
            len(self.texts),
            ffi.from_buffer("uint32_t[]", characters),
            ffi.new("uint64_t[]", origins),
            ffi.new("uint64_t[]", breaks),
            len(breaks),
            pointer(self.tokens.starts),
            pointer(self.tokens.ids),
            pointer(self.tokens.places),
            ffi.from_buffer("uint8_t[]", self.kinds),
            pointer(self.terms),
            len(self.terms),
        ]
        return ffi.new("tfidf_passages *", fields), fields

    def keywords(
        self, formula: Formula, idf: NDArray[np.float64] | None, k: int, max_words: int
    ) -> Phrases:
        """Return each text's best phrases, as it writes them."""
        joined = "".join(self.texts)
        passages, _held = self._for_c(joined.encode("utf-32-le", "surrogatepass"))
        texts, phrases = len(self.texts), len(self.tokens.ids) * max_words
        most = min(k, phrases)
        found = np.empty(min(most * texts, phrases), _KEYWORD)
        counts = ffi.new("uint64_t[]", texts)
        out = ffi.from_buffer("tfidf_keyword[]", found)
        check(
            lib.tfidf_keywords(
                passages, formula.c, pointer(idf), max_words, SEED, most, out, counts
            )
        )
        counts = list(counts)
        found = found[: sum(counts)]
        places = zip(found["start"].tolist(), found["end"].tolist(), strict=True)
        written = [joined[start:end] for start, end in places]
        return Phrases(counts, written, found["score"].tolist())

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
        passages, _held = self._for_c(b"")  # it reads no characters
        scores = np.empty(len(eligible))
        chosen = np.array(eligible, bool)
        limits = min(most, NO_LIMIT), lengths, min(most_length, NO_LIMIT)
        check(
            lib.tfidf_summarize(
                passages, formula.c, pointer(idf), *limits, pointer(scores), pointer(chosen)
            )
        )
        return list(zip(chosen.nonzero()[0].tolist(), scores[chosen].tolist(), strict=True))
