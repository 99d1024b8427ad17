"""Swapping scikit-learn's classes and ours: in its module, or in a fitted model."""

from __future__ import annotations

import copy
import copyreg
import pkgutil
from typing import Any, TypeVar

from sklearn.feature_extraction import text

from tfidf_c._vectorize import Vectorizer
from tfidf_c.sklearn import _original as original
from tfidf_c.sklearn._count import CountVectorizer
from tfidf_c.sklearn._hashing import HashingVectorizer
from tfidf_c.sklearn._tfidf import TfidfVectorizer
from tfidf_c.sklearn._transformer import TfidfTransformer

Estimator = TypeVar("Estimator")

_OURS: dict[type, type] = {
    getattr(original, ours.__name__): ours
    for ours in (CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer)
}
_THEIRS = {ours: theirs for theirs, ours in _OURS.items()}


def patch() -> None:
    """Put these classes in ``sklearn.feature_extraction.text``, for whatever imports them next.

    >>> patch()
    >>> from sklearn.feature_extraction.text import TfidfVectorizer
    >>> TfidfVectorizer.__module__
    'tfidf_c.sklearn'
    >>> unpatch()
    """
    for theirs, ours in _OURS.items():
        setattr(text, theirs.__name__, ours)
        copyreg.pickle(theirs, _reduced)


def unpatch() -> None:
    """Put scikit-learn's classes back. What has imported ours meanwhile keeps them."""
    for theirs in _OURS:
        setattr(text, theirs.__name__, theirs)
        copyreg.dispatch_table.pop(theirs, None)


def _reduced(estimator: Any) -> Any:
    return _Displaced(type(estimator)), (), estimator.__getstate__()


class _Displaced:
    """One of scikit-learn's classes, which pickle refuses while its name leads to ours."""

    def __init__(self, kind: type) -> None:
        self._kind = kind

    def __call__(self) -> Any:
        return self._kind()

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"{text.__name__}:{self._kind.__name__}",)


def from_sklearn(fitted: Estimator) -> Estimator:
    """Return a copy of a vectorizer, or of a ``Pipeline`` or other model, that uses these classes.

    Nothing is fitted again. Subclasses of scikit-learn's classes stay as they are.

    >>> theirs = original.TfidfVectorizer().fit(["red kettle", "blue kettle"])
    >>> from_sklearn(theirs).transform(["red"]).toarray()
    array([[0., 0., 1.]])
    """
    swapped, contents = _swapped(fitted, _OURS)
    if not any(isinstance(item, tuple(_THEIRS)) for item in contents):
        raise TypeError(
            f"{type(fitted).__name__} holds none of scikit-learn's text classes; a subclass of "
            "one needs the class from tfidf_c.sklearn as its base"
        )
    return swapped


def to_sklearn(fitted: Estimator) -> Estimator:
    """Return a copy of a vectorizer, or of a ``Pipeline`` or other model, that uses scikit-learn's.

    It exports to ONNX, and its pickle opens without tfidf-c.

    >>> to_sklearn(TfidfVectorizer().fit(["red kettle"])).__module__
    'sklearn.feature_extraction.text'
    """
    swapped, contents = _swapped(fitted, _THEIRS)
    for item in contents:
        if isinstance(item, (Vectorizer, *_THEIRS)):
            raise TypeError(
                f"scikit-learn has nothing that gives the results of {type(item).__name__}: "
                "only the four classes of tfidf_c.sklearn convert"
            )
    return swapped


def _swapped(model: Estimator, classes: dict[type, type]) -> tuple[Estimator, list[Any]]:
    """Return a deep copy with its classes swapped, at any depth, and every object in it."""
    copies: dict[int, Any] = {}
    swapped = copy.deepcopy(model, copies)
    contents = list(copies.values())
    for item in contents:
        if type(item) in classes:
            state = item.__getstate__().copy()
            vars(item).clear()
            item.__class__ = classes[type(item)]
            item.__setstate__(state)
    return swapped, contents
