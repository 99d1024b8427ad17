import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tfidf_c import Matches


def matches(left, right, score, shape, same_rows=False):
    return Matches(np.array(left, np.int64), np.array(right), np.array(score), shape, same_rows)


def test_to_csr_keeps_the_shape_of_the_inputs():
    matrix = matches([0, 0], [2, 1], [0.9, 0.5], (2, 4)).to_csr()
    assert matrix.has_canonical_format
    assert matrix.toarray().tolist() == [[0, 0.5, 0.9, 0], [0, 0, 0, 0]]


@pytest.mark.parametrize("ids", [["a"], [-1]])
def test_to_csr_refuses_ids_that_are_no_row_numbers(ids):
    with pytest.raises(TypeError, match="row numbers"):
        matches([0], ids, [1.0], (1, None)).to_csr()


def test_rows_are_taken_by_position_whatever_their_labels():
    table = pd.DataFrame({"name": ["a", "b", "c"], "score": [7, 8, 9]}, index=[2, 2, 0])
    frame = matches([0], [2], [0.5], (3, 3), same_rows=True).to_pandas(table)
    assert list(frame) == [
        "left",
        "right",
        "score",
        "left_name",
        "left_score",
        "right_name",
        "right_score",
    ]
    assert frame.values.tolist() == [[0, 2, 0.5, "a", 7, "c", 9]]


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series])
def test_any_column_can_be_set_beside_the_scores(column):
    frame = matches([1], [0], [0.5], (2, 1)).to_pandas(column(["a", "b"]), column(["c"]))
    assert frame[["left_text", "right_text"]].values.tolist() == [["b", "c"]]


def test_unmatched_rows_appear_in_place_and_long_numbers_stay_exact():
    right = pd.DataFrame({"id": [2**62 + 1, 5], "price": [1.0, 2.0]})
    frame = matches([1, 1], [0, 1], [1.0, 1.0], (3, 2)).to_pandas(list("abc"), right, True)
    assert frame["left_text"].tolist() == ["a", "b", "b", "c"]
    assert frame["right_id"].tolist() == [pd.NA, 2**62 + 1, 5, pd.NA]
    assert frame["score"].dtype == frame["right_price"].dtype == float


def test_a_row_on_the_right_of_its_own_list_is_not_unmatched():
    frame = matches([0], [2], [0.5], (3, 3), same_rows=True).to_pandas(unmatched=True)
    assert frame["left"].tolist() == [0, 1]


def test_no_matches_still_give_a_table_and_a_matrix():
    found = matches([], np.empty(0, np.int64), [], (2, 1))
    assert len(found.to_pandas(["a", "b"], ["c"])) == 0
    assert found.to_pandas(["a", "b"], ["c"], unmatched=True)["left_text"].tolist() == ["a", "b"]
    assert found.to_csr().shape == (2, 1)


def test_ids_are_looked_up_by_label():
    found = matches([0], ["y"], [0.5], (1, None))
    assert found.to_pandas(right={"x": "oak", "y": "elm"})["right_text"].tolist() == ["elm"]
    with pytest.raises(KeyError, match="'y' is not in the index"):
        found.to_pandas(right=["oak", "elm"])


@pytest.mark.parametrize(
    "options", [{"left": {"a", "b"}}, {"left": "ab"}, {"right": True}, {"unmatched": "no"}]
)
def test_a_bad_argument_of_to_pandas_is_named(options):
    with pytest.raises(TypeError, match=f"{next(iter(options))} must be"):
        matches([0], [0], [1.0], (2, 1)).to_pandas(**options)


def test_a_table_of_another_length_is_refused():
    with pytest.raises(ValueError, match="left has 1 rows, but 2 were compared"):
        matches([0], [0], [1.0], (2, 1)).to_pandas(["a"])


@pytest.mark.parametrize(
    "table",
    [
        list,
        lambda ids: [ids[0], np.nan],
        pl.Series,
        pa.array,
        lambda ids: pl.DataFrame({"id": ids}),
        lambda ids: pa.table({"id": ids}),
    ],
)
def test_long_numbers_stay_exact_in_a_column_with_a_gap(table):
    frame = matches([0], [0], [1.0], (1, 2)).to_pandas(right=table([2**62 + 1, None]))
    assert frame.iloc[:, 3].tolist() == [2**62 + 1]


def test_columns_of_one_name_keep_their_own_types():
    right = pd.DataFrame({"a": [2**62 + 1], "b": [0.5]}).set_axis(["x", "x"], axis=1)
    frame = matches([0], [0], [1.0], (2, 1)).to_pandas(right=right, unmatched=True)
    assert frame.iloc[:, 3].tolist() == [2**62 + 1, pd.NA]


def test_one_iterator_serves_both_sides_of_its_own_list():
    frame = matches([0], [1], [0.5], (2, 2), same_rows=True).to_pandas(iter(["a", "b"]))
    assert frame[["left_text", "right_text"]].values.tolist() == [["a", "b"]]
