"""Awkward but ordinary input, at two sizes: the time should grow no faster than the input."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

import tfidf_c
from benchmarks.harness import Inputs, Row, best_time, duration
from tfidf_c import Analyzer, Index, TfIdf, Vectorizer

STEP = 4  # from the small size to the large one
MOST_GROWTH = 2 * STEP  # leaving the caches costs up to this; N² would cost STEP × STEP
_TOO_QUICK = 0.02  # seconds: a shorter time is mostly noise


def _words(count: int, seed: int = 0) -> list[str]:
    return [f"w{rank}" for rank in (np.random.default_rng(seed).zipf(1.1, count) % 10**5).tolist()]


def _in_rows(words: list[str], each: int = 10) -> list[str]:
    return [" ".join(words[at : at + each]) + "." for at in range(0, len(words), each)]


def _document(size: int) -> list[str]:
    block = "\n".join(row.capitalize() for row in _in_rows(_words(200_000), 20))
    return [(block * (size // len(block) + 1))[:size]]


def _unspaced(first: str, last: str, size: int) -> list[str]:
    codes = np.random.default_rng(0).integers(ord(first), ord(last) + 1, size, np.uint32)
    return [codes[: size // len(last.encode())].tobytes().decode("utf-32-le")]


# Each makes its texts at a size, and has its large size.
INPUTS: dict[str, tuple[Callable[[int], list[str]], int]] = {
    "bytes in one document": (_document, 200_000_000),
    "bytes of letters with no space": (partial(_unspaced, "a", "z"), 1_000_000),
    "bytes of Chinese with no space": (partial(_unspaced, "一", "鿆"), 1_000_000),
    "accents on one letter": (lambda size: ["a" + "\u0301\u0323" * (size // 2)], 1_000_000),
    "empty rows": (lambda size: [""] * size, 1_000_000),
    "equal rows": (lambda size: ["Green tea with milk."] * size, 1_000_000),
    "terms with a long prefix": (
        lambda size: _in_rows([f"{'prefix' * 30}{number}" for number in range(size)], 2),
        100_000,
    ),
    "words that never repeat": (
        lambda size: _in_rows([f"w{number}x" for number in range(size)]),
        1_000_000,
    ),
}


def _vectorize(analyzer: Analyzer, texts: list[str]) -> object:
    vectorizer = Vectorizer(analyzer)
    return vectorizer.fit_transform([*texts, "tea"]), vectorizer.transform(texts)


def _index(texts: list[str]) -> object:
    index = Index()
    index.add(texts)
    return index.search(texts[0]), index.similar(0)


JOBS: dict[str, Callable[[list[str]], object]] = {
    "Vectorizer": partial(_vectorize, Analyzer()),
    "Vectorizer with every step": partial(
        _vectorize,
        Analyzer(ngrams=(1, 2), stop_words="english", stemmer="english", cjk="words", keep=["C++"]),
    ),
    "Index": _index,
    "neighbors": lambda texts: tfidf_c.neighbors(texts, 3),
    "groups": lambda texts: tfidf_c.groups(texts, 0.8),
    "pairs, first batch": lambda texts: next(tfidf_c.iter_pairs(texts, 0.8), None),
    "match": lambda texts: tfidf_c.match(texts, texts, analyzer=Analyzer()),
    "groups by Jaccard": lambda texts: tfidf_c.groups(
        texts, 0.8, measure="jaccard", analyzer=Analyzer.shingles(5)
    ),
    "passages": lambda texts: tfidf_c.passages("\n\n".join(texts)),
    "keywords": tfidf_c.keywords,
    "summarize": lambda texts: tfidf_c.summarize("\n\n".join(texts)),
}


def _seconds(job: Callable[[], object]) -> float:
    """Time one run: a second would find a small input's words remembered, and not a large one's."""
    return best_time(job, 1, warm_up=False)


def _growth(job: str, input: str, small: Callable[[], object], large: Callable[[], object]) -> Row:
    before, after = _seconds(small), _seconds(large)
    times, growth = f"{duration(before)} → {duration(after)}", after / before
    met = growth <= MOST_GROWTH or after < _TOO_QUICK
    return Row(job, input, times, "", f"{growth:.1f}×", f"at most {MOST_GROWTH}×", met)


def _query_rows(inputs: Inputs) -> Iterator[Row]:
    size = 10_000
    queries = [" ".join(_words(words, seed=1)) for words in (size // STEP, size)]
    for weighting in (tfidf_c.BM25(), TfIdf()):
        job = f"search by {type(weighting).__name__}"
        if inputs.wants(f"{job} words in a query"):
            index = Index(weighting=weighting)
            index.add(_in_rows(_words(2_000_000), 20))
            searches = (partial(index.search, query) for query in queries)
            yield _growth(job, f"{size // STEP:,} → {size:,} words in a query", *searches)


def rows(inputs: Inputs) -> Iterator[Row]:
    for job in JOBS.values():  # loads what each needs
        job(["Green tea.", "绿茶"])
    for kind, (make, size) in INPUTS.items():
        texts = cache(make)
        for name, job in JOBS.items():
            if inputs.wants(f"{name} {kind}"):
                jobs = (partial(job, texts(each)) for each in (size // STEP, size))
                yield _growth(name, f"{size // STEP:,} → {size:,} {kind}", *jobs)
    yield from _query_rows(inputs)
