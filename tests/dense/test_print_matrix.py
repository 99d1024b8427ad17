import io
import locale
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_c import print_matrix, reference

labels = st.text("a%sn{ 猫e\u0301\x1b\0\n\x9b\u202e\ud800", max_size=9)


def printed(*arguments, printer=print_matrix, **options):
    file = io.StringIO()
    printer(*arguments, file=file, **options)
    return file.getvalue()


@st.composite
def tables(draw):
    values = draw(st.sampled_from([st.integers(-(2**63), 2**63 - 1), st.floats()]))
    columns = draw(st.integers(0, 4))
    data = draw(st.lists(st.lists(values, min_size=columns, max_size=columns), max_size=4))
    rows = [draw(labels) for _ in data]
    heads = draw(st.none() | st.lists(labels, min_size=columns, max_size=columns))
    return draw(labels), rows, heads, data


@given(tables(), st.sampled_from([0, 1, 4, 30]))
def test_a_table_equals_the_reference(cpu_path, table, precision):
    expected = printed(*table, precision=precision, printer=reference.print_matrix)
    assert printed(*table, precision=precision) == expected


def test_columns_grow_to_fit_wide_characters():
    assert printed("T", ["第一个文件"], ["演唱会行程", "a"], [[1, 12345678]]).splitlines() == [
        "=== T ===",
        "           演唱会行程        a",
        "第一个文件          1 12345678",
    ]


def test_labels_are_neither_format_strings_nor_terminal_commands():
    assert printed("%n%s", ["\x1b[2J"], None, [[math.inf]]) == "=== %n%s ===\n\\x1b[2J    inf\n"


def test_it_writes_to_the_current_standard_output(capsys):
    print_matrix("T", [7], None, np.array([[True, False]]))
    assert capsys.readouterr().out == "=== T ===\n7           1      0\n"


@pytest.mark.parametrize("name", ["de_DE.UTF-8", "ps_AF.UTF-8"])
def test_the_decimal_mark_is_a_point_in_any_locale(name):
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, name)
    except locale.Error:
        pytest.skip(f"the locale {name} is not installed")
    try:
        assert printed("T", ["a"], None, [[-1234.5]]) == "=== T ===\na      -1234.5000\n"
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [(["a", "b"], None, "2 row labels"), (["a"], ["x"], "1 column labels")],
)
def test_labels_must_fit_the_data(rows, columns, message):
    with pytest.raises(ValueError, match=message):
        printed("T", rows, columns, [[1, 2]])
