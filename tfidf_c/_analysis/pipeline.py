"""Feeding texts to C: how rows become bytes, and a spare counter for small calls."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from tfidf_c._analysis.places import places_in
from tfidf_c._analysis.stems import Lookup, saved_first
from tfidf_c._base import text_input
from tfidf_c._base.text_input import Chunk, Texts
from tfidf_c._native.arrow import arrow_chunks
from tfidf_c._native.counter import LIST, LIST_PLACES, LIST_POSITIONS, Counter, Listing
from tfidf_c._native.sources import Scratch, Sources, Utf8
from tfidf_c._native.strings import Table, decode, encode
from tfidf_c._native.text import GAP_BYTE, SEPARATOR, WEIGHTLESS, Rules

LONGEST_TEXT = 2**30  # bytes of UTF-8

# Fewer characters in fewer rows are encoded before C could be told where they lie.
_GATHER_FROM_SIZE, _GATHER_FROM_ROWS = 4000, 32
_SPARE_TEXT = 2**18  # bytes: a counter that has held more at once is too large to keep around


class Pipeline:
    """An analyzer, compiled. Threads share it.

    With ``given``, each row is a list of tokens, or is made one by ``tokenize``.
    """

    def __init__(
        self,
        rules: Rules,
        given: bool = False,
        tokenize: Callable[[str], Iterable[str]] | None = None,
    ) -> None:
        self.rules = rules
        self._given = given
        self._tokenize = tokenize
        self._spare: list[Counter] = []
        # scikit-learn's classes read rows in their own way.
        self._text_of: Callable[[Any, int], str] = text_input.text_of

    def chunks(self, texts: Texts) -> Iterator[Chunk]:
        """Read texts for ``feed``. Users' code runs here, so on the caller's thread alone."""
        in_place = None if self._given else arrow_chunks(texts)
        for chunk in in_place or text_input.chunks(texts):
            if in_place and self._text_of is not text_input.text_of:  # which may refuse a null
                for row in (chunk.first_row + chunk.rows.missing()).tolist():
                    self._text_of(text_input.value_at(texts, row), row)
            yield self.tokenized(chunk)

    def held(self, texts: Texts) -> list[Any] | Sources:
        """Return the rows that ``chunks`` gives, all together, to be fed more than once."""
        if type(texts) is list and not self._tokenize:
            return texts
        parts = [chunk.rows for chunk in self.chunks(texts)]
        if parts and isinstance(parts[0], Sources):
            return Sources(np.concatenate([part.items for part in parts]), parts)
        return list(itertools.chain.from_iterable(parts))

    def tokenized(self, chunk: Chunk) -> Chunk:
        """Return a chunk with the user's function applied to its rows, if there is one."""
        return chunk._replace(rows=self._tokenized(chunk.rows, chunk.first_row))

    def feed(self, counter: Counter, chunk: Chunk) -> None:
        """Add a chunk's rows to a counter."""
        counter.add(self.utf8(chunk, counter.scratch), len(chunk.rows))

    def utf8(self, chunk: Chunk, scratch: Scratch) -> Utf8:
        """Return a chunk's rows as C reads them, with ``SEPARATOR`` between, in the scratch."""
        first_row, rows, size = chunk
        joined: Utf8
        if isinstance(rows, Sources):
            joined = rows.gathered(first_row, scratch)
        elif self._given:
            joined = SEPARATOR.join(_encoded_tokens(rows, first_row))
        elif size >= _GATHER_FROM_SIZE or len(rows) >= _GATHER_FROM_ROWS:
            joined = Sources.of(rows, first_row, self._text_of, scratch).gathered(
                first_row, scratch
            )
        else:
            joined = SEPARATOR.join(self._encoded(rows, first_row))
        if len(joined) > LONGEST_TEXT:
            check_lengths(bytes(joined).split(SEPARATOR), first_row)
        return joined

    def borrow(self, rows: Sequence[Any], options: int, known: Table | None = None) -> Counter:
        """Return a counter that holds a few texts, read on this thread. See ``give_back``."""
        return self._lend(self._tokenized(rows, 0), options, known)

    def _lend(self, rows: Any, options: int, known: Table | None) -> Counter:
        counter = self.spare()
        self.feed(counter.start(options, known), Chunk(0, rows, 0))
        return counter

    def spare(self) -> Counter:
        """Borrow a counter that is yet to be started."""
        try:
            return self._spare.pop()
        except IndexError:
            return Counter(self.rules)

    def give_back(self, counter: Counter) -> None:
        """Offer a borrowed counter, once read, to the next call: making one costs more."""
        if counter.size < _SPARE_TEXT:
            self._spare.append(counter)

    def listing(self, rows: Sequence[Any], places: bool = False) -> Listing:
        """Return every term of some texts in order, on this thread."""
        counter = self.borrow(rows, LIST_PLACES if places else LIST)
        listing = counter.listing(places)
        self.give_back(counter)
        return listing

    def spans(self, text: Any) -> list[tuple[str, int, int]]:
        """Return each term with the start and end of what gave it."""
        return self._spans(text, LIST_PLACES)[0]

    def positions(self, text: Any) -> list[tuple[str, int]]:
        """Return a text's terms with their positions, and among them the weightless ones."""
        counter = self.borrow([text], LIST_POSITIONS)
        terms, positions = map(decode, counter.listed()[0]), counter.positions()
        self.give_back(counter)
        return list(zip(terms, positions, strict=True))

    def phrase(self, text: Any) -> list[str]:
        """Return one term for each position: a word and not an n-gram, a part and not a whole."""
        return [term for term, _ in _one_a_position(self.positions(text))]

    def phrase_spans(self, text: Any) -> list[tuple[str, int, int]]:
        """Return the terms of ``phrase``, each with its start and end."""
        spans, positions = self._spans(text, LIST_PLACES | LIST_POSITIONS)
        placed = [(span[0], at, span) for span, at in zip(spans, positions, strict=True)]
        return [span for _, _, span in _one_a_position(placed)]

    def _spans(self, text: Any, options: int) -> tuple[list[tuple[str, int, int]], Sequence[int]]:
        [row] = self._tokenized([text], 0)
        counter = self._lend([row], options, None)
        listing, positions = counter.listing(places=True), counter.positions()
        self.give_back(counter)
        places = listing.places
        if self._tokenize:
            places = places_in(text_input.text_of(text, 0), row)[places]
        return list(zip(listing.spelled_out(), *places.T.tolist(), strict=True)), positions

    def with_stems(self, lookup: Lookup) -> Pipeline:
        """Return a pipeline in which saved stems win over the installed stemmer."""
        if self.rules.stem is None:
            return self
        other = copy.copy(self)
        other.rules, other._spare = copy.copy(self.rules), []
        other.rules.stem = partial(saved_first, lookup, self.rules.stem)
        return other

    def _encoded(self, rows: list[Any], first_row: int) -> list[bytes]:
        try:
            return list(map(str.encode, rows))
        except (TypeError, UnicodeEncodeError):  # not a str; a lone surrogate
            texts = map(self._text_of, rows, itertools.count(first_row))
            return [str.encode(text, "utf-8", "surrogatepass") for text in texts]

    def _tokenized(self, rows: Any, first_row: int) -> Any:
        if self._tokenize is None:
            return rows
        return [
            tokens_of(self._tokenize(text), row) if (text := text_input.text_of(value, row)) else []
            for row, value in enumerate(rows, first_row)
        ]


def _one_a_position(terms: list[Any]) -> list[Any]:
    """Keep the shortest at each position, of tuples that start with a term and its position."""
    kept: list[Any] = []
    for term in terms:
        if term[1] == len(kept):
            kept.append(term)
        else:
            kept[-1] = min(kept[-1], term, key=lambda t: len(t[0].removeprefix(WEIGHTLESS)))
    return kept


def tokens_of(value: Any, row: int) -> Sequence[Any]:
    """Return a row's tokens: a missing value has none."""
    if isinstance(value, list | tuple):
        return value
    if text_input.is_missing(value):
        return []
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise TypeError(f"row {row} gives a {type(value).__name__}, not a list of tokens")
    return list(value)


def _encoded_tokens(rows: list[Any], first_row: int) -> list[bytes]:
    """Return each row's tokens as one text, with a gap after each."""
    texts = []
    for row, value in enumerate(rows, first_row):
        tokens = value if type(value) is list else tokens_of(value, row)
        try:
            text = encode("\0".join([*tokens, ""]))
        except TypeError:
            odd = next(token for token in tokens if not isinstance(token, str))
            raise TypeError(
                f"row {row} has a token of type {type(odd).__name__}, not str"
            ) from None
        if text.count(0) == len(tokens):
            texts.append(text.replace(b"\0", GAP_BYTE))
        else:
            texts.append(GAP_BYTE.join(map(encode, [*tokens, ""])))
    return texts


def check_lengths(texts: Sequence[str] | Sequence[bytes], first_row: int = 0) -> None:
    if max(map(len, texts), default=0) <= LONGEST_TEXT // 4:
        return
    for row, text in enumerate(texts, first_row):
        if isinstance(text, str) and not text.isascii():
            text = encode(text)
        if len(text) > LONGEST_TEXT:
            raise ValueError(f"row {row} is past the limit of 1 GiB for one text: split it")
