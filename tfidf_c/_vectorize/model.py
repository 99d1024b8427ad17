"""A fitted model: everything that ``transform`` needs, and never changed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer, Pipeline
from tfidf_c._base.display import html_table, shortened
from tfidf_c._base.lazy import cached_property
from tfidf_c._base.naming import public
from tfidf_c._base.text_input import Texts
from tfidf_c._base.threads import Progress
from tfidf_c._counts.counting import COUNTS, Tally, count_keyed, count_known, filtered
from tfidf_c._counts.sparse import Matrix, to_csr
from tfidf_c._counts.vocabulary import Places, Vocabulary
from tfidf_c._native.counter import KEEP_ROWS, RowFormat, Rows
from tfidf_c._native.strings import Strings
from tfidf_c._weighting import TfIdf, Weighting, formula

_UNIT_LENGTH = formula(TfIdf())  # times the idf, then normalised


@public
class TermWeight(NamedTuple):
    term: str
    count: int  # type: ignore[assignment]
    tf: float
    df: int
    idf: float
    weight: float


@public
@dataclass(frozen=True)
class Explanation:
    """How a text was weighted: its ``terms``, heaviest first, and ``oov``, the unknown ones."""

    terms: list[TermWeight]
    oov: list[str]

    def _repr_html_(self) -> str:
        unknown = f"; unknown: {shortened(', '.join(self.oov), 200)}" if self.oov else ""
        return html_table(TermWeight._fields, self.terms, f"terms: {len(self.terms):,}{unknown}")


TermWeight.__qualname__ = "Vectorizer.TermWeight"
Explanation.__qualname__ = "Vectorizer.Explanation"


@dataclass(frozen=True)
class Model:
    analyzer: Analyzer
    weighting: Weighting
    dtype: np.dtype[Any]
    vocabulary: Vocabulary

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.analyzer, self.weighting, self.dtype, self.vocabulary)

    @cached_property
    def pipeline(self) -> Pipeline:
        return self.vocabulary.stems.applied_to(self.analyzer.pipeline)

    @cached_property
    def idf(self) -> NDArray[np.float64]:
        idf = formula(self.weighting).idf(self.vocabulary.documents, self.vocabulary.df)
        idf.flags.writeable = False
        return idf

    @cached_property
    def columns(self) -> dict[str, int]:
        return self.vocabulary.terms.positions()

    @cached_property
    def _form(self) -> RowFormat:
        return RowFormat(self.dtype, formula(self.weighting), self.idf, self.vocabulary.mean_length)

    @cached_property
    def _stored_columns(self) -> Places | None:
        """Leaves out the terms whose weight is always zero."""
        if self.idf.all():
            return None
        return np.where(self.idf, np.arange(len(self.idf)), -1).astype(np.int32)

    def transform(self, texts: Texts, progress: Progress | None = None) -> Matrix:
        terms, pipeline = self.vocabulary.terms, self.pipeline
        rows = count_known(texts, pipeline, terms, self._form, self._stored_columns, progress)
        return to_csr(rows, len(terms))

    def transform_queries(self, texts: Texts, has_every_term: bool) -> Matrix:
        """Return counts or, for a cosine, unit vectors."""
        terms, pipeline = self.vocabulary.terms, self.pipeline
        if self.weighting.norm != "l2":
            return to_csr(count_known(texts, pipeline, terms, RowFormat(self.dtype)), len(terms))
        if not has_every_term:
            return self.transform(texts)
        # A term that no document has still adds to the query's length.
        tf = formula(self.weighting.replace(norm=None))
        form = RowFormat(np.float64, tf, None, self.vocabulary.mean_length)
        own, columns, rows = count_keyed(texts, pipeline, terms.table.find, form)
        _UNIT_LENGTH.weigh(rows.values, rows.columns, rows.starts, tf.idf(*self.frequencies(own)))
        rows = Rows(rows.starts, columns[rows.columns], rows.values.astype(self.dtype))
        return to_csr(filtered(rows, (rows.columns >= 0) & (rows.values != 0)), len(terms))

    def frequencies(self, terms: Strings) -> tuple[int, NDArray[np.uint64]]:
        """Return the number of documents, and how many hold each term, as an ``Index`` does."""
        columns = self.vocabulary.terms.table.find(terms)
        return self.vocabulary.documents, self.vocabulary.df.take(columns) * (columns >= 0)

    def weigh(self, tally: Tally, columns: Places | None = None) -> Matrix:
        """Return the weights of counted texts. ``columns`` maps their terms to the model's."""
        if columns is None:
            columns = self._stored_columns
        elif self._stored_columns is not None:
            columns = np.where(columns < 0, columns, self._stored_columns[columns])
        return to_csr(tally.rows(self._form, columns), len(self.idf))

    def terms_of(self, text: Any) -> list[str]:
        return self.pipeline.listing([text]).spelled_out()

    def explain(self, text: Any) -> Explanation:
        pipeline, vocabulary = self.pipeline, self.vocabulary
        counter = pipeline.borrow([text], KEEP_ROWS)
        terms = counter.terms()
        columns = vocabulary.terms.table.find(terms)
        unnormalised = formula(self.weighting.replace(norm=None))
        forms = COUNTS, RowFormat(float, unnormalised, None, vocabulary.mean_length), self._form
        counts, tf, weights = (counter.all_rows(form, columns) for form in forms)
        pipeline.give_back(counter)
        known = counts.columns
        fields = counts.values, tf.values, vocabulary.df[known], self.idf[known], weights.values
        names = vocabulary.terms.take(known).tolist()
        found = map(TermWeight, names, *(field.tolist() for field in fields))
        oov = terms.take(np.flatnonzero(columns < 0)).tolist()
        return Explanation(sorted(found, key=lambda term: -term.weight), oov)
