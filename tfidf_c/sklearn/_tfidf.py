"""``TfidfVectorizer``: where it can, it writes each row once, already weighted."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import _fit_context

from tfidf_c._native.counter import RowFormat
from tfidf_c.sklearn import _original as original
from tfidf_c.sklearn._count import CountVectorizer
from tfidf_c.sklearn._deferred import Deferred
from tfidf_c.sklearn._transformer import TfidfTransformer


class TfidfVectorizer(original.TfidfVectorizer, CountVectorizer):
    """scikit-learn's ``TfidfVectorizer``: see there for the parameters.

    >>> TfidfVectorizer().fit_transform(["red kettle", "blue kettle"]).toarray().round(2)
    array([[0.  , 0.58, 0.81],
           [0.81, 0.58, 0.  ]])
    """

    @_fit_context(prefer_skip_nested_validation=True)  # type: ignore[untyped-decorator]
    def fit(self, raw_documents: Any, y: Any = None) -> TfidfVectorizer:
        """Learn the vocabulary and the idf."""
        self._check_params()
        self._warn_for_unused_params()
        self._learn_idf(raw_documents)
        return self

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        """Fit, and return the documents' weights."""
        self._check_params()
        learnt = self._learn_idf(raw_documents)
        if isinstance(learnt, Deferred) and (form := self._weight_format()):
            return learnt.matrix(form)
        return self._tfidf.transform(learnt, copy=False)

    def transform(self, raw_documents: Any) -> Any:
        """Return the documents' weights."""
        form = self._weight_format()
        matrix = self._transform(raw_documents, form) if form else None
        if matrix is None and self._width() and "_tfidf" in vars(self):  # spare the check
            return self._tfidf.transform(CountVectorizer.transform(self, raw_documents), copy=False)
        if matrix is None:
            return super().transform(raw_documents)
        return matrix if len(matrix.indptr) > 1 else self._tfidf.transform(matrix)  # for its error

    def _learn_idf(self, documents: Any) -> Any:
        """Fit, and return the counts, or a ``Deferred`` that C can weight."""
        names = "norm", "use_idf", "smooth_idf", "sublinear_tf"
        self._tfidf = transformer = TfidfTransformer(**{n: getattr(self, n) for n in names})
        learnt = self._learn(documents)
        if not (isinstance(learnt, Deferred) and self.dtype == np.float64):
            counts = self._counts(learnt)
            transformer.fit(counts)
            return counts
        df = learnt.tally.vocabulary.df
        df = df if learnt.kept is None else df[learnt.kept]
        transformer.n_features_in_ = len(df)
        if self.use_idf and (formula := transformer._formula(len(df))):
            transformer.idf_ = formula.idf(learnt.tally.vocabulary.documents, df)
        return learnt

    def _weight_format(self) -> RowFormat | None:
        """Return None where the transformer must do the weighting, or raise an error."""
        transformer, width = vars(self).get("_tfidf"), self._width()
        if type(transformer) is not TfidfTransformer or self.dtype != np.float64:
            return None
        if width is None or vars(transformer).get("n_features_in_") != width:
            return None
        formula = transformer._formula(width, self.binary)
        return RowFormat(np.float64, formula, transformer._idf()) if formula else None
