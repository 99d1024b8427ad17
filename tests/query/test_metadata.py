"""Metadata, filters and facets, through an index."""

import json
from datetime import date, datetime, timezone

import numpy as np
import pandas as pd
import pytest

from tfidf_c import Index, Query

RECORD = {"z": [1, "a", None, {"k": [date(2024, 5, 1)]}], "at": datetime(2024, 5, 1, 9), "x": 1.0}


def index_of(*records):
    index = Index()
    index.add(["tea"] * len(records), metadata=records)
    return index


def test_a_list_passes_if_any_item_does_and_is_unequal_if_all_are():
    index = index_of({"tags": ["x", "y"]}, {"tags": []}, {})
    assert [hit.id for hit in index.search("tea", where={"tags": "x"})] == [0]
    assert index.ids({"tags": {"!=": "x"}}) == [1]
    assert index.ids({"tags": {"exists": False}}) == [2]
    assert index.ids({"$not": {"tags": "x"}}) == [1, 2]


def test_values_come_back_from_a_file_as_they_went_in(tmp_path):
    index_of(RECORD).save(tmp_path / "i")
    index = Index.load(tmp_path / "i")
    index.get(0).metadata["z"][3]["k"].clear()
    assert repr(index.search("tea")[0].metadata) == repr(RECORD)


def test_other_libraries_values_become_pythons():
    given = {
        "t": pd.Timestamp("2024-05-01 09:00", tz="UTC"),
        "d": np.datetime64("2024-05-01"),
        "a": np.arange(2),
        "none": np.datetime64("NaT"),
    }
    expected = {
        "t": datetime(2024, 5, 1, 9, tzinfo=timezone.utc),
        "d": date(2024, 5, 1),
        "a": [0, 1],
    }
    assert repr(index_of(given).get(0).metadata) == repr(expected)


def test_dates_compare_with_datetimes():
    index = index_of({"at": date(2024, 4, 30)}, RECORD, {"at": "2024-05-02"})
    assert index.ids({"at": {">=": date(2024, 5, 1)}}) == [1]


def test_a_hit_turns_into_strict_json():
    (hit,) = index_of(RECORD | {"x": float("nan"), "s": "é\ud800"}).search("tea")
    assert hit.to_dict().keys() == {"id", "score", "text", "metadata"}
    metadata = {"z": [1, "a", None, {"k": ["2024-05-01"]}], "at": "2024-05-01T09:00:00"}
    expected = hit.to_dict() | {"metadata": metadata | {"x": None, "s": "é\ud800"}}
    assert json.loads(hit.to_json().encode()) == expected


def test_counts_facets_and_fields_are_of_the_live_documents():
    index = index_of({"a": "y", "gone": 1}, {"a": ["y", "x", "x"]}, {"a": "z"}, {"a": "z"}, {})
    index.delete([0])
    assert index.facets("a") == [("z", 2), ("x", 1), ("y", 1)]
    assert index.facets("a", "tea", where={"a": "x"}, k=1) == [("x", 1)]
    assert index.facets("gone") == index.facets("a", "zinc") == Index().facets("a") == []
    assert (index.count(), index.count("tea zinc"), index.count(where={"a": "z"})) == (4, 4, 2)
    assert index.metadata_fields() == ["a"]


def test_a_value_may_become_the_commonest_through_a_later_small_batch():
    index = index_of(*({"n": n % 400} for n in range(500)))
    index.add(["tea"] * 4, metadata=[{"n": 300}, {"n": 300}, {"n": 999}, {"n": 7.5}])
    assert index.facets("n", k=2) == [(300, 3), (0, 2)]
    assert sum(count for _, count in index.facets("n", k=None)) == 504


def test_distinct_looks_past_any_number_of_hits_with_one_value():
    index = index_of(*[{"source": "a"}] * 500, {"source": "b"}, {}, {})
    assert [hit.id for hit in index.search("tea", distinct="source")] == [0, 500, 501, 502]
    assert [hit.id for hit in index.similar(0, 2, distinct="source", offset=1)] == [500, 501]
    found = index.search_many(iter(["zinc", Query("tea"), "tea"]), 1, distinct="source", offset=1)
    assert [pair[:2] for pair in found] == [(1, 500), (2, 500)]


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ({"a": None}, "exists"),
        ({"a": {"exists": "yes"}}, "True or False"),
        ({"$or": {"a": 1}}, "list of dicts"),
        ({"$or": [{"a": {"~": 1}}]}, r"where\['\$or'\]\[0\]\['a'\] has the operator"),
        ({"$nor": [{"a": 1}]}, r"\$and, \$or and \$not"),
        ({"a": {">": [1]}}, "not list"),
    ],
)
def test_a_bad_filter_names_the_cause(where, words):
    with pytest.raises((TypeError, ValueError), match=words):
        index_of({"a": 1}).count(where=where)


@pytest.mark.parametrize(
    "where", [{"$and": []}, {"$or": [{"a": 2}, {}]}, {"$not": {"$or": []}}, {"$not": {"a": []}}]
)
def test_a_filter_that_tests_nothing_does_not_delete_everything(where):
    index = index_of({"a": 1}, {})
    with pytest.raises(ValueError, match="say what to delete"):
        index.delete(where=where)
    assert index.count(where=where) == 2


def test_a_value_or_filter_that_holds_itself_is_refused():
    looped = {}
    looped["$not"] = looped
    with pytest.raises(ValueError, match="nested"):
        index_of(looped)
    with pytest.raises(ValueError, match="nested"):
        Index().count(where=looped)
