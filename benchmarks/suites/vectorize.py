"""Vectorising, through ``Vectorizer`` and through the scikit-learn classes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import rjieba
from sklearn.feature_extraction import text as theirs

from benchmarks.harness import (
    Inputs,
    Row,
    added_memory,
    best_time,
    duration,
    megabytes,
    threads,
    versus,
)
from benchmarks.serial import THREADS, serial_share
from tfidf_c import Analyzer, Index, TfIdf, Vectorizer
from tfidf_c import sklearn as ours

GCIDE, LINUX, NAMES = "en_short_gcide", "en_long_linux", "names_orgs"
SLOW_PEER = 3  # seconds: a peer that takes longer is not timed again

# The job, its corpora, scikit-learn's options, the same for Vectorizer (if any), and the target.
FITS: list[tuple[str, list[str], dict[str, Any], dict[str, Any] | None, float]] = [
    ("words", [GCIDE, LINUX], {}, {}, 35),
    (
        "words, stop list, min_df, log tf",
        [GCIDE],
        {"stop_words": "english", "min_df": 2, "sublinear_tf": True},
        {"analyzer": Analyzer(stop_words="english"), "min_df": 2, "weighting": TfIdf(tf="log")},
        25,
    ),
    ("(1, 2)-grams", [GCIDE], {"ngram_range": (1, 2)}, {"analyzer": Analyzer(ngrams=(1, 2))}, 20),
    (
        "(1, 3)-grams, 50k features",
        [GCIDE],
        {"ngram_range": (1, 3), "max_features": 50_000},
        {"analyzer": Analyzer(ngrams=(1, 3)), "max_features": 50_000},
        20,
    ),
    (
        "char 3-grams",
        [NAMES],
        {"analyzer": "char_wb", "ngram_range": (3, 3)},
        {"analyzer": Analyzer.chars(3)},
        20,
    ),
    ("char_wb (2, 4)", [NAMES], {"analyzer": "char_wb", "ngram_range": (2, 4)}, None, 20),
    ("other alphabets", ["ru", "hi", "de"], {}, {}, 8),
    ("own token pattern", ["de"], {"token_pattern": r"\w+|\S"}, None, 1),
    ("own analyzer", ["de"], {"analyzer": str.split}, None, 1),
]
COLUMNS: dict[str, Callable[[list[str]], Any]] = {
    "Arrow": pa.array,
    "Polars": pl.Series,
    "pandas": partial(pd.Series, dtype="string[pyarrow]"),
}
MEMORY_JOBS = "words", "(1, 2)-grams", "(1, 3)-grams, 50k features"


def rows(inputs: Inputs) -> Iterator[Row]:
    texts = cache(inputs.texts)
    for section in _fits, _transforms, _chinese, _serial_shares, _growth, _memory:
        yield from section(inputs, texts)


def _peer_time(job: Callable[[], object]) -> float:
    first = best_time(job, 1, warm_up=False)
    return first if first > SLOW_PEER else best_time(job, warm_up=False)


def _fit_transform(make: Callable[..., Any], options: dict[str, Any], texts: list[str]) -> Any:
    vectorizer = make(**options)
    return vectorizer, vectorizer.fit_transform(texts)


def _sides(options: dict[str, Any], own: dict[str, Any] | None) -> Iterator[Any]:
    if own is not None:
        yield Vectorizer, own
    yield ours.TfidfVectorizer, options


def _fits(inputs: Inputs, texts: Callable[[str], list[str]]) -> Iterator[Row]:
    for job, corpora, options, own, target in FITS:
        for corpus in corpora if inputs.wants(f"fit_transform, {job}") else []:
            fit = partial(_fit_transform, texts=texts(corpus))
            peers = {"scikit-learn": _peer_time(partial(fit, theirs.TfidfVectorizer, options))}
            for make, settings in _sides(options, own):
                name, run = f"`{make.__name__}` fit_transform, {job}", partial(fit, make, settings)
                yield versus(name, corpus, best_time(run), peers, target)
                if job == "words":
                    with threads(1):
                        yield versus(f"{name}, one thread", corpus, best_time(run), peers, 25)
            for kind, make_column in COLUMNS.items() if job == "words" else []:
                run = partial(_fit_transform, Vectorizer, {}, make_column(texts(corpus)))
                name = f"`Vectorizer` fit_transform, words, from {kind}"
                yield versus(name, corpus, best_time(run), peers, 40)


def _one_by_one(vectorizer: Any, texts: list[str]) -> float:
    def run() -> None:
        for text in texts:
            vectorizer.transform([text])

    return best_time(run) / len(texts)


def _swapped_in(corpus: list[str]) -> Iterator[Row]:
    for make in theirs.TfidfVectorizer, theirs.CountVectorizer, theirs.HashingVectorizer:
        peer = make().fit(corpus)
        single = {"scikit-learn": _one_by_one(peer, corpus[::100])}
        fitted, name = ours.from_sklearn(peer), f"`from_sklearn` `{make.__name__}`, one text"
        yield versus(name, GCIDE, _one_by_one(fitted, corpus[::100]), single, 10)
        if hasattr(fitted, "vocabulary_"):
            time = _one_by_one(fitted, corpus[::100])
            yield versus(f"{name}, `vocabulary_` read", GCIDE, time, single, 10)


def _transforms(inputs: Inputs, texts: Callable[[str], list[str]]) -> Iterator[Row]:
    if inputs.wants("transform of words, of one document"):
        corpus = texts(GCIDE)
        peer = theirs.TfidfVectorizer().fit(corpus)
        whole = {"scikit-learn": _peer_time(lambda: peer.transform(corpus))}
        single = {"scikit-learn": _one_by_one(peer, corpus[::100])}
        for fitted in Vectorizer().fit(corpus), ours.TfidfVectorizer().fit(corpus):
            name = f"`{type(fitted).__name__}` transform"
            yield versus(name, GCIDE, best_time(partial(fitted.transform, corpus)), whole, 25)
            yield versus(f"{name}, one text", GCIDE, _one_by_one(fitted, corpus[::100]), single, 10)
    if inputs.wants("`from_sklearn` transform, one text"):
        yield from _swapped_in(texts(GCIDE))
    if inputs.wants("HashingVectorizer"):
        corpus = texts(GCIDE)
        peers = {"scikit-learn": _peer_time(lambda: theirs.HashingVectorizer().transform(corpus))}
        time = best_time(lambda: ours.HashingVectorizer().transform(corpus))
        yield versus("`HashingVectorizer` transform", GCIDE, time, peers, 10)


def _chinese(inputs: Inputs, texts: Callable[[str], list[str]]) -> Iterator[Row]:
    if inputs.wants(job := "`Vectorizer` fit_transform, Chinese"):
        corpus = texts("zh_docs")
        peer = theirs.TfidfVectorizer(tokenizer=rjieba.cut, token_pattern=None)
        peers = {"scikit-learn with rjieba": _peer_time(lambda: peer.fit_transform(corpus))}
        for cjk, target in ("grams", 4), ("words", 1):
            run = partial(_fit_transform, Vectorizer, {"analyzer": Analyzer(cjk=cjk)}, corpus)
            yield versus(f"{job} {cjk}", "zh_docs", best_time(run), peers, target)


def _serial_shares(inputs: Inputs, texts: Callable[[str], list[str]]) -> Iterator[Row]:
    def indexed(corpus: list[str]) -> Index:
        (index := Index()).add(corpus)
        return index

    jobs = {"fit_transform": partial(_fit_transform, Vectorizer, {}), "`Index.add`": indexed}
    for name, job in jobs.items():
        title = f"share of {name} that is serial or holds the GIL, on {THREADS} threads"
        for corpus in (GCIDE, LINUX) if inputs.wants(title) else []:
            share = serial_share(partial(job, texts(corpus)))
            yield Row(title, corpus, f"{share:.1%}", target="≤ 10%", met=share <= 0.1)


def _growth(inputs: Inputs, texts: Callable[[str], list[str]]) -> Iterator[Row]:
    if not inputs.wants("growth; bare scan"):
        return
    corpus = texts(GCIDE)
    tenth, whole, tenfold = (
        best_time(partial(_fit_transform, Vectorizer, {}, some))
        for some in (corpus[::10], corpus, corpus * 10)
    )
    for name, small, large in ("a tenth → all", tenth, whole), ("all → ten times", whole, tenfold):
        times, ratio = f"{duration(small)} → {duration(large)}", large / small
        yield Row("growth", f"{GCIDE}, {name}", times, "", f"{ratio:.1f}×", "≤ 12×", ratio <= 12)
    data = np.frombuffer(" ".join(corpus).encode(), np.uint8)
    scan = best_time(lambda: np.count_nonzero(data == 32))
    with threads(1):
        time = best_time(partial(_fit_transform, Vectorizer, {}, corpus))
    peer = f"NumPy counting spaces {duration(scan)}"
    yield Row("one thread against a bare scan", GCIDE, duration(time), peer, f"1/{time / scan:.0f}")


def _memory(inputs: Inputs, texts: Callable[[str], list[str]]) -> Iterator[Row]:
    def added(make: Any, options: dict[str, Any]) -> int:
        setup = (
            "import json, scipy.sparse\nfrom tfidf_c import Analyzer\n"
            f"from {make.__module__} import {make.__name__} as make\n"
            f"texts = [json.loads(line)['text'] for line in open({str(inputs.path(GCIDE))!r})]"
        )
        return added_memory(setup, f"v = make(**{options!r}); m = v.fit_transform(texts)")

    for job, _, options, own, _ in FITS:
        if job in MEMORY_JOBS and inputs.wants(f"memory, {job}"):
            peers = {"scikit-learn": added(theirs.TfidfVectorizer, options)}
            for make, settings in _sides(options, own):
                name = f"`{make.__name__}` added memory, {job}"
                yield versus(name, GCIDE, added(make, settings), peers, 2, megabytes)
