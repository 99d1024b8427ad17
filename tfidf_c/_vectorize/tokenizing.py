"""A text's words as written: what scikit-learn means by a tokenizer."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from tfidf_c._analysis import Analyzer


def tokenizer_of(analyzer: Analyzer) -> Callable[[Any], list[str]]:
    if analyzer.tokens == "given":
        return list
    if callable(analyzer.tokens):
        return partial(_listed, analyzer.tokens)
    tokens = "word" if analyzer.tokens == "char" else analyzer.tokens
    return partial(
        _words, analyzer.replace(tokens=tokens, ngrams=(1, 1), stop_words=None, stemmer=None)
    )


def _listed(tokenize: Callable[[str], Any], text: str) -> list[str]:
    return list(tokenize(text))


def _words(analyzer: Analyzer, text: str) -> list[str]:
    """Leave out what overlaps an earlier word, such as a pair of characters."""
    words, reached = [], 0
    for _, start, end in analyzer.spans(text):
        if start >= reached:
            words.append(text[start:end])
            reached = end
    return words
