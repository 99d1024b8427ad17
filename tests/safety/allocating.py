"""The operations in which each of the core's allocations is failed in turn."""

import os
import pickle
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tests.corpus import zipf_texts
from tests.join.matrices import JOINS, random_matrix
from tests.safety.operations import OBJECTS, OF_TEXTS
from tfidf_c import Analyzer, Index, Query, TfIdf, Vectorizer, pairs
from tfidf_c._base import threads
from tfidf_c._extract.idf import FORMULA
from tfidf_c._extract.sentences import sentence_spans
from tfidf_c._extract.tagger import taggers
from tfidf_c._join import engine, screening
from tfidf_c._native.base import lib
from tfidf_c._native.counter import LIST_POSITIONS
from tfidf_c._search import snapshot_of
from tfidf_c._search.store import blobs

TEXTS = ["The joys of C++, e\u0301te\u0301 ½ 我们喝牛奶 run0 猫0", *zipf_texts(40, words=8)]
RUNS = ["น้ำที่ผู้ใช้ 小猫喝牛奶", "牛奶 ที่นี่"]
SHAPES = ["the cats ran", "a b getName C++ 我的猫 e\u0301\u0323\u0301\u0323", "new cats"]
UNEVEN = [" ".join(text.split()[: row % 25]) for row, text in enumerate(zipf_texts(200, words=24))]
PAGES = [{"a": text, "b": "the running dogs"} for text in UNEVEN[:7] + UNEVEN[26:31]]
ENGLISH = Analyzer.language("english")


class Case(NamedTuple):
    make: Callable  # what the operation is given, which a failure must leave as it was
    operation: Callable
    constants: tuple = ()  # (module, name, value): these send a small input down a large one's path


def changing(change):
    """Return an operation whose result is the object after the change."""

    def operation(made):
        change(made)
        allocations_left = lib.tfidf_fail_allocation(0)
        changed = pickle.dumps(made)
        lib.tfidf_fail_allocation(allocations_left)
        return changed

    return operation


def fitted_in_batches(texts):
    with threads.alone():
        return Vectorizer().partial_fit(texts).partial_fit(["elm fir"]).transform(texts)


def positions(analyzer):
    return analyzer.pipeline.borrow(SHAPES, LIST_POSITIONS).listing().spelled_out()


def tagged():
    text = " ".join(f"Red w{number} valves leak." for number in range(300))
    return taggers("english", None)(text).read([text], [[at for at, _ in sentence_spans(text)]])


def small(kind):
    return partial(OBJECTS[kind][0], TEXTS)


def uneven_index(norm):
    index = Index(weighting=TfIdf(norm=norm))
    index.add(UNEVEN)
    return index


def fielded_index():
    index = Index(Analyzer(stop_words=["the", "of"]), fields={"title": 2, "body": 1})
    pages = [{"title": "a b the of", "body": "d abcde"}, {"body": "a b c d"}] * 30
    index.add(pages, metadata=[{"n": n % 3} for n in range(60)])
    return index


def index_on_disk():
    if not Path("original").exists():
        with Index.open("original", ENGLISH, fields={"a": 2, "b": 1}) as index:
            index.add(PAGES, list("abcdefghijkl"))
            index.delete(["a"])
    return Index.open(shutil.copy("original", "index"))


def long_terms(cache_mb):
    with suppress(FileNotFoundError):
        os.remove("long")
    index = Index.open("long", cache_mb=cache_mb)
    index.add(["the pump" if row % 9 else "the rare valve pump" for row in range(600)])
    return index


def queried(text, index):
    query = Query(text, typos=True)
    return index.search(query, 1), index.facets("n", query)


def mixed_matrix():
    """Return short rows, long ones and equal ones."""
    matrix = sparse.vstack([random_matrix(60, 600), np.ones((2, 600)), np.eye(1, 600)[[0] * 20]])
    return matrix + sparse.eye(*matrix.shape, 500)


def family(title, make, operations, constants=()):
    return {f"{title}: {name}": Case(make, each, constants) for name, each in operations.items()}


CHANGES = {
    "Vectorizer": {
        "fit": lambda vectorizer: vectorizer.fit(TEXTS[:9]),
        "fit_transform": lambda vectorizer: vectorizer.fit_transform(TEXTS[:9]),
        "partial_fit": lambda vectorizer: vectorizer.partial_fit(["new", *TEXTS]),
    },
    "cosine Index": {"add": lambda index: index.add(TEXTS, [f"id{2 * n}" for n in range(41)])},
    "BM25 Index": {"delete": lambda index: index.delete([f"id{n}" for n in range(30)])},
}
OF_AN_UNEVEN_INDEX = {
    "replace": lambda index: index.add(UNEVEN[:150], ids=range(150)),
    "delete": lambda index: index.delete(range(150)),
    "search": lambda index: index.search("été0 кот0 cat1 run4"),
    "search all": lambda index: index.search("été0 cat0", require_all=True),
    "similar": lambda index: index.similar(13),
}
OF_LONG_TERMS = {
    "one": lambda index: index.search("pump"),
    "any": lambda index: (index.search("rare the"), index.search("the pump")),
    "all": lambda index: index.search("rare the", require_all=True),
    "typed": lambda index: (index.search(Query('"the rare" -pump')), index.search(Query("p*"))),
    "phrase": lambda index: index.search(Query('"valve pump"')),
}
OF_AN_INDEX_ON_DISK = {
    "replace": lambda index: index.add(PAGES[:4], list("abcd")),
    "compact": lambda index: index.compact(),
    "phrase": lambda index: index.search(Query('"the running" été0'), 2),
    "similar": lambda index: index.similar("c", 2),
    "vocabulary": lambda index: snapshot_of(index).vocabulary().df,
}
QUERIES = '"a b" -"b c"~1 (d* OR abcde~2)', 'title:a* "the of"', "abcdf", "(-a OR title:b-c)^2"
ANALYZERS = {
    "English": ENGLISH,
    "every step": ENGLISH.replace(
        identifiers=True, stop_words=["a b", "the", "的"], keep=["C++"], cjk="words"
    ),
    "shingles": Analyzer.shingles(2),
}
TAGGED = cache(tagged)  # which does not pickle
KEYED_JOINS = {
    name: join if name in ("match", "one to one") else partial(join, keys=[1] * 82)
    for name, join in JOINS.items()
}
LARGE_JOINS = (engine, "PREFIXES_FROM", -1), (engine, "CHAINS_FROM", -1)

CASES = {
    # link makes thousands of allocations, all in kernels that resolve and match call too.
    **family("texts", lambda: TEXTS, {name: OF_TEXTS[name] for name in OF_TEXTS if name != "link"}),
    "screen": Case(
        lambda: ["oak elm", "elm oak oak", "fir"],
        partial(pairs, threshold=0.8, measure="jaccard"),
        ((screening, "LEAST_CHARACTERS", 1),),
    ),
    "far from ASCII": Case(lambda: ["फ़ल और पानी " * 9] * 3, OF_TEXTS["fit_transform"]),
    "runs": Case(lambda: Vectorizer().fit(RUNS), lambda fitted: fitted.transform(RUNS)),
    "batches": Case(lambda: ["oak elm"] * 40, fitted_in_batches),
    "long keywords": Case(list, lambda _: TAGGED().keywords(FORMULA, None, 5, 3)),
    "long summary": Case(
        list, lambda _: TAGGED().summary(FORMULA, None, [True] * 300, 3, [0] * 300, 0)
    ),
    **{f"positions: {name}": Case(lambda it=it: it, positions) for name, it in ANALYZERS.items()},
    **{
        f"{kind}: {name}": Case(small(kind), partial(read, texts=TEXTS))
        for kind, (_, readings) in OBJECTS.items()
        for name, read in readings.items()
    },
    **{
        f"{kind}: {name}": Case(small(kind), changing(change))
        for kind, changes in CHANGES.items()
        for name, change in changes.items()
    },
    **family("uneven index", partial(uneven_index, None), OF_AN_UNEVEN_INDEX),
    **family("uneven cosine index", partial(uneven_index, "l2"), OF_AN_UNEVEN_INDEX),
    **family("on disk", index_on_disk, OF_AN_INDEX_ON_DISK, ((blobs, "SMALL_BLOB", 0),)),
    **family("long terms", partial(long_terms, 128), OF_LONG_TERMS),
    **family("long terms, no cache", partial(long_terms, 0), OF_LONG_TERMS),
    **family("query", fielded_index, {text: partial(queried, text) for text in QUERIES}),
    **family("matrix", mixed_matrix, KEYED_JOINS, LARGE_JOINS),
}
