"""Turns what users pass, texts, tables or matrices, into vectors."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks
from tfidf_c._counts.counting import Tally, count
from tfidf_c._counts.vocabulary import Places, Vocabulary
from tfidf_c._join import engine, tables
from tfidf_c._join.keys import apart, both_apart
from tfidf_c._join.matrices import measured, rows_of
from tfidf_c._join.sets import shingle_sets
from tfidf_c._native.counter import RowFormat
from tfidf_c._native.join import Vectors
from tfidf_c._weighting import BM25, TfIdf, Weighting, formula

MEASURES = "cosine", "jaccard", "containment"
# With raw counts, one word said many times can make two unlike texts a pair.
DEFAULT_WEIGHTING = TfIdf(tf="log")
_ONES = TfIdf(tf="binary", idf="none", norm=None)


def checked(
    threshold: Any, analyzer: Any, weighting: Any, progress: Any, measure: Any = "cosine"
) -> float:
    """Check the arguments that all joins take, and return the threshold."""
    checks.instance("analyzer", analyzer, Analyzer)
    checks.instance("weighting", weighting, TfIdf, BM25)
    checks.one_of("measure", measure, MEASURES)
    checks.progress(progress)
    return checked_threshold(threshold)


def checked_threshold(threshold: Any) -> float:
    try:
        return checks.number("threshold", threshold, 0, 1)
    except ValueError as error:
        raise ValueError(f"{error}: write 80% as 0.8") from None


def weighting_for(measure: str, weighting: Weighting) -> Weighting:
    return weighting if measure == "cosine" else _ONES


def is_matrix(items: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # slow to import, and texts do not need it
    return sparse is not None and bool(sparse.issparse(items))


@dataclass(frozen=True)
class Comparison:
    """What of the rows is compared, and how."""

    measure: str
    analyzer: Analyzer
    weighting: Weighting
    columns: Any
    keys: Any

    def vectors(self, **sides: Any) -> list[Vectors]:
        """Return the vectors of one named side, or of two that are weighed by the second."""
        keys, matrices = self.keys, list(map(is_matrix, sides.values()))
        if self.columns is not None:
            read = [tables.InputTable(*side) for side in sides.items()]
            found, keys = self._of_tables(read), tables.keys_of(keys, *read)
        elif all(matrices):
            found = rows_of(self.measure, **sides)
        elif any(matrices):
            raise TypeError("queries and reference must both be texts, or both be sparse matrices")
        elif (
            self.measure == "cosine"
            or self.analyzer.tokens == "char"
            or self.analyzer.ngrams == (1, 1)
        ):
            found = self._of_texts(*sides.values())
        else:
            found = shingle_sets(self.analyzer.pipeline, *sides.values())
        if keys is None:
            return found
        return [apart(found[0], keys)] if len(found) == 1 else both_apart(found[0], found[1], keys)

    def _of_texts(self, *sides: Any) -> list[Vectors]:
        weighting = weighting_for(self.measure, self.weighting)
        tallies = [count(texts, self.analyzer.pipeline) for texts in sides]
        if len(sides) == 1:
            return [weighed(tallies[0], None, weighting, tallies[0].vocabulary)]
        left, right = tallies
        corpus, right_columns, left_columns = widened(right.vocabulary, left.vocabulary)
        weighting = weighting.replace(norm=None)  # as an Index has them, for the same bits
        return [
            weighed(left, left_columns, weighting, corpus),
            weighed(right, right_columns, weighting, corpus),
        ]

    def _of_tables(self, sides: list[tables.InputTable]) -> list[Vectors]:
        weights = tables.weighted(self.columns)
        if self.measure != "cosine" and len(set(weights.values())) > 1:
            raise ValueError(f"{self.measure} is unweighted: pass columns as a list of names")
        by_column = [
            self._of_texts(*map(tables.InputTable.texts, sides, names)) for names in weights
        ]
        lengths = [math.sqrt(w) for w in weights.values()] if self.measure == "cosine" else None
        return [end_to_end(columns, lengths) for columns in zip(*by_column, strict=True)]


def end_to_end(columns: Sequence[Vectors], lengths: Sequence[float] | None) -> Vectors:
    """Set each row's vectors end to end, first giving them these lengths, if any."""
    starts = np.sum([each.starts for each in columns], axis=0)
    terms, values = np.empty(starts[-1], np.int32), np.empty(starts[-1])
    filled, width = starts[:-1].copy(), 0
    for number, each in enumerate(columns):
        sizes = np.diff(each.starts)
        places = engine.spans(filled, sizes)
        terms[places], scaled = each.columns + np.int64(width), each.values
        if lengths:
            own = np.sqrt(np.where(each.squares, each.squares, 1))
            scaled = scaled / own.repeat(sizes) * lengths[number]
        values[places] = scaled
        filled += sizes
        width += each.width
    return measured("the weights", starts, terms, values, width)


def widened(corpus: Vocabulary, queries: Vocabulary) -> tuple[Vocabulary, Places, Places]:
    """Add the queries' terms to a corpus, at a df of 0. Also give each side's columns."""
    return corpus.merged(Vocabulary(queries.terms, np.zeros_like(queries.df), None, 0, 0))


def weighed(
    tally: Tally, columns: Places | None, weighting: Weighting, corpus: Vocabulary
) -> Vectors:
    weights = formula(weighting)
    idf = weights.idf(corpus.documents, corpus.df)
    arrays = tally.rows(RowFormat(np.float64, weights, idf, corpus.mean_length), columns)
    return measured("the weights", *arrays, len(idf))
