import dask.bag
import pytest
from pandas.testing import assert_frame_equal

import tfidf_c
from tests.dask.partitioning import split
from tfidf_c import BM25, Analyzer, TfIdf
from tfidf_c.dask import pairs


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


def test_only_equal_keys_pair_across_partitions(spread, texts):
    keys = [["a", "b", None][row % 7 % 3] for row in range(len(texts))]
    expected = tfidf_c.pairs(texts, 0.3, keys=keys)
    assert 0 < len(expected) < len(tfidf_c.pairs(texts, 0.3))
    assert_same(pairs(spread(texts), 0.3, keys=spread(keys)), expected)


def test_a_partition_that_is_a_generator_is_read_whole(texts):
    bag = split(texts, [100], "bag").map_partitions(lambda part: (text for text in part))
    assert_same(pairs(bag, 0.5), tfidf_c.pairs(texts, 0.5))


@pytest.mark.parametrize("texts", [[], ["", None, "..."]])
def test_texts_without_terms_have_no_pairs(texts):
    assert_same(pairs(split(texts, [1], "bag"), 0.5), tfidf_c.pairs(texts, 0.5))


def test_the_result_is_a_lazy_dataframe(scheduler, texts):
    pairs(split(texts, [100], "bag").map(lambda text: 1 / 0), 0.5)
    found = pairs(split(texts, [100], "bag"), 0.5)
    assert len(found[found.score == 1].right) == len(tfidf_c.pairs(texts, 1))


def test_bad_arguments_and_too_many_partitions_are_refused():
    bag = dask.bag.from_sequence(["a", "b"], npartitions=2)
    with pytest.raises(ValueError, match="write 80% as"):
        pairs(bag, 80)
    with pytest.raises(ValueError, match="repartition"):
        pairs(dask.bag.from_sequence(["a"] * 2001, partition_size=1), 0.5)
    with pytest.raises(ValueError, match="keys has 1 partitions and texts has 2"):
        pairs(bag, 0.5, keys=split([1, 2], [], "bag"))
    with pytest.raises(ValueError, match=r"keys\S* has \d values, but there are 1 rows"):
        pairs(bag, 0.5, keys=split([1, 2], [0], "bag")).compute()
