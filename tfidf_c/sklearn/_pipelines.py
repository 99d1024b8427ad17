"""The two C pipelines: one for documents, and one for features that Python has found."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

from tfidf_c._analysis import Pipeline
from tfidf_c._analysis.foldings import alphabet
from tfidf_c._base.text_input import Chunk
from tfidf_c._native.counter import Counter
from tfidf_c._native.text import CHARACTER_GRAMS, PADDED_CHARACTER_GRAMS, WORD_GRAMS, Rules
from tfidf_c.sklearn import _original as original
from tfidf_c.sklearn._folding import SklearnFolding

_GRAMS = {"word": WORD_GRAMS, "char_wb": PADDED_CHARACTER_GRAMS, "char": CHARACTER_GRAMS}


def text_pipeline(estimator: Any, folding: SklearnFolding) -> Pipeline:
    stop_words = frozenset((folding.analyzer == "word" and estimator.get_stop_words()) or ())
    decoding = estimator.encoding, estimator.decode_error
    return _compiled(folding, stop_words, tuple(estimator.ngram_range), *decoding)


class _TextPipeline(Pipeline):
    """Takes documents as scikit-learn does, bytes included."""

    def __init__(
        self,
        folding: SklearnFolding,
        stop_words: frozenset[Any],
        lengths: tuple[int, int],
        encoding: str,
        decode_error: str,
    ) -> None:
        rules = Rules(
            alphabet(folding),
            stop_words={word for word in stop_words if isinstance(word, str)},
            grams=_GRAMS[folding.analyzer],
            lengths=lengths,
            fewest_letters=folding.tokens.fewest if folding.tokens else 0,
            joints_spoil=bool(folding.tokens and folding.tokens.word_character),
        )
        super().__init__(rules)
        self._like = original.CountVectorizer(
            analyzer=folding.analyzer,
            lowercase=folding.lowercase,
            encoding=encoding,
            decode_error=decode_error,
        )
        self._text_of = self._decoded

    def _decoded(self, document: Any, row: int) -> str:
        text = self._like.decode(document)
        if not isinstance(text, str):
            self._like.build_analyzer()(text)  # for scikit-learn's own error
            raise TypeError(f"document {row} is of type {type(text).__name__}, not str or bytes")
        return text


_compiled = lru_cache(maxsize=8)(_TextPipeline)


class FeaturePipeline(Pipeline):
    """Takes each document's finished features, and counts them as they are."""

    def feed(self, counter: Counter, chunk: Chunk) -> None:
        try:
            super().feed(counter, chunk)
        except TypeError:  # a row is a str, or has a feature that is none
            rows = list(map(list if counter.known is None else _texts_among, chunk.rows))
            super().feed(counter, chunk._replace(rows=rows))


def _texts_among(features: Any) -> list[str]:
    """Leave out the other features, which are in no vocabulary that C holds."""
    hash(tuple(features))  # a list among them is an error, as when scikit-learn looks it up
    return [feature for feature in features if isinstance(feature, str)]


@cache
def feature_pipeline() -> Pipeline:
    rules = Rules(alphabet(SklearnFolding("given")), empty_words=True)
    return FeaturePipeline(rules, given=True)
