"""Keywords. csrc/extract/keywords.c has the score."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.pipeline import check_lengths
from tfidf_c._base import checks, text_input, threads
from tfidf_c._base.naming import public
from tfidf_c._extract.idf import FORMULA, Model, ModelIdf, idf_of_texts
from tfidf_c._extract.lines import line_breaks, unwrapped
from tfidf_c._extract.sentences import sentence_spans
from tfidf_c._extract.tagger import Tagger, by_tagger, taggers
from tfidf_c._native._objects import untracked_list
from tfidf_c._native.extract import TaggedTexts

Result = TypeVar("Result", bound=Sized)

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
    analyzers = analyzer, model_idf and model_idf.analyzer
    threaded = not any(it and callable(it.tokens) for it in analyzers)
    once = bool(model_idf) or len(texts) == 1
    passes = _Passes(1 if once else 2, len(texts), progress, threaded)
    rows, tasks = by_tagger(texts, tagger_of)
    if once:
        found = passes.run(lambda task: unaided(*task), tasks)
    else:
        chunks = passes.run(lambda task: read(*task), tasks)
        idf = idf_of_texts(chunks)
        found = passes.run(lambda chunk: extract(chunk, idf(chunk)), chunks)
    by_row = dict(zip(rows, chain.from_iterable(found), strict=True))
    return list(map(by_row.__getitem__, range(len(texts))))


@dataclass
class _Passes:
    """Goes over the texts a number of times, and tells of progress as if once."""

    count: int
    total: int
    progress: threads.Progress | None
    threaded: bool  # users' tokenizers run on the caller's thread alone
    done: int = 0

    def run(self, work: Callable[[Any], Result], tasks: Iterable[Any]) -> list[Result]:
        if self.threaded:
            return threads.run(work, tasks, self._finished)
        return [self._finished(work(task)) for task in tasks]

    def _finished(self, result: Result) -> Result:
        self.done += len(result)
        if self.progress:
            self.progress(self.done // self.count, self.total)
        return result
