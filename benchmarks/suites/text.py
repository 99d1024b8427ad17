"""The scanner under other rules than the default: patterns, stems, scripts and options."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import bm25s
import Stemmer
from sklearn.feature_extraction import text as theirs

from benchmarks.harness import Inputs, Row, best_time, duration, versus
from tfidf_c import Analyzer, Vectorizer
from tfidf_c import sklearn as ours

GCIDE, LINUX = "en_short_gcide", "en_long_linux"
PATTERNS = r"\b\w+\b", r"\w{1,}", "[a-zA-Z]+", r"\S+", r"\b[a-z]{3,}\b"
MOST_FOR_AN_OPTION = 1.5  # times as long as without it

Texts = Callable[[str], list[str]]


def rows(inputs: Inputs) -> Iterator[Row]:
    texts = cache(inputs.texts)
    for group in _patterns, _stems, _scripts, _options:
        yield from group(inputs, texts)


def _time(make: Callable[..., Any], texts: list[str], **options: Any) -> float:
    once = make is theirs.TfidfVectorizer and sum(map(len, texts)) > 10**7
    return best_time(lambda: make(**options).fit_transform(texts), 1 if once else 3, not once)


def _patterns(inputs: Inputs, texts: Texts) -> Iterator[Row]:
    jobs: dict[str, dict[str, Any]] = {f"token_pattern={p}": {"token_pattern": p} for p in PATTERNS}
    jobs["tokenizer=str.split"] = {"tokenizer": str.split, "token_pattern": None}
    for name, options in jobs.items():
        for corpus in (GCIDE, LINUX) if inputs.wants(job := f"fit_transform, `{name}`") else ():
            peers = {"scikit-learn": _time(theirs.TfidfVectorizer, texts(corpus), **options)}
            time = _time(ours.TfidfVectorizer, texts(corpus), **options)
            yield versus(job, corpus, time, peers, 20)


def _stems(inputs: Inputs, texts: Texts) -> Iterator[Row]:
    stemmer = Stemmer.Stemmer("english")
    tokenize = partial(bm25s.tokenize, stopwords="en", stemmer=stemmer, show_progress=False)
    job = "fit_transform, stop words and stemmer"
    for corpus in (GCIDE, LINUX) if inputs.wants(job) else ():
        peers = {"bm25s.tokenize": best_time(partial(tokenize, texts(corpus)), 2, warm_up=False)}
        time = _time(Vectorizer, texts(corpus), analyzer=Analyzer.language("english"))
        yield versus(job, corpus, time, peers, 20)


def _scripts(inputs: Inputs, texts: Texts) -> Iterator[Row]:
    for script, corpus in ("Thai", "th"), ("Greek", "el"):
        if inputs.wants(job := f"fit_transform, {script}"):
            peers = {"scikit-learn": _time(theirs.TfidfVectorizer, texts(corpus))}
            for make in Vectorizer, ours.TfidfVectorizer:
                yield versus(
                    f"`{make.__name__}` {job}", corpus, _time(make, texts(corpus)), peers, 8
                )


def _options(inputs: Inputs, texts: Texts) -> Iterator[Row]:
    for option, corpus in ("identifiers", LINUX), ("identifiers", "ru"), ("simplify", "zh_docs"):
        if inputs.wants(job := f"fit_transform, `{option}=True`"):
            without, time = (
                _time(Vectorizer, texts(corpus), analyzer=Analyzer().replace(**{option: on}))
                for on in (False, True)
            )
            ratio, target = time / without, f"at most {MOST_FOR_AN_OPTION}×"
            cells = duration(time), f"without: {duration(without)}", f"{ratio:.2f}× as long", target
            yield Row(job, corpus, *cells, ratio <= MOST_FOR_AN_OPTION)
