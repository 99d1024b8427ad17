"""How an estimator's documents reach the C pipeline: what C does, and what stays in Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import attrgetter, length_hint
from typing import Any

from tfidf_c._analysis import Pipeline
from tfidf_c._analysis.options import LONGEST_NGRAM
from tfidf_c._base.text_input import SMALLEST_CHUNK, is_column, rows_of
from tfidf_c._counts.counting import FEW_ROWS
from tfidf_c.sklearn import _original as original
from tfidf_c.sklearn._folding import SklearnFolding, tokens_of
from tfidf_c.sklearn._pickling import CACHES
from tfidf_c.sklearn._pipelines import FeaturePipeline, feature_pipeline, text_pipeline

_STRIPPERS = {"ascii": original.strip_accents_ascii, "unicode": original.strip_accents_unicode}
_PLAIN = original.CountVectorizer()

_PREPARING = {"decode", "build_preprocessor"}
_ANALYZING = {
    "build_analyzer",
    "build_tokenizer",
    "_word_ngrams",
    "_char_ngrams",
    "_char_wb_ngrams",
    "_white_spaces",
}
READING_HOOKS = _PREPARING | _ANALYZING | {"get_stop_words"}
SETTINGS = (
    *("input", "encoding", "decode_error", "strip_accents", "lowercase", "preprocessor"),
    *("tokenizer", "token_pattern", "ngram_range", "analyzer", "stop_words"),
)
_settings_of = attrgetter(*SETTINGS)


@dataclass(frozen=True)
class Reading:
    """A pipeline, after a step in Python if the settings need one."""

    pipeline: Pipeline
    in_python: Callable[[Any], Any] | None

    def rows(self, documents: Iterable[Any]) -> Iterable[Any]:
        """Return the rows for the pipeline. A few come as a list, which C counts in one call."""
        if hasattr(documents, "to_pylist") and (
            self.in_python or length_hint(documents) <= FEW_ROWS
        ):
            documents = rows_of(documents)  # Arrow's own items are not str
        if step := self.in_python:
            # With map(), a StopIteration from the user's function would quietly end the rows.
            return _listed_if_few(step(document) for document in documents)
        if type(documents) is list:
            return documents
        whole = (
            isinstance(documents, list | tuple)
            or getattr(documents, "ndim", is_column(documents)) == 1
        )
        if whole and length_hint(documents) > FEW_ROWS:
            return documents
        return _listed_if_few(iter(documents))

    def features(self, rows: Iterable[Any]) -> Iterable[list[Any]]:
        """Return each row's features, as scikit-learn's analyzer would."""
        if self.takes_features:
            return rows
        listings = (self.pipeline.listing([row]) for row in rows_of(rows))
        return (listing.spelled_out() for listing in listings)

    @property
    def takes_features(self) -> bool:
        return isinstance(self.pipeline, FeaturePipeline)

    def peek(self, documents: Any, spelled_out: bool = True) -> tuple[Iterable[Any], bool]:
        """Return the rows, and whether their features are text, as an analyzer's need not be.

        With ``spelled_out``, the first row may be a ``str``, whose characters are its features.
        """
        rows = self.rows(documents)
        if not self.takes_features:
            return rows, True
        seen: list[Any] = []
        for features in (rest := iter(rows)):
            seen.append(features)
            if features:
                are_text = all(isinstance(feature, str) for feature in features)
                are_text &= spelled_out or not isinstance(seen[0], str)
                return rows if type(rows) is list else chain(seen, rest), are_text
        return seen, True


def _listed_if_few(rows: Iterator[Any]) -> Iterable[Any]:
    first, size = [], 0
    for row in rows:
        first.append(row)
        size += length_hint(row)
        if len(first) > FEW_ROWS or size > SMALLEST_CHUNK:
            return chain(first, rows)
    return first


class ReadingCache:
    """Keeps an estimator's ``Reading`` for as long as its settings stay the same."""

    _kept: tuple[tuple[Any, ...], Reading] | None = None
    one_text: Any = None  # a ``OneText``

    def __reduce__(self) -> tuple[Any, ...]:
        return ReadingCache, ()

    def reading(self, estimator: Any) -> Reading:
        if overridden(estimator, READING_HOOKS):  # a subclass may go by anything
            return _reading(estimator)
        settings, kept = _settings_of(estimator), self._kept
        try:
            if kept and kept[0] == settings:
                return kept[1]
        except ValueError:  # stop words in an array do not compare
            pass
        estimator.build_analyzer()  # it remembers having warned of its stop words
        reading = _reading(_unfitted_copy(estimator))
        self._kept = as_they_are_now(settings), reading
        return reading


def as_they_are_now(settings: tuple[Any, ...]) -> tuple[Any, ...]:
    """Copy the settings that can be changed in place."""
    return tuple(type(value)(value) if type(value) in (list, set) else value for value in settings)


def _unfitted_copy(estimator: Any) -> Any:
    """Return a stand-in for a kept reading to hold: the estimator itself would make a cycle."""
    unfitted = object.__new__(type(estimator))
    vars(unfitted).update(vars(estimator))
    for name in (*CACHES, "_tfidf", "vocabulary_"):
        vars(unfitted).pop(name, None)
    return unfitted


def overridden(estimator: object, names: set[str]) -> bool:
    """Whether a user's subclass, or the object itself, has its own version of one of these."""
    for kind in _users_classes(type(estimator)):  # type: ignore[arg-type]
        if not names.isdisjoint(vars(kind)):
            return True
    return not names.isdisjoint(vars(estimator))


@lru_cache(maxsize=32)
def _users_classes(kind: type) -> list[type]:
    if kind.__module__.startswith("tfidf_c."):
        return []
    homes = "tfidf_c.", "sklearn.feature_extraction.text"
    return [base for base in kind.__mro__ if not base.__module__.startswith(homes)]


def _reading(estimator: Any) -> Reading:
    analyze = estimator.build_analyzer()  # with scikit-learn's errors and warnings
    if not _runs_in_c(estimator):
        return Reading(feature_pipeline(), lambda document: _listed(analyze(document)))
    strip = estimator.strip_accents
    tokens = tokens_of(estimator) if estimator.analyzer == "word" else None
    if overridden(estimator, _PREPARING) or estimator.preprocessor is not None or callable(strip):
        folding = SklearnFolding(estimator.analyzer, tokens=tokens)
        preprocess = estimator.build_preprocessor()
        pipeline = text_pipeline(estimator, folding)
        return Reading(pipeline, lambda document: _checked(preprocess(estimator.decode(document))))
    stripper = _STRIPPERS[strip] if strip else None
    folding = SklearnFolding(estimator.analyzer, bool(estimator.lowercase), stripper, tokens)
    from_files = estimator.input != "content"
    return Reading(text_pipeline(estimator, folding), estimator.decode if from_files else None)


def _runs_in_c(estimator: Any) -> bool:
    if callable(estimator.analyzer) or overridden(estimator, _ANALYZING):
        return False
    if not all(type(n) is int and 1 <= n <= LONGEST_NGRAM for n in estimator.ngram_range):
        return False
    if estimator.ngram_range[0] > estimator.ngram_range[1]:
        return False
    return estimator.analyzer != "word" or tokens_of(estimator) is not None


def _listed(features: Iterable[Any]) -> list[Any] | str:
    return features if type(features) is list or type(features) is str else list(features)


def _checked(preprocessed: Any) -> Any:
    """Raise scikit-learn's error for what is not text: the pipeline would decode it again."""
    if not isinstance(preprocessed, str):
        _PLAIN.build_tokenizer()(preprocessed)
    return preprocessed
