"""Extractive summaries. csrc/extract/summary.c has the score."""

from __future__ import annotations

from operator import and_
from typing import NamedTuple

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.pipeline import check_lengths
from tfidf_c._base import checks, text_input
from tfidf_c._extract.idf import FORMULA, Model, ModelIdf
from tfidf_c._extract.reader import reader_for
from tfidf_c._extract.sentences import WIDE, are_prose, sentence_spans
from tfidf_c._native.extract import NO_LIMIT, Passages


class Sentence(NamedTuple):
    """A sentence of a summary. It stands from ``start`` to ``end`` in the whole text.

    >>> summarize("  It rained. ")
    [Sentence(text='It rained.', start=2, end=12, score=0.0)]
    """

    text: str
    start: int
    end: int
    score: float


def summarize(
    text: str,
    sentences: int | None = 3,
    *,
    words: int | None = None,
    model: Model | None = None,
    analyzer: Analyzer | None = None,
) -> list[Sentence]:
    """Return the sentences that best stand for a text, in its order and without near-repeats.

    Args:
        text: one text.
        sentences: the most sentences, or None for no limit.
        words: the most words in all. A sentence that does not fit is passed over, never cut.
        model: a fitted ``Vectorizer`` or an ``Index``, to say how rare each word is. Without
            one, the text's sentences say so.
        analyzer: what words are, and how they are stopped and stemmed. The default suits
            English and Chinese.

    >>> text = "Good morning. Bees make honey from nectar. Flowers hold nectar. Honey is sweet."
    >>> [sentence.text for sentence in summarize(text, 1)]
    ['Bees make honey from nectar.']
    """
    if not isinstance(text, str):
        if not text_input.is_missing(text):
            raise TypeError(f"summarize takes one text, a str, not {type(text).__name__}")
        text = ""
    most = NO_LIMIT if sentences is None else checks.whole_number("sentences", sentences)
    most_words = NO_LIMIT if words is None else checks.whole_number("words", words)
    reader = reader_for(analyzer)
    idf = None if model is None else ModelIdf(model, reader)

    check_lengths([text])  # before the slower work on sentences
    spans = sentence_spans(text)
    written = [text[start:end] for start, end in spans]
    passages = reader.read([text], [[start for start, _ in spans]])
    # The kernel finds repeats by their terms, and a sentence of stop words has none.
    firsts = dict(zip(reversed(written), reversed(range(len(written))), strict=True))
    eligible = [firsts[it] == i and any(map(str.isalnum, it)) for i, it in enumerate(written)]
    prose = list(map(and_, eligible, are_prose(text, spans)))
    if sum(prose) >= (most if words is None else 1):
        eligible = prose
    lengths = [0] * len(written) if words is None else _lengths(written, passages)
    chosen = passages.summary(
        FORMULA, idf(passages) if idf else None, eligible, most, lengths, most_words
    )
    return [Sentence(written[i], *spans[i], score) for i, score in chosen]


def _lengths(sentences: list[str], passages: Passages) -> list[int]:
    """Count words by the spaces between them, or in Chinese by the analyzer."""
    firsts = np.searchsorted(passages.tokens.places[:, 0], passages.breaks[0])
    tokens = np.diff(firsts, append=len(passages.tokens.ids)).tolist()
    return [
        count if WIDE.search(sentence) else len(sentence.split())
        for sentence, count in zip(sentences, tokens, strict=True)
    ]
