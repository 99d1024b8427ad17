import dask.bag
import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import tfidf_c
from tests.dask.partitioning import split
from tfidf_c import BM25, Analyzer, TfIdf
from tfidf_c.dask import groups, pairs


def assert_same(found, expected):
    frame = found.compute().reset_index(drop=True)
    assert_frame_equal(frame, expected.to_pandas(), check_exact=True)


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 0.3},
        {"threshold": 1, "weighting": TfIdf(idf="df_plus_one")},
        {"threshold": 0.8, "weighting": BM25(), "analyzer": Analyzer.chars(3)},
    ],
)
def test_pairs_and_their_order_are_one_machines(spread, texts, options):
    expected = tfidf_c.pairs(texts, **options)
    assert len(expected) > 50
    assert_same(pairs(spread(texts), **options), expected)


@pytest.mark.parametrize("measure", ["jaccard", "containment"])
def test_each_measure_gives_one_machines_pairs_and_groups(texts, measure):
    bag, options = split(texts, [0, 31, 160], "bag"), {"threshold": 0.4, "measure": measure}
    expected = tfidf_c.pairs(texts, **options)
    assert len(expected) > 50
    assert_same(pairs(bag, **options), expected)
    expected = tfidf_c.groups(texts, linkage="connected", **options).label
    assert groups(bag, **options).label.compute().tolist() == expected.tolist()


def test_only_equal_keys_pair_across_partitions(spread, texts):
    keys = [["a", "b", None][row % 7 % 3] for row in range(len(texts))]
    expected = tfidf_c.pairs(texts, 0.3, keys=keys)
    assert 0 < len(expected) < len(tfidf_c.pairs(texts, 0.3))
    assert_same(pairs(spread(texts), 0.3, keys=spread(keys)), expected)


def test_groups_are_one_machines_connected_ones(spread, texts):
    expected = tfidf_c.groups(texts, 0.3, linkage="connected").label
    assert np.bincount(expected).max() > 5
    found = groups(spread(texts), 0.3).compute()
    assert (found.id.tolist(), found.label.tolist()) == (list(range(230)), expected.tolist())


@pytest.mark.parametrize("kind", ["bag", "series"])
def test_pairs_and_groups_are_given_by_id(texts, kind):
    ids = np.array([f"id {-row}" for row in range(len(texts))], object)
    keys = [row % 2 for row in range(len(texts))]
    parts, id_parts, key_parts = (split(list(each), [0, 99], kind) for each in (texts, ids, keys))
    found = pairs(parts, 0.4, ids=id_parts, keys=key_parts).compute()
    expected = tfidf_c.pairs(texts, 0.4, keys=keys)
    assert found.values.tolist() == [[ids[a], ids[b], score] for a, b, score in expected]
    found = groups(parts, 0.4, ids=id_parts, keys=key_parts).compute()
    firsts = tfidf_c.groups(texts, 0.4, linkage="connected", keys=keys).label
    assert (found.id.tolist(), found.label.tolist()) == (list(ids), list(ids[firsts]))


def test_a_group_of_many_equal_rows_is_found_without_its_pairs():
    found = groups(split(["no text"] * 100_000, [50_000], "bag"), 0.8).compute()
    assert (len(found), found.label.max()) == (100_000, 0)


def test_a_partition_that_is_a_generator_is_read_whole(texts):
    bag = split(texts, [100], "bag").map_partitions(lambda part: (text for text in part))
    assert_same(pairs(bag, 0.5), tfidf_c.pairs(texts, 0.5))


@pytest.mark.parametrize("texts", [[], ["", None, "..."]])
def test_texts_without_terms_have_no_pairs(texts):
    assert_same(pairs(split(texts, [1], "bag"), 0.5), tfidf_c.pairs(texts, 0.5))
    assert (
        groups(split(texts, [1, 1], "bag"), 0.5).label.compute().tolist() == [0, 1, 2][: len(texts)]
    )


def test_the_result_is_a_lazy_dataframe(scheduler, texts):
    pairs(split(texts, [100], "bag").map(lambda text: 1 / 0), 0.5)
    found = pairs(split(texts, [100], "bag"), 0.5)
    assert len(found[found.score == 1].right) == len(tfidf_c.pairs(texts, 1))


def test_a_lazy_result_keeps_a_persisted_source_alive(on_cluster, texts):
    found = pairs(split(texts, [100], "bag").persist(), 0.5)
    assert_same(found, tfidf_c.pairs(texts, 0.5))


def test_bad_arguments_and_too_many_partitions_are_refused():
    bag = dask.bag.from_sequence(["a", "b"], npartitions=2)
    with pytest.raises(ValueError, match="write 80% as"):
        pairs(bag, 80)
    with pytest.raises(ValueError, match="repartition"):
        pairs(dask.bag.from_sequence(["a"] * 2001, partition_size=1), 0.5)
    with pytest.raises(ValueError, match="keys has 1 partitions and texts has 2"):
        pairs(bag, 0.5, keys=split([1, 2], [], "bag"))
    with pytest.raises(ValueError, match=r"in partition \d, there are 1 texts, but keys for \d"):
        pairs(bag, 0.5, keys=split([1, 2], [0], "bag")).compute()
