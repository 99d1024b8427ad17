"""After a shuffle, Dask orders a table's rows otherwise in each computation."""

import dask
import dask.dataframe
import numpy as np
import pandas as pd
import pytest

import tfidf_c
from tests.corpus import same_bits, zipf_texts
from tfidf_c import Index, Vectorizer
from tfidf_c.dask import ShardedIndex, fit, groups, pairs, transform

TEXTS = zipf_texts(90, words=8)
TABLE = pd.DataFrame({"text": TEXTS + TEXTS[:30], "id": range(1000, 1120), "shop": [0, 1, 2] * 40})
SHOPS = pd.DataFrame({"shop": [0, 1, 2], "town": list("xyz")})
SHUFFLES = {
    "drop_duplicates": lambda table: table.drop_duplicates(split_out=3),
    "merge": lambda table: table.merge(dask.dataframe.from_pandas(SHOPS, 3), broadcast=False),
    "sort_values": lambda table: table.sort_values("shop"),
    "set_index": lambda table: table.set_index("shop"),
}


def shuffled(how="merge"):
    return SHUFFLES[how](dask.dataframe.from_pandas(TABLE, npartitions=4))


def text_of(ids):
    return TABLE.set_index("id").text[ids].tolist()


@pytest.mark.parametrize("how", SHUFFLES)
def test_a_shuffled_column_is_fitted_and_its_rows_keep_their_ids(on_cluster, how):
    table, alone = shuffled(how), Vectorizer().fit(TABLE.text)
    fitted = fit(Vectorizer(), table.text)
    assert fitted.idf_.tobytes() == alone.idf_.tobytes()
    matrix, ids, labels = transform(fitted, table.text, ids=table.id, labels=-table.id)
    ids = ids.compute()  # each on its own, which is when Dask would shuffle again
    assert sorted(ids) == TABLE.id.tolist()
    assert np.array_equal(labels.compute(), -ids)
    assert same_bits(matrix.compute(), alone.transform(text_of(ids)))


@pytest.mark.parametrize("how", SHUFFLES)
def test_a_shuffled_column_is_indexed_under_its_ids(on_cluster, how):
    table, index = shuffled(how), Index()
    index.add(TABLE.text, TABLE.id)
    hits = ShardedIndex.build(table.text, table.id).search(TEXTS[0], 500)
    assert sorted(hits, key=lambda hit: (-hit.score, hit.id)) == index.search(TEXTS[0], 500)


def test_pairs_and_groups_of_a_shuffled_column_are_given_by_id(scheduler):
    table = shuffled()
    found = pairs(table.text, 0.5, ids=table.id).compute()
    expected = {(a + 1000, b + 1000, score) for a, b, score in tfidf_c.pairs(TABLE.text, 0.5)}
    assert {(min(a, b), max(a, b), score) for a, b, score in found.values} == expected
    found = groups(table.text, 0.5, ids=table.id).compute().sort_values("id")
    firsts = found.groupby("label").id.transform("min") - 1000
    assert np.array_equal(firsts, tfidf_c.groups(TABLE.text, 0.5, linkage="connected").label)


def test_the_index_of_a_table_serves_as_its_ids(scheduler):
    table = dask.dataframe.from_pandas(TABLE[::-1].reset_index(drop=True), 4).set_index("id")
    vectorizer = Vectorizer().fit(TEXTS)
    matrix, ids = transform(vectorizer, table[table.shop > 0].text, ids=table[table.shop > 0].index)
    assert same_bits(matrix.compute(), vectorizer.transform(text_of(ids.compute())))


def test_rows_that_could_not_be_told_apart_are_refused_until_the_table_is_persisted(scheduler):
    table, vectorizer = shuffled(), Vectorizer().fit(TEXTS)
    for texts in table.text, table.text.to_bag():
        for call in pairs, groups, lambda texts, _: transform(vectorizer, texts):
            with pytest.raises(ValueError, match="pass ids"):
                call(texts, 0.5)
    with pytest.warns(UserWarning, match="pass ids"):
        assert len(ShardedIndex.build(table.text)) == len(TABLE)
    table = table.persist()
    expected = vectorizer.transform(text_of(table.id.compute()))
    assert same_bits(transform(vectorizer, table.text).compute(), expected)


def test_columns_that_are_shuffled_apart_are_refused(scheduler):
    table = shuffled()
    for texts, ids in (
        (table.text.to_bag(), table.id.to_bag()),
        (table.text, shuffled("drop_duplicates").repartition(npartitions=4).id),
    ):
        with pytest.raises(ValueError, match="not come through the same shuffles"):
            ShardedIndex.build(texts, ids)


def test_a_bag_that_was_shuffled_is_fitted(on_cluster):
    assert fit(Vectorizer(), shuffled().text.to_bag()).vocabulary_ == (
        Vectorizer().fit(TEXTS).vocabulary_
    )
