import pickle
import re
from copy import copy

import dask.dataframe
import pandas as pd
import pytest

from tests.dask.partitioning import split
from tfidf_c import BM25, Analyzer, Index, Query, TfIdf
from tfidf_c.dask import ShardedIndex, _shards


@pytest.fixture
def queries(texts):
    return [*texts[:40], "绿茶 unseen", "cat0 cat0 été0", "unseen"]


@pytest.mark.parametrize(
    "weighting",
    [BM25(), TfIdf(), TfIdf(idf="df_plus_one", norm="l1")],
    ids=["BM25", "cosine", "l1"],
)
def test_hits_and_ties_are_one_machines(spread, texts, queries, weighting):
    index = Index(weighting=weighting)
    index.add(texts)
    sharded = ShardedIndex.build(spread(texts), weighting=weighting)
    assert len(sharded) == len(index)
    for k in 2, 1000:
        assert sharded.search_many(queries, k) == index.search_many(queries, k)
    assert sharded.search(texts[0], 2) == index.search(texts[0], 2)


def test_ids_texts_metadata_and_filters_work_as_on_one_machine(scheduler, texts, queries):
    ids = [f"id {-row}" for row in range(len(texts))]
    metadata = [{"tag": row % 4} if row % 5 else None for row in range(len(texts))]
    options = {"analyzer": Analyzer(stemmer="english"), "store_text": True}
    index = Index(**options)
    index.add(texts, ids, metadata)
    columns = (split(values, [0, 100, 190], "bag") for values in (texts, ids, metadata))
    sharded = ShardedIndex.build(*columns, **options)
    for make in (
        lambda: {"k": 0},
        lambda: {"require_all": True},
        lambda: {"min_score": 2.5},
        lambda: {"k": 3, "offset": 4},
        lambda: {"k": 2, "offset": 1, "distinct": "tag"},
        lambda: {"where": {"$or": iter([{"tag": {"exists": False}}, {"$not": {"tag": [0, 1]}}])}},
        lambda: {"ids": iter(ids[::3])},
        lambda: {"where": {"tag": {">=": 1, "!=": iter([2, 7])}}},
    ):
        assert sharded.search_many(iter(queries), **make()) == index.search_many(queries, **make())
        assert sharded.search(texts[6], **make()) == index.search(texts[6], **make())


NOTES = [
    {"title": "Running pumps", "body": "out of memory while running subprocesses"},
    {"title": "Valves", "body": "the pump runs out"},
    {"title": "Memory", "body": "memory of out, a subprocess, a subproject"},
    {"title": None, "body": "red wine and a valve"},
    {"title": "Red wine", "body": "wine red paint 蜜蜂养殖"},
    {"title": "Valued pump", "body": "runner values 养殖蜜蜂"},
    {"title": "Paints", "body": "a painter ran a run"},
]
TAGS = [{"tags": tags} for tags in (["a"], ["a", "b"], ["b"], "c", ["c", "d"], [], "d")]
TYPED = [
    '"out of memory"',
    '"red wine"~1 -title:wine',
    '"蜜蜂养殖"',
    "title:pump OR valve^2",
    "runni*",  # a word of the first shard, whose stem the others have
    "subpro* val*",
    "valvs~ paimt~2",
    "subproccesses valuse",  # the nearest words are in some shards only
    "+run* +(pump OR paint)",
    "pump valve wine memory paint",
]


@pytest.mark.parametrize("kind", ["bag", "table"])
def test_typed_queries_fields_and_documents_are_one_indexs(scheduler, tmp_path, kind):
    fields = {"title": 3, "body": 1}
    options = {"analyzer": Analyzer.language("english"), "store_text": True, "fields": fields}
    index, queries = Index(**options), [Query(text, typos=True) for text in TYPED]
    index.add(NOTES, metadata=TAGS)
    notes = split(NOTES, [1, 3, 3, 5], "bag")
    if kind == "table":
        notes = notes.to_dataframe({"title": object, "body": object})
    sharded = ShardedIndex.build(notes, metadata=split(TAGS, [1, 3, 3, 5], "bag"), **options)
    if kind == "table":
        sharded.save(tmp_path)
        sharded = ShardedIndex.load(tmp_path)
    expected = index.search_many(queries)
    assert set(expected.left) == set(range(len(queries)))
    assert sharded.search_many(queries) == expected
    distinct = sharded.search_many(queries, distinct="tags")
    assert distinct == index.search_many(queries, distinct="tags")
    for name, *arguments in (
        ("count",),
        ("count", queries[4]),
        ("facets", "tags", queries[-1]),
        ("get", 4),
        ("explain", queries[4], 6),
        ("explain", queries[5], 2),
        ("snippet", queries[0], 0, 20),
        ("snippet", queries[7], 2),
    ):
        assert getattr(sharded, name)(*arguments) == getattr(index, name)(*arguments)
    assert sharded.facets("tags", where={"tags": ["b", "c"]}, k=3) == [("b", 2), ("c", 2), ("a", 1)]
    assert (6 in sharded, 7 in sharded) == (True, False)
    with pytest.raises(KeyError, match="7"):
        sharded.get(7)


def test_a_hit_hidden_in_its_shard_by_one_that_is_dropped_is_found():
    texts, tags = ["a", "a b", "a b c"], [{"tag": tag} for tag in ("x", ["x", "y"], "y")]
    sharded = ShardedIndex.build(split(texts, [1], "bag"), metadata=split(tags, [1], "bag"))
    assert [hit.id for hit in sharded.search("a", distinct="tag")] == [0, 2]


def test_a_phrase_needs_positions():
    sharded = ShardedIndex.build(split(["red wine"], [], "bag"), positions=False)
    with pytest.raises(ValueError, match="positions"):
        sharded.search(Query('"red wine"'))


def test_columns_of_one_parquet_table_stay_in_step(texts, tmp_path):
    table = pd.DataFrame({"text": pd.array(texts, "string"), "id": range(0, -len(texts), -1)})
    table["year"] = pd.array([None, 2024] * (len(texts) // 2), "Int64")
    dask.dataframe.from_pandas(table, npartitions=12).to_parquet(tmp_path)
    read = dask.dataframe.read_parquet(tmp_path)
    index = Index()
    index.add(texts, table.id, [None, {"year": 2024}] * (len(texts) // 2))
    for metadata in read[["year"]], split([None, {"year": 2024}] * 115, cuts(read), "bag"):
        sharded = ShardedIndex.build(read.text, read.id, metadata)
        assert sharded.search(texts[0], 500) == index.search(texts[0], 500)


def cuts(table):
    return [
        len(table.partitions[: number + 1].compute()) for number in range(table.npartitions - 1)
    ]


@pytest.mark.parametrize("weighting", [BM25(), TfIdf()], ids=["BM25", "cosine"])
def test_a_shard_that_is_moved_or_spilled_scores_the_same(texts, queries, weighting):
    sharded = ShardedIndex.build(split(texts, [0, 100], "bag"), weighting=weighting)
    moved = copy(sharded)
    moved._shards = pickle.loads(pickle.dumps(sharded._shards))
    assert moved.search_many(queries) == sharded.search_many(queries)


def test_a_pickle_gives_the_same_hits_and_a_lasting_one_names_nothing_private(
    scheduler, texts, queries
):
    sharded = ShardedIndex.build(split(texts, [0, 100], "bag"), weighting=TfIdf())
    data = pickle.dumps(sharded)
    assert pickle.loads(data).search_many(queries) == sharded.search_many(queries)
    assert b"Future" in data or not re.search(rb"tfidf_c[.a-z]*\._", data)


def test_an_index_of_nothing_finds_nothing():
    sharded = ShardedIndex.build(split([], [0], "bag"), weighting=TfIdf())
    assert (len(sharded), sharded.search("a"), len(sharded.search_many([]))) == (0, [], 0)


@pytest.mark.parametrize("ids_per_check", [2, 1000])
def test_an_id_in_two_shards_is_refused(scheduler, monkeypatch, ids_per_check):
    monkeypatch.setattr(_shards, "IDS_PER_CHECK", ids_per_check)
    texts = split(["text"] * 6, [2, 4], "bag")
    assert len(ShardedIndex.build(texts, split(list("abcdef"), [2, 4], "bag"))) == 6
    with pytest.raises(ValueError, match="the id 'b' is given twice"):
        ShardedIndex.build(texts, split(list("abcdeb"), [2, 4], "bag"))


def test_ids_of_two_kinds_or_out_of_step_are_refused():
    texts = split(["a", "b", "c"], [1], "bag")
    with pytest.raises(TypeError, match="all str or all int"):
        ShardedIndex.build(texts, split(["x", 1, 2], [1], "bag"))
    with pytest.raises(ValueError, match=r"in partition \d, there are \d texts, but ids for \d"):
        ShardedIndex.build(texts, split([0, 1, 2], [2], "bag"))


def test_bad_search_arguments_get_the_errors_of_one_index():
    sharded = ShardedIndex.build(split(["a", "b"], [1], "bag"))
    with pytest.raises(TypeError, match="search_many takes a list"):
        sharded.search(["a"])
    with pytest.raises(TypeError, match="single str"):
        sharded.search_many("a")
    with pytest.raises(ValueError, match="k must be at least 0"):
        sharded.search("a", -1)
    with pytest.raises(TypeError, match="ids must be a list"):
        sharded.search("a", ids="a")
