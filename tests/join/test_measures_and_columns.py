"""Jaccard, containment and weighted columns, from texts and tables."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tfidf_c import (
    Analyzer,
    Index,
    TfIdf,
    Vectorizer,
    groups,
    iter_pairs,
    match,
    neighbors,
    pairs,
)
from tfidf_c._base import text_input
from tfidf_c._join import engine
from tfidf_c.reference import joins as reference

PARCELS = ["Parcel arrived damaged", "My parcel arrived damaged and wet", "Parcel arrived early"]
SHOPS = [
    {"name": "Kiko", "address": "Unit 4 Harbourside Retail Park Hull"},
    {"name": "Zest", "address": "Unit 4 Harbourside Retail Park Hull"},
    {"name": "Kiko", "address": "Harbourside Hull"},
]
WEIGHTS = {"name": 3, "address": 1}
TABLES = [list, pd.DataFrame, pl.DataFrame, pa.Table.from_pylist]


def random_texts(count, seed=0, words=30):
    random = np.random.default_rng(seed)
    numbers = (random.zipf(1.3, random.integers(0, 9)) % words for _ in range(count))
    return [" ".join(f"w{number}" for number in text) for text in numbers]


def test_containment_is_the_share_of_the_smaller_row():
    assert list(pairs(PARCELS, 0, measure="containment"))[:2] == [(0, 1, 1.0), (0, 2, 2 / 3)]


def test_containment_in_match_is_the_share_of_the_query():
    words = {"measure": "containment", "analyzer": Analyzer()}
    assert match(PARCELS[:1], PARCELS[1:], 2, **words).score.tolist() == [1, 2 / 3]
    assert match(PARCELS[1:2], PARCELS[:1], **words).score == 0.5


def test_a_threshold_of_one_third_finds_a_jaccard_of_one_third():
    assert list(pairs(["oak elm", "elm fir"], 1 / 3, measure="jaccard")) == [(0, 1, 1 / 3)]


@pytest.mark.parametrize("measure", ["jaccard", "containment"])
@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer.shingles(2)])
@pytest.mark.parametrize("small_steps", [False, True])
def test_sets_of_terms_equal_brute_force(measure, analyzer, small_steps, monkeypatch):
    if small_steps:
        monkeypatch.setattr(text_input, "SMALLEST_CHUNK", 200)
        monkeypatch.setattr(engine, "CHAINS_FROM", -1)
    texts = random_texts(120, words=300)
    rows = [dict.fromkeys(analyzer(text), 1.0) for text in texts]
    options = {"measure": measure, "analyzer": analyzer, "weighting": TfIdf(idf="probabilistic")}
    assert list(pairs(iter(texts), 0.3, **options)) == reference.pairs(rows, 0.3, None, measure)
    assert list(neighbors(texts, 2, **options)) == reference.neighbors(rows, 2, measure=measure)
    for linkage in ("center", "connected"):
        found = groups(texts, 0.6, linkage=linkage, **options)
        expected = reference.groups(rows, 0.6, linkage, None, measure)
        assert list(zip(found.label, found.score, strict=True)) == expected
    expected = reference.match(rows[:50], rows[50:], 2, measure=measure)
    assert list(match(texts[:50], texts[50:], 2, **options)) == expected
    index = Index(analyzer, TfIdf())
    index.add(texts[50:])
    assert list(match(texts[:50], index, 2, measure=measure)) == expected


@pytest.mark.parametrize("texts", [[], [""], ["oak", "elm"]])
def test_texts_that_share_no_term_make_no_pair(texts):
    options = {"measure": "containment", "analyzer": Analyzer.shingles(5)}
    assert not pairs(texts, 0, **options) and not match(texts, ["yew"], **options)
    assert groups(texts, 0, **options).score.tolist() == list(map(bool, texts))


def test_a_word_said_many_times_does_not_make_a_pair():
    texts = [
        f"{text} {'ha ' * 12}" for text in ("we sell my old red bike", "a cake recipe is wanted")
    ]
    assert pairs(texts, 0.8, weighting=TfIdf()) and not pairs(texts, 0.8)
    assert not list(iter_pairs(texts, 0.8)) and not neighbors(texts, 1, 0.8)
    assert groups(texts, 0.8).label.tolist() == [0, 1]


@pytest.mark.parametrize("table", TABLES)
def test_a_weighted_name_outweighs_a_shared_address(table):
    assert groups(table(SHOPS), 0.7, columns=WEIGHTS).label.tolist() == [0, 1, 0]


@pytest.mark.parametrize("weights", [(3, 1), (0.2, 7), (1, 1)])
def test_weighted_columns_equal_brute_force(weights):
    table = {"a": random_texts(60, 1), "b": random_texts(60, 2)}
    by_column = [
        Vectorizer(weighting=TfIdf(tf="log")).fit_transform(texts).toarray().tolist()
        for texts in table.values()
    ]
    rows = [
        reference.weighted_row([dict(enumerate(cell)) for cell in cells], weights)
        for cells in zip(*by_column, strict=True)
    ]
    columns = dict(zip(table, weights, strict=True))
    assert list(pairs(table, 0.4, columns=columns)) == reference.pairs(rows, 0.4)


def test_a_word_counts_only_in_its_own_column():
    table = [{"a": "oak", "b": "elm"}, {"a": "elm", "b": "oak"}, {"a": "oak", "b": "fir"}]
    assert list(pairs(table, 0, columns=["a", "b"], measure="jaccard")) == [(0, 2, 1 / 3)]


def test_columns_may_have_another_name_on_each_side():
    right = [{"title": "Zest", "address": "Hull"}, {"title": "Kiko", "address": "Hull"}]
    found = match(SHOPS, right, columns={("name", "title"): 3, "address": 1})
    assert found.right.tolist() == [1, 0, 1]


def test_a_cell_is_the_same_text_whatever_its_type():
    left = [{"year": 1999.0, "day": datetime.datetime(2020, 1, 2), "tags": ["x", "y"]}]
    right = [{"year": "1999", "day": "2020-01-02", "tags": "y x"}]
    assert match(left, right, columns=list(left[0])).score.tolist() == [1]


def test_keys_may_name_columns():
    table = [{"name": "tea", "city": city, "n": 1} for city in ("Hull", "York", "Hull", "", "")]
    for keys in ("city", ["city", "n"]):
        assert list(pairs(table, 1, columns="name", keys=keys)) == [(0, 2, 1.0)]
    right = [{"name": "tea", "town": "York"}]
    assert list(match(table, right, columns="name", keys=("city", "town"))) == [(1, 0, 1.0)]


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        (SHOPS, {"columns": ["nom"]}, "no column 'nom'"),
        (SHOPS, {"columns": []}, "columns is empty"),
        (SHOPS, {"columns": {"name": -1}}, "the weight of 'name'"),
        (SHOPS, {"columns": {"name": 0}}, "above 0"),
        (SHOPS, {"columns": WEIGHTS, "measure": "jaccard"}, "unweighted"),
        (PARCELS, {"columns": WEIGHTS}, "list of dicts"),
        (PARCELS, {"measure": "dice"}, "measure must be one of"),
        ({"a": ["x"], "b": []}, {"columns": "a"}, "differ in length"),
    ],
)
def test_bad_arguments_name_their_cause(items, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pairs(items, 0.5, **options)
