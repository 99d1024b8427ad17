"""Keywords. csrc/extract/keywords.c has the score."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, TypeVar, overload

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.pipeline import check_lengths
from tfidf_c._base import checks, text_input, threads
from tfidf_c._extract.idf import FORMULA, Idf, Model, ModelIdf, idf_of_texts
from tfidf_c._extract.reader import reader_for
from tfidf_c._extract.sentences import line_breaks, sentence_spans
from tfidf_c._native._objects import untracked_list
from tfidf_c._native.extract import Passages

Result = TypeVar("Result", bound=Sized)

MOST_WORDS = 16  # of a phrase; time and memory grow with it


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
    analyzer: Analyzer | None = ...,
    progress: threads.Progress | None = ...,
) -> list[list[Keyword]]: ...
def keywords(
    text_or_texts: Any,
    k: int = 10,
    *,
    max_words: int = 3,
    model: Model | None = None,
    analyzer: Analyzer | None = None,
    progress: threads.Progress | None = None,
) -> list[Keyword] | list[list[Keyword]]:
    """Return a text's keywords, best first, or such a list for each of many texts.

    Args:
        text_or_texts: one text, or any iterable of them.
        k: the most keywords for a text.
        max_words: the most words in a keyword. A hyphenated compound is one.
        model: a fitted ``Vectorizer`` or an ``Index``, to say how rare each word is. Without
            one, the texts say so, or else a lone text's sentences.
        analyzer: what words are, and how they are stopped and stemmed. The default suits
            English and Chinese.
        progress: called with the number of texts done, and their total.

    >>> text = "Solar panels are cheap. A solar panel on the roof cuts bills."
    >>> [keyword.term for keyword in keywords(text, k=2)]
    ['Solar panels', 'roof cuts bills']
    """
    k = checks.whole_number("k", k)
    max_words = checks.whole_number("max_words", max_words, 1, MOST_WORDS)
    checks.progress(progress)
    reader = reader_for(analyzer)
    model_idf = None if model is None else ModelIdf(model, reader)
    idf: Idf | None = model_idf

    def extract(passages: Passages) -> list[list[Keyword]]:
        found = passages.keywords(FORMULA, idf(passages) if idf else None, k, max_words)
        terms = map(" ".join, map(str.split, found.written))
        best = untracked_list(map(_keyword, zip(terms, found.scores, strict=True)))
        return [best[start:end] for start, end in pairwise(accumulate(found.counts, initial=0))]

    def read(texts: list[str]) -> Passages:
        # Sentences matter here only as the ends of phrases, and punctuation ends those anyway.
        return reader.read(texts, list(map(line_breaks, texts)))

    def alone(text: str) -> list[Keyword]:
        if idf:
            return extract(read([text]))[0]
        return extract(reader.read([text], [[start for start, _ in sentence_spans(text)]]))[0]

    lone = isinstance(text_or_texts, str) or text_input.is_missing(text_or_texts)
    texts = [text_input.text_of(text_or_texts, 0)] if lone else text_input.text_list(text_or_texts)
    check_lengths(texts)  # before the slower work on sentences
    if lone:
        return alone(texts[0])
    analyzers = analyzer, model_idf and model_idf.analyzer
    threaded = not any(it and callable(it.tokens) for it in analyzers)
    passes = _Passes(1 if idf or len(texts) == 1 else 2, len(texts), progress, threaded)
    if len(texts) == 1:
        found = passes.run(lambda text: [alone(text)], texts)
    elif idf:
        found = passes.run(lambda chunk: extract(read(chunk.rows)), text_input.chunks(texts))
    else:
        chunks = passes.run(lambda chunk: read(chunk.rows), text_input.chunks(texts))
        idf = idf_of_texts(chunks)
        found = passes.run(extract, chunks)
    return list(chain.from_iterable(found))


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
