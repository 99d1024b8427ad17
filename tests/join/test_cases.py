"""Known answers, on texts."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from tfidf_c import (
    BM25,
    Analyzer,
    TfIdf,
    Vectorizer,
    groups,
    iter_pairs,
    match,
    neighbors,
    pairs,
)
from tfidf_c._join.blocks import block_pairs
from tfidf_c._native.join import Joiner

CHAIN = ["amber birch", "birch cedar", "cedar dune", "dune ember"]
SHOPS = ["Maple Bakery", "Harbor Garage", "maple bakers", "Harbour garage Ltd", "", "Oak Bakery"]


def test_equal_texts_score_exactly_one():
    assert list(pairs(["oak elm fir"] * 2, 1.0)) == [(0, 1, 1.0)]


def test_tied_neighbors_go_to_the_earliest_other_row():
    assert list(neighbors(["green tea"] * 3, k=1)) == [(0, 1, 1.0), (1, 0, 1.0), (2, 0, 1.0)]


def test_no_row_has_its_pairs_capped():
    expected = [(i, j, 1.0) for i in range(25) for j in range(i + 1, 25)]
    assert list(pairs(["green tea"] * 25, 0.9)) == expected


@pytest.mark.parametrize("linkage", ["center", "connected"])
def test_one_name_200_000_times_is_one_group(linkage):
    found = groups(["Maple Bakery"] * 200_000, 0.8, linkage=linkage)
    assert not found.label.any() and (found.score == 1).all()
    assert found.representatives.tolist() == [0]


def test_one_name_200_000_times_has_its_first_rows_as_neighbors():
    found = neighbors(["Maple Bakery"] * 200_000, k=2)
    assert found.right.tolist() == [1, 2, 0, 2] + [0, 1] * 199_998


def test_rows_that_all_tie_are_searched_once():
    found = neighbors([f"item {number}" for number in range(200_000)], k=1)
    assert found.right.tolist() == [1] + [0] * 199_999


@pytest.mark.parametrize("between", [65_534, 65_535])
def test_a_row_is_found_again_after_as_many_searches_as_16_bits_count(between, set_threads):
    set_threads(1)
    queries = sparse.eye(2, format="csr")[[0, *[1] * between, 0]]
    assert block_pairs(queries, sparse.eye(2), 0.5).right.tolist() == queries.indices.tolist()


def test_equal_names_match_one_to_one_in_order():
    found = match(["tea"] * 100_000, ["tea"] * 70_000, one_to_one=True)
    assert found.left.tolist() == found.right.tolist() == list(range(70_000))


@pytest.fixture
def loads(monkeypatch):
    """The work that each search of the core reports, as a share of a task's cap."""
    seen, search = [], Joiner.search

    def spy(*arguments):
        found, load = search(*arguments)
        seen.append(load)
        return found, load

    monkeypatch.setattr(Joiner, "search", spy)
    return seen


@pytest.mark.parametrize(
    ("queries", "reference"),
    [
        (["green tea"] + ["green tea bag"] * 2999, ["green tea"] * 3000),
        ([f"a{n} b{n}" for n in range(3000)], [f"b{n} a{n + 1}" for n in range(3000)]),
    ],
    ids=["equal rows", "overlapping rows"],
)
def test_rows_that_displace_each_other_in_turn_take_few_searches(queries, reference, loads):
    words = {"analyzer": Analyzer(), "weighting": TfIdf(idf="none")}
    found = match(queries, reference, one_to_one=True, **words)
    assert found.left.tolist() == found.right.tolist() == list(range(3000))
    assert len(loads) < 300


def test_a_short_query_does_not_read_a_long_row_whole(loads):
    queries = [f"w{n} w{n + 1}" for n in range(1000)]
    work = []
    for length in (1001, 100_000):
        loads.clear()
        long = " ".join(f"w{n}" for n in range(length))
        assert len(match(queries, [long], analyzer=Analyzer())) == 1000
        work.append(sum(loads))
    assert work[1] < 2 * work[0]


def test_connected_groups_chain_and_centered_ones_do_not():
    connected = groups(CHAIN, 0.3, linkage="connected")
    assert connected.label.tolist() == [0, 0, 0, 0]
    assert connected.score[[0, 3]].tolist() == [1, 0]
    assert groups(CHAIN, 0.3).label.tolist() == [0, 0, 2, 2]


def test_digits_and_short_words_count():
    assert 0 < match(["Depot 12"], ["Depot 47"]).score[0] < 1
    assert match(["K9"], ["K9"]).score.tolist() == [1]


def test_chinese_characters_count():
    assert 0 < match(["青松茶叶 Ltd"], ["白云轮胎 Ltd"]).score[0] < 0.5


@pytest.mark.parametrize("weighting", [TfIdf(), TfIdf(tf="log", idf="plain"), BM25()])
def test_a_query_scores_the_same_alone_and_among_others(weighting):
    alone = match(["maple bakers"], SHOPS[:2], weighting=weighting)
    among = match(["maple syrup", "maple bakers", "zinc"] * 50, SHOPS[:2], weighting=weighting)
    assert [(right, score) for left, right, score in among if left == 1] == [(0, alone.score[0])]


def test_unknown_terms_count_in_a_querys_length():
    reference = ["maple bakery", "harbor garage"]
    found = match(["maple bakery equipment leasing"], reference, analyzer=Analyzer())
    assert found.score[0] == pytest.approx(0.556451, abs=1e-6)


@pytest.mark.parametrize("weighting", [TfIdf(), TfIdf(idf="df_plus_one", norm="l1"), BM25()])
def test_texts_pair_as_their_vectors_do(weighting):
    options = {"analyzer": Analyzer.chars(3), "weighting": weighting}
    found = pairs(iter(SHOPS), 0.1, **options)
    assert len(found) and found == pairs(Vectorizer(**options).fit_transform(SHOPS), 0.1)


def test_a_missing_text_keeps_its_row_and_pairs_with_nothing():
    texts = pd.Series([None, "tea", np.nan, "", "tea"], index=list("edcba"))
    assert list(pairs(texts, 0)) == [(1, 4, 1.0)]
    found = groups(texts, 0)
    assert (found.label.tolist(), found.score.tolist()) == ([0, 1, 2, 3, 1], [0, 1, 0, 0, 1])


@pytest.mark.parametrize("texts", [[], [""], ["", "?"]])
def test_texts_without_terms_give_nothing(texts):
    assert not pairs(texts, 0) and not neighbors(texts) and not list(iter_pairs(texts, 0))
    assert not match(texts, ["tea"]) and not match(["tea"], texts, one_to_one=True)
    assert groups(texts, 0).label.tolist() == list(range(len(texts)))


@pytest.mark.parametrize("column", [list, iter, np.array, pd.Series, pl.Series, pa.array])
def test_only_rows_of_equal_keys_are_compared(column):
    found = pairs(["tea"] * 4, 1, keys=column(["a", "b", "b", "a"]))
    assert list(found) == [(0, 3, 1.0), (1, 2, 1.0)]


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, pd.NaT, np.datetime64("NaT"), (1, None)])
def test_a_missing_key_equals_no_other(missing):
    assert list(pairs(["tea"] * 4, 1, keys=[missing, 7, missing, 7.0])) == [(1, 3, 1.0)]
    assert not match(["tea"], ["tea"], keys=([missing], [missing]))


def test_dates_are_equal_keys_whatever_their_unit():
    days = np.array(["2020-01-01", "2020-01-02"], "datetime64[D]")
    found = match(["tea"] * 2, ["tea"] * 2, keys=(days, days[::-1].astype("datetime64[ns]")))
    assert found.right.tolist() == [1, 0]


def test_keys_leave_idf_over_all_rows():
    everything = list(pairs(SHOPS, 0))
    keyed = list(pairs(SHOPS, 0, keys=[1, 2, 3, 4, 5, 1]))
    assert keyed == [pair for pair in everything if pair[:2] == (0, 5)] != []


def test_one_to_one_gives_a_row_to_its_best_query_and_the_loser_its_next_best():
    queries, reference = ["maple bakers", "maple bakery"], ["Maple Bakery", "Maple Farm"]
    assert match(queries, reference).right.tolist() == [0, 0]
    assert match(queries, reference, one_to_one=True).right.tolist() == [1, 0]
