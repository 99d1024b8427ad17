"""What is known of a pair of rows. The rows of two tables are numbered as one, the left first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from copy import copy
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._counts.counting import count
from tfidf_c._join import engine, inputs
from tfidf_c._join.best import match_vectors
from tfidf_c._join.keys import apart
from tfidf_c._link import columns
from tfidf_c._link.columns import Cells
from tfidf_c._native.join import RowNumbers, Scores, Vectors

CHARS, WORDS = Analyzer.chars(3), Analyzer(strip_accents=True, simplify=True)
WHOLE_ROW = "(row)"  # stands for the columns, where two tables have none in common

_CELL_START = 100  # characters that stand for a cell in its row, so that no description drowns it
_FEW_ROWS = 50  # tables with fewer in all teach little
_SLIPS = 0.15  # slips spoil at most this share of a column's codes; twice as many are variants
_DISTINCT = 0.95  # of its cells, in a column of serial numbers
_AGREED = 10  # matches that each column starts with, so that a few real ones change little
_EVEN_ROWS = 5  # added to a term's rows in each table, so that a rare term counts as evenly spread


class Pairs(NamedTuple):
    one: RowNumbers
    other: RowNumbers

    def take(self, chosen: Any) -> Pairs:
        return Pairs(self.one[chosen], self.other[chosen])


def distinct(*found: Pairs) -> Pairs:
    """Return each pair of different rows once, the earlier row first, in order."""
    one, other = (np.concatenate(rows).astype(np.int64) for rows in zip(*found, strict=True))
    both = np.sort((np.minimum(one, other) << 32 | np.maximum(one, other))[one != other])
    both = both[np.diff(both, prepend=-1) != 0]
    return Pairs((both >> 32).astype(np.uint32), both.astype(np.uint32))


class Feature(NamedTuple):
    """A number for each pair. If it ``agrees``, more of it never speaks against a match."""

    column: Hashable
    values: NDArray[Any]
    agrees: bool = True


class Field:
    """A text for each row, as vectors of log tf and IDF."""

    def __init__(self, texts: list[str], analyzer: Analyzer, left_rows: int = 0) -> None:
        tally = count(texts, analyzer.pipeline)
        vectors = inputs.weighed(
            tally, None, inputs.DEFAULT_WEIGHTING.replace(norm=None), tally.vocabulary
        )
        self.vectors = _evened(vectors, left_rows) if 0 < left_rows < len(texts) else vectors
        self.filled = self.vectors.squares > 0

    def cosine(self, pairs: Pairs) -> Scores:
        return self.vectors.scores(self.vectors, pairs.one, pairs.other)

    def containment(self, pairs: Pairs, cosine: Scores) -> Scores:
        """Return about how much of the shorter text is in the longer, given their cosine."""
        squares = self.vectors.squares
        lengths = np.sqrt(_ratio(squares[pairs.one], squares[pairs.other]))
        return _ratio(np.minimum(cosine, lengths), lengths)

    def in_both(self, pairs: Pairs) -> NDArray[np.bool_]:
        return np.logical_and(self.filled[pairs.one], self.filled[pairs.other])


def _evened(vectors: Vectors, left_rows: int) -> Vectors:
    """Weigh down the terms that one table uses far more than the other, as its own style."""
    sides = vectors.slice(0, left_rows), vectors.slice(left_rows, len(vectors))
    filled = [np.count_nonzero(side.squares) + 1 for side in sides]
    left, right = (
        side.frequencies() * (min(filled) / rows) + _EVEN_ROWS
        for side, rows in zip(sides, filled, strict=True)
    )
    values = vectors.values * _ratio(left, right)[vectors.columns]
    return Vectors(vectors.starts, vectors.columns, values, vectors.width)


def _ratio(one: Scores, other: Scores) -> Scores:
    """Return the smaller over the larger, or 0 if either is."""
    ratio: Scores = np.minimum(one, other) / np.maximum(np.maximum(one, other), 1e-300)
    return ratio


class ComparedColumn:
    """One column of a table, or a left and a right column end to end."""

    def __init__(self, name: Hashable, texts: list[str], left_rows: int) -> None:
        self.name, self._numbers = name, columns.numbers(texts)
        self.chars, self.words = Field(texts, CHARS, left_rows), Field(texts, WORDS, left_rows)
        codes = list(map(columns.worded_codes, texts))
        self._codes = Field(codes, WORDS, left_rows) if any(codes) else None
        # How surprising it is that two rows agree. One more row keeps a tiny table's above 0.
        rows = np.fromiter(Counter(filter(None, texts)).values(), np.float64)
        self.information = float(np.log((rows.sum() + 1) ** 2 / ((rows**2).sum() + 1)))
        # Codes that hardly recur may only number the rows.
        mostly_codes = sum(map(len, codes)) > sum(map(len, texts)) / 2
        self._is_code = mostly_codes and len(rows) < _DISTINCT * rows.sum()

    def similarity(self, pairs: Pairs) -> Scores:
        return np.where(self.chars.in_both(pairs), self.chars.cosine(pairs), np.nan)

    def conflict(self, pairs: Pairs) -> Scores:
        """Return how far each cell has a code that the other lacks, as variants do, from 0 to 1."""
        if not self._codes:
            return np.zeros(len(pairs.one))
        shared = self._codes.containment(pairs, self._codes.cosine(pairs))
        return np.subtract(self._codes.in_both(pairs), shared)

    def variation(self, pairs: Pairs, alike: NDArray[np.bool_]) -> Scores:
        """Return how surely each pair's codes make it two variants, from 0 to 1.

        Variants have like cells with other codes, or a column for the code. If that is common among
        ``alike`` rows, it is not by slips.
        """
        conflict = self.conflict(pairs)
        if not self._codes:
            return conflict
        if not self._is_code:
            conflict *= self.chars.cosine(pairs)
        rate = conflict[alike].sum() / (self._codes.in_both(pairs)[alike].sum() + _AGREED)
        conflict *= np.clip(rate / _SLIPS - 1, 0, 1)
        return conflict

    def features(self, pairs: Pairs) -> Iterator[Feature]:
        """All are 0 where a cell is missing, which is thus no evidence."""
        cosine = self.chars.cosine(pairs)
        yield Feature(self.name, self.chars.in_both(pairs), agrees=False)
        yield Feature(self.name, cosine)
        yield Feature(self.name, cosine * cosine * cosine)  # near equality
        yield Feature(self.name, self.chars.containment(pairs, cosine))
        yield Feature(self.name, self.words.cosine(pairs))
        if self._codes:
            yield Feature(self.name, coded := self._codes.in_both(pairs), agrees=False)
            yield Feature(self.name, coded - self.conflict(pairs))
        if self._numbers is not None:
            ratio = _ratio(self._numbers[pairs.one], self._numbers[pairs.other])
            yield Feature(self.name, ratio > 0, agrees=False)
            yield Feature(self.name, ratio)


class Evidence:
    """The rows of one or two tables, each as a whole and, once compared, column by column."""

    def __init__(self, tables: list[Cells], keys: list[Hashable] | None) -> None:
        rows = [list(zip(*table.values(), strict=True)) for table in tables]
        self._left_rows, self.rows = len(rows[0]), sum(map(len, rows))
        self.sides = range(self._left_rows), range(self._left_rows, self.rows)
        self._tables, self._keys = tables, keys
        self.columns: list[ComparedColumn] = []
        whole = [" ".join(row) for row in chain(*rows)]
        self._starts = [
            text if len(text) <= _CELL_START else " ".join([cell[:_CELL_START] for cell in row])
            for text, row in zip(whole, chain(*rows), strict=True)
        ]
        self.chars = Field(self._starts, CHARS, self._left_rows)
        self.words = Field(whole, WORDS, self._left_rows)
        self.filled_rows = [max(self.chars.filled[side].sum(), 1) for side in self.sides]
        self.trust = 1 / (1 + (_FEW_ROWS / sum(self.filled_rows)) ** 3)  # in what they teach
        codes = list(map(columns.codes, whole))
        self._codes = [Field(codes, analyzer, self._left_rows) for analyzer in (WORDS, CHARS)]

    def compare(self, names: list[tuple[Hashable, Hashable]]) -> None:
        """Choose the columns, each by its name in the left table and in the right."""
        for pair in names:
            texts = list(chain(*map(dict.__getitem__, self._tables, pair)))
            name = pair[0] if pair[0] == pair[1] else pair
            self.columns.append(ComparedColumn(name, texts, self._left_rows))
        if not names:
            self.columns.append(ComparedColumn(WHOLE_ROW, self._starts, self._left_rows))

    def by_table(self, values: Scores) -> list[Scores]:
        """Split a value for each row."""
        return np.split(values, [self._left_rows])

    def nearest(self, field: Field, queries: NDArray[np.intp], among: range, k: int) -> Pairs:
        """Return each query with its best ``k`` of some rows."""
        vectors = field.vectors if self._keys is None else apart(field.vectors, self._keys)
        found = match_vectors(
            engine.take(vectors, queries), vectors.slice(among.start, among.stop), k
        )
        return Pairs(
            queries[found.left].astype(np.uint32), (found.right + among.start).astype(np.uint32)
        )

    def cosine(self, pairs: Pairs) -> Scores:
        """Return the mean of the whole rows' cosines, by characters and by words."""
        return (self.chars.cosine(pairs) + self.words.cosine(pairs)) / 2

    def agreement(self, pairs: Pairs) -> Scores:
        """Return the same for the columns that both rows fill, each by its information."""
        agreed = sum(
            c.information * (c.chars.cosine(pairs) + c.words.cosine(pairs)) for c in self.columns
        )
        return agreed / 2 / self._compared(pairs)

    def _compared(self, pairs: Pairs) -> Scores:
        """Return the information of the columns that both rows fill, kept above 0."""
        return np.maximum(sum(c.information * c.chars.in_both(pairs) for c in self.columns), 1e-300)

    def features(self, pairs: Pairs) -> Iterator[Feature]:
        for column in self.columns:
            yield from column.features(pairs)
        if len(self._tables) > 1:  # the other table may keep a value under another column
            missing = 1 - self._compared(pairs) / (sum(c.information for c in self.columns) or 1)
            chars, words = self.chars.cosine(pairs), self.words.cosine(pairs)
            for values in chars, words, missing * (chars + words) / 2:
                yield Feature(WHOLE_ROW, values)
        yield Feature(WHOLE_ROW, self._codes[0].in_both(pairs), agrees=False)
        for field in self._codes:
            yield Feature(WHOLE_ROW, field.cosine(pairs))
        yield Feature(WHOLE_ROW, self.likeness(pairs) - self.conflict(pairs) - 0.5)
        yield Feature(WHOLE_ROW, np.ones(len(pairs.one)), agrees=False)

    def conflict(self, pairs: Pairs) -> Scores:
        """Return the share of the columns' agreement that is between cells of different codes."""
        lost = sum(c.information * c.conflict(pairs) * c.chars.cosine(pairs) for c in self.columns)
        return lost / self._compared(pairs)

    def discounted_by(self, matches: Pairs) -> Evidence:
        """Return a copy that counts less the columns in which even these matches differ."""
        discounted = copy(self)
        discounted.columns = list(map(copy, self.columns))
        for column in discounted.columns:
            agreed, compared = column.chars.cosine(matches), column.chars.in_both(matches)
            column.information *= (agreed.sum() + _AGREED) / (compared.sum() + _AGREED)
        return discounted

    def likeness(self, pairs: Pairs) -> Scores:
        """Return how alike rows are, from 0 to 1, before anything has been learnt.

        It is the mean of the whole rows' cosine and the columns', each by its information. Where
        the rows' codes agree less than that, it moves halfway to them.
        """
        agreed = sum(c.information * c.chars.cosine(pairs) for c in self.columns)
        mean = (self.chars.cosine(pairs) + agreed / self._compared(pairs)) / 2
        codes = sum(field.cosine(pairs) for field in self._codes) / len(self._codes)
        return np.where(self._codes[0].in_both(pairs), np.minimum(mean, (mean + codes) / 2), mean)
