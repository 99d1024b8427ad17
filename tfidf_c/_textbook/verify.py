"""Checking the C core against the reference, on the user's own texts."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfidf_c import reference
from tfidf_c._analysis import Analyzer
from tfidf_c._base import checks, text_input
from tfidf_c._base.text_input import Texts
from tfidf_c._counts.counting import count
from tfidf_c._counts.sparse import to_csr
from tfidf_c._join import pairs
from tfidf_c._native.counter import Rows
from tfidf_c._search import Index
from tfidf_c._textbook import steps
from tfidf_c._vectorize.model import Model
from tfidf_c._weighting import BM25, TfIdf, Weighting

TOLERANCE = 1e-9

# The sample, which the reference gets through in a few seconds.
_MOST_TEXTS = 200
_MOST_CHARACTERS = 200_000
_DENSE_TEXTS = 30
_PAIRS_FROM = 0.05  # low, so that a sample of unrelated texts still has pairs
_QUERY_CHARACTERS = 60

Differences = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Verification:
    """Each stage's largest difference: infinite where terms, rows or their order differ."""

    differences: dict[str, float]

    @property
    def ok(self) -> bool:
        return all(difference <= TOLERANCE for difference in self.differences.values())


def verify(
    texts: Texts, *, analyzer: Analyzer = Analyzer(), weighting: Weighting = TfIdf()
) -> Verification:
    """Run the C core and the plain-Python reference on the texts, and compare each stage.

    Of many or long texts, it takes an even sample and the start of each.

    >>> verify(["the cat sat", "小猫喜欢牛奶"]).ok
    True
    """
    checks.instance("analyzer", analyzer, Analyzer)
    checks.instance("weighting", weighting, TfIdf, BM25)
    if analyzer.tokens == "given":
        raise ValueError('verify reads texts, so its analyzer cannot have tokens="given"')
    sample = _evenly(text_input.text_list(texts), _MOST_TEXTS)
    if not sample:
        raise ValueError("there are no texts to verify on")
    if sum(map(len, sample)) > _MOST_CHARACTERS:
        sample = [text[: _MOST_CHARACTERS // len(sample)] for text in sample]
    differences = dict(_textbook(_evenly(sample, _DENSE_TEXTS)))
    for stage in _STAGES:
        differences.update(stage(sample, analyzer, weighting))
    return Verification(differences)


def _evenly(texts: list[str], most: int) -> list[str]:
    return texts[:: max(1, math.ceil(len(texts) / most))]


def _difference(ours: Any, theirs: Any) -> float:
    a, b = np.asarray(ours, float).ravel(), np.asarray(theirs, float).ravel()
    return float(np.abs(a - b).max(initial=0)) if a.shape == b.shape else math.inf


def _unless_equal(ours: object, theirs: object) -> float:
    return 0.0 if ours == theirs else math.inf


def _textbook(texts: list[str]) -> Differences:
    texts = [text.replace("\0", " ") for text in texts]  # strtok_r cannot read past a NUL
    tokens = [reference.tokenize(text) for text in texts]
    yield "tokenize", _unless_equal([steps.tokenize(text) for text in texts], tokens)
    vocabulary = list(dict.fromkeys(token for row in tokens for token in row))
    tf: Any = [reference.compute_tf(row, vocabulary) for row in tokens]
    yield "tf", _difference([steps.compute_tf(row, vocabulary) for row in tokens], tf)
    idf = reference.compute_idf(tf)
    yield "idf", _difference(steps.compute_idf(tf), idf)
    weights = reference.compute_tfidf(tf, idf)
    yield "tfidf", _difference(steps.compute_tfidf(tf, idf), weights)
    yield "bm25", _difference(steps.compute_bm25(tf, idf), reference.compute_bm25(tf, idf))
    neighbours = list(zip(weights, weights[1:] + weights[:1], strict=True))
    ours = [steps.cosine_sim(*pair) for pair in neighbours]
    yield "cosine", _difference(ours, [reference.cosine_sim(*pair) for pair in neighbours])


def _vectorizing(texts: list[str], analyzer: Analyzer, weighting: Weighting) -> Differences:
    theirs = [reference.analyze(text, analyzer) for text in texts]
    yield "analyze", _unless_equal([analyzer(text) for text in texts], theirs)
    tally = count(texts, analyzer.pipeline)
    matrix = Model(analyzer, weighting, np.dtype(float), tally.vocabulary).weigh(tally)
    terms, vectors = reference.vectorize(texts, analyzer, weighting)
    ours = tally.vocabulary.terms.tolist()
    layout = [[ours[column] for column in row.indices] for row in matrix]
    same = ours == terms and layout == list(map(list, vectors))
    weights = [weight for vector in vectors for weight in vector.values()]
    yield "vectorize", _difference(matrix.data, weights) if same else math.inf


def _searching(texts: list[str], analyzer: Analyzer, weighting: Weighting) -> Differences:
    queries = [text[:_QUERY_CHARACTERS] for text in _evenly(texts, _DENSE_TEXTS)]
    documents = [reference.analyze(text, analyzer) for text in texts]
    terms = [reference.analyze(query, analyzer) for query in queries]
    differences = []
    for each in (weighting, BM25()):
        index = Index(analyzer, each)
        index.add(texts)
        ours = index.search_many(queries)
        theirs = [
            (left, right, score)
            for left, hits in enumerate(reference.search(documents, terms, each))
            for right, score in hits
        ]
        same = [hit[:2] for hit in ours] == [hit[:2] for hit in theirs]
        differences.append(
            _difference(ours.score, [hit[2] for hit in theirs]) if same else math.inf
        )
    yield "search", max(differences)


def _pairing(texts: list[str], analyzer: Analyzer, weighting: Weighting) -> Differences:
    # Both sides get the reference's weights, so that ties fall alike.
    terms, vectors = reference.vectorize(texts, analyzer, weighting)
    columns = {term: column for column, term in enumerate(terms)}
    rows = Rows(
        np.cumsum([0, *map(len, vectors)]),
        np.array([columns[term] for vector in vectors for term in vector], np.int32),
        np.array([weight for vector in vectors for weight in vector.values()], float),
    )
    ours = list(pairs(to_csr(rows, len(terms)), _PAIRS_FROM))
    theirs = reference.pairs(vectors, _PAIRS_FROM)
    same = [pair[:2] for pair in ours] == [pair[:2] for pair in theirs]
    yield "pairs", _difference(ours, theirs) if same else math.inf


_Stage = Callable[[list[str], Analyzer, Weighting], Differences]
_STAGES: list[_Stage] = [_vectorizing, _searching, _pairing]
