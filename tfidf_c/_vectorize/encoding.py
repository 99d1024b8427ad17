"""The ``SparseEncoder``: sparse vectors for a vector database, with nothing to fit."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks
from tfidf_c._base.naming import public
from tfidf_c._base.text_input import Texts
from tfidf_c._counts.counting import count_keyed, filtered
from tfidf_c._native._objects import untracked_list
from tfidf_c._native.counter import RowFormat, Rows
from tfidf_c._native.strings import Strings
from tfidf_c._native.vocabulary import murmur3
from tfidf_c._vectorize.vectorizer import Vectorizer
from tfidf_c._weighting import BM25, TfIdf, Weighting, formula

if TYPE_CHECKING:
    from tfidf_c._search import Index

_COUNTS = RowFormat(np.float64)


@public
class SparseVector(NamedTuple):
    """A text's non-zero ``values``, at ascending ``indices``."""

    indices: list[int]
    values: list[float]


@public
@dataclass(frozen=True)
class SparseEncoder:
    """Makes sparse vectors whose dot products are the scores that an ``Index`` gives.

    It learns nothing, so a stored vector stays good as documents are added. A term's index is its
    MurmurHash3 (32 bits, seed 0, of its UTF-8), masked to 31 bits.

    Args:
        analyzer: how a text becomes terms.
        weighting: ``BM25(...)``, or ``TfIdf(..., norm=None)``.
        mean_length: the mean number of terms in a document, for BM25. An estimate will do.

    >>> encoder = SparseEncoder(mean_length=2)
    >>> encoder.documents(["red kettle"])
    [SparseVector(indices=[1011664753, 1800414973], values=[0.4, 0.4])]
    >>> encoder.queries(["red"])
    [SparseVector(indices=[1800414973], values=[1.0])]
    """

    analyzer: Analyzer = Analyzer()
    weighting: Weighting = BM25()
    mean_length: float = 256

    def __post_init__(self) -> None:
        checks.instance("analyzer", self.analyzer, Analyzer)
        checks.instance("weighting", self.weighting, TfIdf, BM25)
        if not checks.number("mean_length", self.mean_length, 0, 2**31):
            raise ValueError("mean_length must be above 0")
        if self.weighting.norm is not None:
            raise ValueError(
                "a norm depends on the IDF, which changes as documents are added: "
                "give the weighting norm=None"
            )

    def documents(self, texts: Texts) -> list[SparseVector]:
        """Return the vectors to store. They carry no IDF."""
        form = RowFormat(np.float64, formula(self.weighting), None, float(self.mean_length))
        _, indices, rows = count_keyed(texts, self.analyzer.pipeline, _indices_of, form)
        return _vectors(rows, indices)

    def queries(self, texts: Texts, model: Vectorizer | Index | None = None) -> list[SparseVector]:
        """Return the vectors to search with.

        With a ``model``, a fitted ``Vectorizer`` or an ``Index`` with this analyzer, they carry
        this weighting's IDF over its documents. Without, leave the IDF to the database.
        """
        terms, indices, rows = count_keyed(texts, self.analyzer.pipeline, _indices_of, _COUNTS)
        if model is not None:
            rows.values[:] *= self._idf(terms, model)[rows.columns]
        return _vectors(rows, indices)

    def _idf(self, terms: Strings, model: Vectorizer | Index) -> NDArray[np.float64]:
        if isinstance(model, Vectorizer):
            analyzer, has_every_term = model._model.analyzer, model._checked_fit.has_every_term
            documents, df = model._model.frequencies(terms)
        else:
            from tfidf_c._search import Index, snapshot_of  # vectorising alone needs none of it

            if not isinstance(model, Index):
                raise TypeError(f"model must be a fitted Vectorizer or an Index, not {model!r:.60}")
            analyzer, has_every_term = model.analyzer, True
            documents, df = snapshot_of(model).frequencies(terms)
        if analyzer != self.analyzer:
            raise ValueError(
                f"the model's terms come from {analyzer!r:.200}, and the encoder's from "
                f"{self.analyzer!r:.200}: give both one analyzer"
            )
        idf = formula(self.weighting).idf(documents, df)
        if not has_every_term:
            idf[df == 0] = 0  # it may have been pruned for being common
        return idf


def _indices_of(terms: Strings) -> NDArray[np.int32]:
    return murmur3(terms) & 0x7FFFFFFF


def _vectors(rows: Rows, indices: NDArray[np.int32]) -> list[SparseVector]:
    """Give each column its index, and add up the neighbours in a row that then share one."""
    placed = indices[rows.columns]
    repeats = np.flatnonzero(placed[1:] == placed[:-1]) + 1
    for at in repeats[rows.starts[rows.starts.searchsorted(repeats)] != repeats]:
        rows.values[at] += rows.values[at - 1]
        rows.values[at - 1] = 0
    if not rows.values.all():
        rows = filtered(rows, rows.values != 0)
    numbers = indices.astype(object)[rows.columns]  # rows share a term's int, to save memory
    return untracked_list(
        SparseVector(numbers[start:end].tolist(), rows.values[start:end].tolist())
        for start, end in pairwise(rows.starts.tolist())
    )
