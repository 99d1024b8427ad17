"""Keywords. csrc/extract/keywords.c has the score."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.pipeline import check_lengths
from tfidf_c._base import checks, text_input, threads
from tfidf_c._base.naming import public
from tfidf_c._extract.batch import Batch
from tfidf_c._extract.idf import FORMULA, Model, ModelIdf, idf_of_texts
from tfidf_c._extract.lines import line_breaks, unwrapped
from tfidf_c._extract.sentences import sentence_spans
from tfidf_c._extract.tagger import Tagger, taggers
from tfidf_c._native._objects import untracked_list
from tfidf_c._native.extract import TaggedTexts

MOST_WORDS = 16  # of a phrase; time and memory grow with it


@public
class Keyword(NamedTuple):
    """A word or phrase as the text writes it. Scores compare the keywords of one text.

    >>> keywords("Plum jam")[0].term
    'Plum jam'
    """

    term: str
    score: float


_keyword = partial(tuple.__new__, Keyword)  # from a pair, without a Python call


@overload
def keywords(
    text_or_texts: str,
    k: int = ...,
    *,
    max_words: int = ...,
    model: Model | None = ...,
    language: str | None = ...,
    keep: Iterable[str] = ...,
    analyzer: Analyzer | None = ...,
    progress: threads.Progress | None = ...,
) -> list[Keyword]: ...
@overload
def keywords(
    text_or_texts: Iterable[Any],
    k: int = ...,
    *,
    max_words: int = ...,
    model: Model | None = ...,
    language: str | None = ...,
    keep: Iterable[str] = ...,
    analyzer: Analyzer | None = ...,
    progress: threads.Progress | None = ...,
) -> list[list[Keyword]]: ...
def keywords(
    text_or_texts: Any,
    k: int = 10,
    *,
    max_words: int = 3,
    model: Model | None = None,
    language: str | None = None,
    keep: Iterable[str] = (),
    analyzer: Analyzer | None = None,
    progress: threads.Progress | None = None,
) -> list[Keyword] | list[list[Keyword]]:
    """Return a text's keywords, best first, or such a list for each of many texts.

    Args:
        text_or_texts: one text, or any iterable of them.
        k: the most keywords for a text.
        max_words: the most words in a keyword. A hyphenated compound is one. From 3 up, a
            whole name may have as many as 6.
        model: a fitted ``Vectorizer`` or an ``Index``, to say how rare each word is. Without
            one, the texts say so, or else a lone text's sentences.
        language: such as "german". By default each text's own, found by its function words.
        keep: spellings that are one word and may be keywords, such as "C++".
        analyzer: what words are, and how they are stopped and stemmed, in place of the language's.
        progress: called with the number of texts done, and their total.

    >>> text = "Solar panels are cheap. A solar panel on the roof cuts bills."
    >>> [keyword.term for keyword in keywords(text, k=2)]
    ['Solar panels', 'roof cuts bills']
    """
    k = checks.whole_number("k", k)
    max_words = checks.whole_number("max_words", max_words, 1, MOST_WORDS)
    checks.progress(progress)
    tagger_of = taggers(language, analyzer, keep)
    model_idf = None if model is None else ModelIdf(model)

    def extract(tagged: TaggedTexts, idf: NDArray[np.float64] | None) -> list[list[Keyword]]:
        counts, found = tagged.keywords(FORMULA, idf, k, max_words)
        best = untracked_list(map(_keyword, found))
        return [best[start:end] for start, end in pairwise(accumulate(counts, initial=0))]

    def read(tagger: Tagger, texts: list[str]) -> TaggedTexts:
        # Sentences matter here only as the ends of phrases, and punctuation ends those anyway.
        texts = list(map(unwrapped, texts))
        return tagger.read(texts, list(map(line_breaks, texts)))

    def unaided(tagger: Tagger, texts: list[str]) -> list[list[Keyword]]:
        """Serve a lone text, or any texts if a model gives the IDF."""
        if model_idf:
            tagged = read(tagger, texts)
            return extract(tagged, model_idf(tagged, tagger.analyzer))
        text = unwrapped(texts[0])
        return extract(tagger.read([text], [[start for start, _ in sentence_spans(text)]]), None)

    lone = isinstance(text_or_texts, str) or text_input.is_missing(text_or_texts)
    texts = [text_input.text_of(text_or_texts, 0)] if lone else text_input.text_list(text_or_texts)
    check_lengths(texts)  # before the slower work on sentences
    if lone:
        return unaided(tagger_of(texts[0]), texts)[0]
    batch = Batch(texts, tagger_of, analyzer, model_idf.analyzer if model_idf else None)
    passes, done = 1 if model_idf or len(texts) == 1 else 2, 0

    def finished(chunk: Sized) -> None:
        nonlocal done
        done += len(chunk)
        if progress:
            progress(done // passes, len(texts))

    if passes == 1:
        found = batch.run(lambda chunk: unaided(*chunk), batch.chunks, finished)
    else:
        chunks = batch.run(lambda chunk: read(*chunk), batch.chunks, finished)
        idf = idf_of_texts(chunks)
        found = batch.run(lambda chunk: extract(chunk, idf(chunk)), chunks, finished)
    by_row = dict(zip(batch.rows, chain.from_iterable(found), strict=True))
    return list(map(by_row.__getitem__, range(len(texts))))
