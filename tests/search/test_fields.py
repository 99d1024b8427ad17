"""Documents with several fields."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tfidf_c import BM25, Analyzer, Index, TfIdf

ENGLISH = Analyzer(stop_words="english", stemmer="english")


PAGES = {"title": ["Pump", None, "Valve valve"], "body": ["a valve", "pump pump", "of a pump"]}


RECORDS = [dict(zip(PAGES, values, strict=True)) for values in zip(*PAGES.values(), strict=True)]


@pytest.mark.parametrize("positions", [True, False])
@pytest.mark.parametrize(
    "table", [lambda _: iter(RECORDS), dict, pd.DataFrame, pl.DataFrame, pa.table]
)
@pytest.mark.parametrize("weighting", [BM25(), TfIdf(tf="augmented")])
def test_fields_score_as_if_each_were_written_so_many_times(weighting, table, positions):
    fielded = Index(ENGLISH, weighting, positions=positions, fields={"title": 3, "body": 1})
    fielded.add(table(PAGES))
    repeated = Index(ENGLISH, weighting)
    repeated.add(f"{each['title'] or ''} " * 3 + each["body"] for each in RECORDS)
    assert fielded.search("pump valves") == repeated.search("pump valves")
    assert fielded.similar(0) == repeated.similar(0)


def test_a_text_with_fields_comes_back_as_a_new_dict():
    index = Index(store_text=True, fields={"title": 3, "body": 1})
    index.add([*RECORDS, {"body": "tea", "other": 5}])
    index.get(0).text.clear()
    assert [index.get(id).text for id in (0, 3)] == [RECORDS[0], {"title": "", "body": "tea"}]


@pytest.mark.parametrize(
    ("texts", "error", "message"),
    [
        (["pump"], TypeError, "row 0 is of type str, not a dict"),
        ({"title": "pump", "body": ""}, TypeError, "a table, or a list of dicts"),
        ([{"title": "a"}, {"Title": "pump"}], ValueError, "row 1 has none of the fields"),
        ([{"title": "a"}, {"title": 5}], TypeError, "row 1 is of type int"),
        (pd.DataFrame({"title": ["a"]}), ValueError, "no column 'body'"),
    ],
)
def test_texts_that_do_not_fit_the_fields_are_refused(texts, error, message):
    with pytest.raises(error, match=message):
        Index(fields={"title": 3, "body": 1}).add(texts)
