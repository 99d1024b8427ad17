"""Where a word's IDF comes from: a user's model, or the texts of the call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._extract.tokens import as_written
from tfidf_c._native.extract import TaggedTexts, mean_weights
from tfidf_c._native.strings import Strings, Table
from tfidf_c._search import Index, snapshot_of
from tfidf_c._vectorize import Vectorizer
from tfidf_c._weighting import TfIdf, formula

Model = Vectorizer | Index
Idf = Callable[[TaggedTexts], NDArray[np.float64]]  # by spelling

FORMULA = formula(TfIdf())


def idf_of_texts(chunks: Sequence[TaggedTexts]) -> Idf:
    """Take the texts as the corpus."""
    table = Table()
    numbers = {chunk: table.add(Strings.of(chunk.stems)) for chunk in chunks}
    df = np.zeros(len(table), np.int64)
    for chunk in chunks:
        np.add.at(df, numbers[chunk], chunk.df())
    idf = FORMULA.idf(sum(map(len, chunks)), df)
    return lambda chunk: idf[numbers[chunk]]


class ModelIdf:
    """Gives each word the mean IDF of the terms that a model makes of it."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Vectorizer | Index):
            raise TypeError(f"model must be a fitted Vectorizer or an Index, not {model!r:.60}")
        # A vectorizer as it was fitted, whatever has been set since.
        source: Any = model if isinstance(model, Index) else model._model
        state = snapshot_of(model) if isinstance(model, Index) else source
        self.analyzer, self._frequencies = source.analyzer, state.frequencies
        self._pipeline = state.pipeline  # with the stems that the model saved
        if self.analyzer.tokens != "char" and self.analyzer.ngrams[0] > 1:
            # It would make no term of a lone word, as if every word were a stop word.
            self._pipeline = self.analyzer.replace(ngrams=(1, 1)).pipeline
        self._formula = formula(source.weighting)

    def __call__(self, texts: TaggedTexts, read_by: Analyzer) -> NDArray[np.float64]:
        alike = _folds_alike(self.analyzer, read_by)  # else it may tell cases apart
        words = texts.tokens.spellings if alike else _first_written(texts)
        rows = [[word] for word in words] if self.analyzer.tokens == "given" else words
        listing = self._pipeline.listing(rows)
        # A word that the model stops has no weight, and nor has one of negative IDF.
        return mean_weights(self._formula.idf(*self._frequencies(listing.terms)), listing)


def _first_written(texts: TaggedTexts) -> list[str]:
    """Return each spelling as it first stands in the texts."""
    spellings, ids, places, starts = texts.tokens
    used, firsts = np.unique(ids, return_index=True)
    written = dict(zip(used.tolist(), as_written(texts.texts, places, starts, firsts), strict=True))
    return list(map(written.get, range(len(spellings)), spellings))


def _folds_alike(a: Analyzer, b: Analyzer) -> bool:
    """Whether one reads the other's spellings as it does the words that were written."""
    return a.tokens == b.tokens == "word" and a._folding.spelling == b._folding.spelling
