"""Ids, metadata, filters, snippets and the errors for bad arguments."""

import doctest
import operator
import pickle
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_c import Analyzer, Hit, Index
from tfidf_c._search import snapshot_of


@pytest.fixture
def index():
    made = Index(store_text=True)
    made.add(["plum jam", "rye bread", None], metadata=[{"year": 2020}, {"year": 2024}, None])
    return made


def test_numbers_run_on_from_the_largest_id_ever_used(index):
    index.add(["a"], ids=[40])
    index.delete([40])
    assert index.add(["b", "c"]) == [41, 42]


def test_a_replaced_document_is_the_newest_and_keeps_nothing(index):
    index.add(["rye bread"], ids=[0])
    assert index.ids() == [1, 2, 0]
    assert index.get(0) == (0, "rye bread", {})
    assert [hit.id for hit in index.search("rye plum")] == [1, 0]


def test_a_hit_outlives_changes_and_pickles_alone(index):
    (hit,) = index.search("plum")
    expected = 0, index.explain("plum", 0).score, "plum jam", {"year": 2020}
    index.add(["plum tart"] * 50, ids=range(50))
    index.search("plum")
    assert tuple(hit) == expected
    assert repr(hit) == "Hit(id=0, score={1}, text='plum jam', metadata={3})".format(*expected)
    assert {pickle.loads(pickle.dumps(hit))} == {hit} != {index.search("plum")[0]}
    assert b"rye" not in pickle.dumps(hit)
    table = pd.DataFrame(index.search("plum", 2), columns=["id", "score", "text", "metadata"])
    assert table["text"].tolist() == ["plum tart"] * 2


def test_hits_let_go_of_all_that_they_read():
    id, text, value = ("".join(["plum ", name]) for name in ("id", "text", "value"))
    index = Index(store_text=True)
    index.add([text], [id], [{"field": value}])
    watched = id, text, value, Hit, snapshot_of(index).stored
    before = list(map(sys.getrefcount, watched))
    for hit in index.search("plum") * 3:
        assert hit == Hit(*hit) == pickle.loads(pickle.dumps(hit)) != tuple(hit)
        assert hash(hit) == hash(Hit(*hit))
        assert text in repr(hit)
    del hit
    assert list(map(sys.getrefcount, watched)) == before


def test_the_example_in_hits_docstring_runs():
    example = doctest.DocTestParser().get_doctest(Hit.__doc__, {}, "Hit", None, None)
    assert doctest.DocTestRunner().run(example) == (0, 4)


def test_columns_serve_as_texts_and_ids():
    frame = pd.DataFrame({"id": ["x", "y"], "text": ["plum", pd.NA]}, index=[7, 3])
    index = Index(store_text=True)
    assert index.add(frame["text"], frame["id"]) == ["x", "y"]
    assert index.get("y").text == ""
    numbered = Index()
    ids = numbered.add(["a", "b"], [np.int8(4), np.uint64(2)], [{"n": np.float32(1)}, {}])
    assert [type(id) for id in ids] == [int, int]
    assert type(numbered.get(np.int64(4)).metadata["n"]) is float


def test_an_id_of_another_type_is_simply_unknown(index):
    assert 0 in index
    assert not any(id in index for id in ("0", False, 0.5, None, 2**70, [0]))
    assert index.delete(["0", 2**70, 99, 1, 1]) == 1
    assert index.search("plum", ids=[]) == index.search("plum", ids=["0"]) == []
    for call in (index.get, index.similar, lambda id: index.explain("plum", id)):
        with pytest.raises(KeyError):
            call(1)


def test_an_emptied_index_takes_either_type_of_id(index):
    index.delete(index.ids())
    assert index.add(["plum"], ["a"]) == ["a"]
    with pytest.raises(TypeError, match="str ids"):
        index.add(["jam"])


def test_the_callers_objects_are_not_shared():
    texts, ids, metadata = ["plum"], ["a"], [{"n": 1}]
    index = Index(store_text=True)
    index.add(texts, ids, metadata).clear()
    for changed in (texts, ids, metadata[0], index.get("a").metadata, index.ids()):
        changed.clear()
    index.search("plum")[0].metadata.clear()
    assert index.get("a") == ("a", "plum", {"n": 1})


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (("plum",), TypeError, "list"),
        ((["a", 5],), TypeError, "1"),
        ((["a"], "x"), TypeError, r"pass \['x'\]"),
        ((["a", "b"], {1, 2}), TypeError, "order"),
        ((["a", "b"], [7, 7]), ValueError, "7 is given twice"),
        ((["a", "b"], [7, "7"]), TypeError, "all str or all int"),
        ((["a"], ["x"]), TypeError, "int ids"),
        ((["a"], [1.0]), TypeError, r"ids\[0\]"),
        ((["a"], [True]), TypeError, r"ids\[0\]"),
        ((["a"], [np.timedelta64(7, "ns")]), TypeError, r"ids\[0\]"),
        ((["a"], None, [{"n": np.timedelta64(7, "ns")}]), TypeError, "not timedelta64"),
        ((["a"], [2**63]), ValueError, "64 bits"),
        ((["a", "b"], [0]), ValueError, "2 texts"),
        ((["a"], None, [{}, {}]), ValueError, "1 texts"),
        ((["a"], None, {"n": 1}), TypeError, "one dict for each"),
        ((["a"], None, [5]), TypeError, r"metadata\[0\]"),
        ((["a"], None, [{"tags": [b"x"]}]), TypeError, r"metadata\[0\]\['tags'\]"),
        ((["a"], None, [{1: 2}]), TypeError, "field names"),
    ],
)
def test_a_failed_add_names_the_cause_and_changes_nothing(index, arguments, error, words):
    with pytest.raises(error, match=words):
        index.add(*arguments)
    assert index.ids() == [0, 1, 2]
    assert index.add(["next"]) == [3]


def test_running_out_of_numbers_is_an_error(index):
    index.add(["last"], [2**63 - 1])
    with pytest.raises(ValueError, match="pass ids"):
        index.add(["one more"])


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"query": ["plum"]}, TypeError),
        ({"query": b"plum"}, TypeError),
        ({"k": -1}, ValueError),
        ({"k": 2.0}, TypeError),
        ({"k": True}, TypeError),
        ({"min_score": float("nan")}, ValueError),
        ({"require_all": "yes"}, TypeError),
        ({"ids": "a"}, TypeError),
        ({"where": "year=1"}, TypeError),
        ({"where": {"year": {"~": 1}}}, ValueError),
        ({"where": {"year": {}}}, ValueError),
        ({"where": {"year": None}}, TypeError),
        ({"where": {"year": {">": [1]}}}, TypeError),
    ],
)
def test_bad_search_options_are_refused_even_by_an_empty_index(index, options, error):
    for each in (index, Index()):
        with pytest.raises(error):
            each.search(**{"query": "plum", **options})


def test_k_may_be_zero_or_huge(index):
    assert index.search("plum", 0) == index.similar(0, 0) == []
    assert len(index.search("plum", 10**30)) == len(index.search_many(["plum"], 10**30)) == 1


def test_delete_needs_to_be_told_what(index):
    for options in ({}, {"where": {}}):
        with pytest.raises(ValueError, match="ids or where"):
            index.delete(**options)
    with pytest.raises(TypeError, match="where must be a dict"):
        index.delete(where=pd.Series({"year": 2024}))
    assert index.delete([0, 1], where={"year": 2024}) == 1
    assert index.ids() == [0, 2]


def test_given_tokens_are_indexed_and_searched_as_they_are():
    index = Index(Analyzer(tokens="given"))
    index.add([["new york", "city"], ["york"]])
    assert [hit.id for hit in index.search(["new york"], require_all=True)] == [0]
    assert index.search_many([["york"]]).right.tolist() == [1]
    with pytest.raises(ValueError, match="store_text"):
        Index(Analyzer(tokens="given"), store_text=True)


def test_progress_reaches_the_total(index):
    for call in (index.add, index.search_many):
        calls = []
        call(["plum"] * 600, progress=lambda *both, calls=calls: calls.append(both))
        assert calls[-1] == (600, 600)


values = st.sampled_from([-1, 0, 1.5, 2, 2.0, True, 2**63 + 1, float("nan"), "", "a", "b", "2"])
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def passes(value, name, operand):
    if value is None or value != value:
        return False
    if name in OPERATORS:
        alike = isinstance(value, str) == isinstance(operand, str)
        return alike and OPERATORS[name](value, operand)
    return any(value == each for each in operand) == (name == "==")


@given(
    st.lists(values | st.none(), max_size=40),
    st.fixed_dictionaries(
        {},
        optional={
            **dict.fromkeys(OPERATORS, values),
            **dict.fromkeys(["==", "!="], st.lists(values, max_size=30)),
        },
    ).filter(lambda tests: 0 < len(tests) < 3),
)
def test_where_agrees_with_pythons_comparisons(column, tests):
    index = Index()
    index.add(["tea"] * len(column), metadata=[None if v is None else {"f": v} for v in column])
    index.add(["tea"])
    expected = [
        row for row, v in enumerate(column) if all(passes(v, *test) for test in tests.items())
    ]
    assert index.ids({"f": tests}) == expected
    assert [hit.id for hit in index.search("tea", 50, where={"f": tests})] == expected


@pytest.mark.parametrize("distinct", [254, 255, 256, 300])
def test_where_tells_hundreds_of_values_apart(distinct):
    index = Index()
    index.add([""] * distinct, metadata=[{"n": n, "odd": bool(n % 2)} for n in range(distinct)])
    assert index.ids({"n": {">": 250}, "odd": True}) == list(range(251, distinct, 2))
    assert index.ids({"n": range(200, 999)}) == list(range(200, distinct))


def marked(snippet):
    return [snippet.text[start:end] for start, end in snippet.spans]


def test_a_snippet_prefers_more_terms_to_repeats_and_cuts_between_words():
    text = "pump pump pump pump " + "filler words " * 30 + "the Pump has a VALVE " + "after " * 30
    index = Index(store_text=True)
    index.add([text])
    snippet = index.snippet("valve pump", 0, width=50)
    assert marked(snippet) == ["Pump", "VALVE"]
    assert text.startswith(snippet.text, snippet.start)
    assert set(snippet.text.split()) <= set(text.split())


def test_a_snippet_joins_overlapping_matches_and_can_be_given_the_text():
    index = Index()
    index.add(["小猫喜欢牛奶。"])
    assert marked(index.snippet("牛奶 猫", 0, text="小猫喜欢牛奶。")) == ["猫", "牛奶"]
    with pytest.raises(ValueError, match="store_text"):
        index.snippet("牛奶", 0)


@given(st.text("ab 猫\n", max_size=60), st.text("ab 猫", max_size=4), st.integers(1, 30))
def test_a_snippet_is_a_piece_of_the_text_that_shows_a_match_if_there_is_one(text, query, width):
    index = Index(store_text=True)
    index.add([text])
    snippet = index.snippet(query, 0, width)
    assert len(snippet.text) <= width
    assert text.startswith(snippet.text, snippet.start)
    assert all(0 <= start < end <= len(snippet.text) for start, end in snippet.spans)
    assert bool(snippet.spans) == bool(index.search(query))


@pytest.mark.parametrize("gap", [None, pd.NA, pd.NaT])
def test_a_missing_metadata_value_is_a_field_left_out(gap):
    index = Index()
    index.add(["tea"] * 3, metadata=[{"year": 2020, "tag": gap}, {"tag": "a"}, gap])
    assert [index.get(id).metadata for id in range(3)] == [{"year": 2020}, {"tag": "a"}, {}]
    assert index.ids({"tag": {"!=": "b"}}) == [1]


def test_metadata_and_filters_may_come_from_columns_with_gaps():
    index = Index()
    table = pd.DataFrame({"n": pd.array([1, None], "Int64"), "tag": [None, "a"]})
    index.add(["tea"] * 2, metadata=table.to_dict("records"))
    index.add(["tea"] * 2, metadata=pd.Series([np.nan, {"n": 2}]))
    index.add(["tea"] * 2, metadata=pa.array([{"n": 3}, {"tag": "b"}]))
    assert index.ids({"n": pa.array([1, 2, 3])}) == [0, 3, 4]


def test_dates_do_not_become_int_ids():
    with pytest.raises(TypeError, match="datetime64"):
        Index().add(["tea"], ids=np.array(["2020-01-01"], "datetime64[ns]"))


def test_search_many_names_a_progress_that_is_no_function(index):
    with pytest.raises(TypeError, match="progress must be"):
        index.search_many(["jam"], progress=True)


def test_an_index_of_given_tokens_says_why_it_has_no_snippets():
    index = Index(Analyzer(tokens="given"))
    index.add([["plum", "jam"]])
    with pytest.raises(ValueError, match="lists of tokens"):
        index.snippet(["jam"], 0, text="plum jam")
