"""``CountVectorizer``."""

from __future__ import annotations

import warnings
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from tfidf_c._base.lazy import cached_property
from tfidf_c._counts.counting import are_few, count
from tfidf_c._native.counter import RowFormat
from tfidf_c.sklearn import _original as original
from tfidf_c.sklearn._columns import Columns, count_by_lookup
from tfidf_c.sklearn._deferred import Deferred
from tfidf_c.sklearn._one_text import OneText
from tfidf_c.sklearn._pickling import PicklesLikeSklearn
from tfidf_c.sklearn._reading import READING_HOOKS, ReadingCache, overridden

_COUNTING = {"_count_vocab", "_limit_features", "_sort_features", "_check_vocabulary"}
_FORMS = {np.dtype(dtype): RowFormat(dtype) for dtype in (np.int64, np.float64, np.float32)}
_SPARSE_DTYPES = set(map(np.dtype, "?fdg" + np.typecodes["AllInteger"]))  # SciPy's real ones


class CountVectorizer(original.CountVectorizer, PicklesLikeSklearn):
    """scikit-learn's ``CountVectorizer``: see there for the parameters.

    >>> CountVectorizer().fit_transform(["red kettle", "red red wine"]).toarray()
    array([[1, 1, 0],
           [0, 2, 1]])
    """

    _columns: Columns | None = None

    @cached_property
    def _reader(self) -> ReadingCache:
        return ReadingCache()

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each term. It is built when first read."""
        if not self._is_unread():
            raise AttributeError(f"{type(self).__name__!r} object has no attribute 'vocabulary_'")
        assert self._columns is not None
        vocabulary = self._columns.terms.positions()
        self._columns = Columns(self._columns.terms, dict(vocabulary))
        self.__dict__["vocabulary_"] = vocabulary
        return vocabulary

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        """Learn the vocabulary, and return the documents' counts."""
        return self._counts(self._learn(raw_documents))

    def transform(self, raw_documents: Any) -> Any:
        """Return the documents' counts."""
        if type(raw_documents) is list and len(raw_documents) == 1:
            shortcut = self._reader.one_text
            if not (shortcut and shortcut.holds_for(self)):
                shortcut = self._reader.one_text = self._one_text()
            if shortcut and (matrix := shortcut.transform(raw_documents[0])) is not None:
                return matrix
        matrix = self._transform(raw_documents, self._count_format())
        if matrix is None:
            return super().transform(raw_documents)
        return self._finish_counts(matrix)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Return the term of each column."""
        if self._columns and self._is_unread():
            return np.array(self._columns.terms.tolist(), dtype=object)
        return super().get_feature_names_out(input_features)

    def __getstate__(self) -> dict[str, Any]:
        state: dict[str, Any] = super().__getstate__()
        if self._columns and self._is_unread():
            state["vocabulary_"] = self._columns.terms.positions()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        learnt = state.get("fixed_vocabulary_") is False
        if learnt and (columns := Columns.of(state.get("vocabulary_"))):  # no user holds that dict
            del self.vocabulary_
            self._columns = Columns(columns.terms)

    def __delattr__(self, name: str) -> None:
        if name == "vocabulary_" and self._is_unread():
            name = "_columns"
        super().__delattr__(name)

    def _is_unread(self) -> bool:
        columns = self._columns
        return columns is not None and columns.mapping is None and "vocabulary_" not in vars(self)

    def _learn(self, documents: Any) -> Any:
        """Fit, and return a ``Deferred``, or the matrix itself where C could not count."""
        if isinstance(documents, str) or not self._counts_in_c() or not _deferring_works():
            return original.CountVectorizer.fit_transform(self, documents)
        return self._learn_deferred(documents)

    def _learn_deferred(self, documents: Any) -> Any:
        self._reader.one_text = None  # which holds the old vocabulary
        learnt = original.CountVectorizer.fit_transform(self, Deferred(documents, self.dtype))
        if isinstance(learnt, Deferred):
            terms = learnt.tally.vocabulary.terms
            self._columns = Columns(terms if learnt.kept is None else terms.take(learnt.kept))
            del self.vocabulary_
        return learnt

    def _counts_in_c(self) -> bool:
        try:
            dtype = np.dtype(self.dtype)
        except TypeError:
            return False
        # Counts that wrap around in a narrow type would rank otherwise.
        wide = dtype.itemsize >= 4 or self.max_features is None
        return (
            wide
            and self.dtype is not None
            and dtype in _SPARSE_DTYPES
            and not overridden(self, _COUNTING)
        )

    def _counts(self, learnt: Any) -> Any:
        if not isinstance(learnt, Deferred):
            return learnt
        return self._finish_counts(learnt.matrix(self._count_format()))

    def _count_format(self) -> RowFormat:
        return _FORMS.get(np.dtype(self.dtype)) or _FORMS[np.dtype(np.int64)]

    def _finish_counts(self, matrix: Any) -> Any:
        matrix.data = matrix.data.astype(self.dtype, copy=False)
        if self.binary:
            matrix.data.fill(1)
        return matrix

    def _width(self) -> int | None:
        if self._columns and self._is_unread():
            return len(self._columns.terms)
        return len(vars(self).get("vocabulary_", ())) or None

    def _transform(self, documents: Any, form: RowFormat) -> Any:
        """Return the documents' rows, or None, with none of them read, where C cannot count."""
        if isinstance(documents, str) or not self._counts_in_c():
            return None
        columns = self._columns
        if columns and self._is_unread():
            reading = self._reader.reading(self)
            return columns.count(reading.rows(documents), reading.pipeline, form)
        self._check_vocabulary()
        vocabulary = self.vocabulary_
        if type(vocabulary) is not dict:
            return None
        reading = self._reader.reading(self)
        rows = reading.rows(documents)
        if not are_few(rows):
            if columns is None or columns.mapping != vocabulary:
                columns = self._columns = Columns.of(vocabulary)
            if columns:
                return columns.count(rows, reading.pipeline, form)
        elif reading.takes_features and columns and columns.agrees_on(rows, vocabulary):
            return columns.count(rows, reading.pipeline, form)
        return count_by_lookup(rows, reading, vocabulary, form)

    def _one_text(self) -> OneText | None:
        """Return None unless C can do all of a ``transform``."""
        is_plain = type(self) is CountVectorizer and self._is_unread() and not self.binary
        if not (self._columns and is_plain and self._counts_in_c()) or overridden(
            self, READING_HOOKS
        ):
            return None
        reading, form = self._reader.reading(self), _FORMS.get(np.dtype(self.dtype))
        if reading.in_python or not form:
            return None
        return OneText(self, reading.pipeline, self._columns.terms, form)

    def _count_vocab(self, raw_documents: Any, fixed_vocab: bool) -> tuple[Any, Any]:
        if not isinstance(raw_documents, Deferred):
            return super()._count_vocab(raw_documents, fixed_vocab)  # type: ignore[no-any-return]
        deferred, documents = raw_documents, raw_documents.documents
        if fixed_vocab:
            matrix = self._transform(documents, self._count_format())
            if matrix is None:
                return self._count_vocab(documents, fixed_vocab)
            return self.vocabulary_, self._finish_counts(matrix)
        reading = self._reader.reading(self)
        rows, are_text = reading.peek(documents)
        if are_text:
            deferred.tally = count(rows, reading.pipeline, totals=self.max_features is not None)
            if deferred.shape[1]:
                return {}, deferred
            rows = []  # scikit-learn words the error
        given = original.CountVectorizer(analyzer=iter, dtype=self.dtype)
        return given._count_vocab(rows, False)  # type: ignore[no-any-return]

    def _sort_features(self, X: Any, vocabulary: Any) -> Any:
        return X if isinstance(X, Deferred) else super()._sort_features(X, vocabulary)


@cache
def _deferring_works() -> bool:
    """Whether this scikit-learn gives with a ``Deferred`` what it gives alone. If not, warn."""
    documents = ["oak oak oak oak elm all", "yew fir elm all", "fir ash elm all", "ash oak all"]

    def agrees(**options: Any) -> bool:
        ours, theirs = CountVectorizer(**options), original.CountVectorizer(**options)
        found, expected = (
            ours._counts(ours._learn_deferred(documents)),
            theirs.fit_transform(documents),
        )
        same_counts = np.array_equal(found.toarray(), expected.toarray())
        return same_counts and ours.vocabulary_ == theirs.vocabulary_

    with suppress(NotImplementedError, AttributeError, LookupError, TypeError, ValueError):
        if (
            agrees(min_df=2, max_df=0.8)
            and agrees(max_features=3)
            and agrees(max_features=3, binary=True)
        ):
            return True
    warnings.warn(
        "tfidf-c does not know this version of scikit-learn, so fit runs scikit-learn's own, "
        "slower code: upgrade tfidf-c",
        RuntimeWarning,
        stacklevel=4,
    )
    return False
