"""Extractive summaries. csrc/extract/summary.c has the score."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import accumulate
from operator import and_
from typing import NamedTuple

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.pipeline import check_lengths
from tfidf_c._base import checks
from tfidf_c._base.naming import public
from tfidf_c._extract.idf import FORMULA, Model, ModelIdf
from tfidf_c._extract.lines import rejoined
from tfidf_c._extract.scripts import HAN
from tfidf_c._extract.sentences import are_prose, one_text, sentence_spans, word_count
from tfidf_c._extract.tagger import Tagger, taggers
from tfidf_c._native.extract import NO_LIMIT, TaggedTexts

_TWO_LETTERS = re.compile(rf"[^\W\d].*?\w|[{HAN}]", re.DOTALL)
_HAN = re.compile(f"[{HAN}]")


@public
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
    language: str | None = None,
    keep: Iterable[str] = (),
    analyzer: Analyzer | None = None,
) -> list[Sentence]:
    """Return the sentences that best stand for a text, in its order and without near-repeats.

    Args:
        text: one text.
        sentences: the most sentences, or None for no limit.
        words: the most words in all. A sentence that does not fit is passed over, never cut.
        model: a fitted ``Vectorizer`` or an ``Index``, to say how rare each word is. Without
            one, the text's sentences say so.
        language: such as "german". By default the text's own, found by its function words.
        keep: spellings that are one word, such as "C++".
        analyzer: what words are, and how they are stopped and stemmed, in place of the language's.

    >>> text = "Good morning. Bees make honey from nectar. Flowers hold nectar. Honey is sweet."
    >>> [sentence.text for sentence in summarize(text, 1)]
    ['Bees make honey from nectar.']
    """
    text = one_text("summarize", text)
    most = NO_LIMIT if sentences is None else checks.whole_number("sentences", sentences)
    most_words = NO_LIMIT if words is None else checks.whole_number("words", words)
    tagger = taggers(language, analyzer, keep)(text)
    model_idf = None if model is None else ModelIdf(model)

    check_lengths([text])  # before the slower work on sentences
    spans = sentence_spans(text)
    written = [text[start:end] for start, end in spans]
    lines = [f"{rejoined(sentence)}\n" for sentence in written]
    breaks = [*accumulate(map(len, lines), initial=0)][:-1]
    tagged = tagger.read(["".join(lines)], [breaks], whole_words=False)
    # The kernel finds repeats by their terms, and a sentence of stop words has none.
    firsts: dict[str, int] = {}
    eligible = [
        firsts.setdefault(sentence, i) == i and _TWO_LETTERS.search(sentence) is not None
        for i, sentence in enumerate(written)
    ]
    prose = list(map(and_, eligible, are_prose(text, spans)))
    if sum(prose) >= (most if words is None else 1):
        eligible = prose
    lengths = [0] * len(written) if words is None else _lengths(written, tagged, tagger)
    idf = model_idf(tagged, tagger.analyzer) if model_idf else None
    chosen = tagged.summary(FORMULA, idf, eligible, most, lengths, most_words)
    return [Sentence(written[i], *spans[i], score) for i, score in chosen]


def _lengths(sentences: list[str], tagged: TaggedTexts, tagger: Tagger) -> list[int]:
    """Count each sentence's words: in Chinese, those that the analyzer cuts."""
    firsts = np.searchsorted(tagged.tokens.places[:, 0], tagged.breaks[0])
    tokens = np.diff(firsts, append=len(tagged.tokens.ids)).tolist()
    return [
        count if tagger.cuts_chinese and _HAN.search(sentence) else word_count(sentence)
        for sentence, count in zip(sentences, tokens, strict=True)
    ]
