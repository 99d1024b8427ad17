"""Texts that C reads in place: Python's strings, and Arrow's columns."""

import gc
import itertools
import pickle
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import strategies
from tests.corpus import same_bits, zipf_texts
from tfidf_c import Analyzer, Index, Vectorizer, pairs, similarity
from tfidf_c._base.text_input import text_of
from tfidf_c._native.arrow import arrow_chunks
from tfidf_c._native.sources import Scratch, Sources, copy_end_to_end
from tfidf_c.sklearn import TfidfVectorizer

COLUMNS = {
    "string": lambda texts: pa.array(texts, pa.string()),
    "large": lambda texts: pa.array(texts, pa.large_string()),
    "view": lambda texts: pa.array(texts, pa.string_view()),
    "sliced": lambda texts: pa.array([None, "x", "y", *texts, "z"])[3:-1],
    "sliced view": lambda texts: pa.array([None, *texts, "z"], pa.string_view())[1:-1],
    "chunked": lambda texts: pa.chunked_array([texts[:1], [], texts[1:]], pa.string()),
    "dictionary": lambda texts: pa.array(["x", *texts]).dictionary_encode()[1:],
    "null in dictionary": lambda texts: pa.array(texts, pa.string()).dictionary_encode("encode"),
    "polars": lambda texts: pl.Series(texts, dtype=pl.String),
    "polars chunks": lambda texts: pl.Series(["x"]).append(pl.Series(texts, dtype=pl.String))[1:],
    "polars categories": lambda texts: pl.Series(texts, dtype=pl.Categorical),
    "pandas": lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    "pandas index": lambda texts: pd.Index(texts, dtype=pd.ArrowDtype(pa.string())),
}
whole = strategies.any_texts.map(lambda text: text.encode(errors="replace").decode())


def joined(texts):
    return b"\xf8".join((text or "").encode("utf-8", "surrogatepass") for text in texts)


def gathered(column):
    chunks = arrow_chunks(column)
    return b"\xf8".join(
        chunk.rows.gathered(chunk.first_row, Scratch()).tobytes() for chunk in chunks
    )


@settings(max_examples=60)
@given(texts=st.lists(st.one_of(st.none(), strategies.any_texts)))
def test_strings_are_gathered_as_python_encodes_them(cpu_path, texts):
    assert Sources.of(texts, 0, text_of, Scratch()).gathered(0, Scratch()).tobytes() == joined(
        texts
    )


def test_long_strings_are_gathered_and_none_grows(cpu_path):
    texts = ["é" * 2**20, "猫" * 2**20, np.str_("a\ud800" * 9), "😀" * 2**21, "a" * 2**22]
    sizes = list(map(sys.getsizeof, texts))
    assert Sources.of(texts, 0, text_of, Scratch()).gathered(0, Scratch()).tobytes() == joined(
        texts
    )
    assert list(map(sys.getsizeof, texts)) == sizes


@settings(max_examples=25)
@given(texts=st.lists(st.one_of(st.none(), whole), max_size=12))
def test_every_kind_of_column_is_gathered_as_its_texts(cpu_path, texts):
    for make in COLUMNS.values():
        assert gathered(make(texts)) == joined(texts)


@pytest.mark.parametrize("kind", ["int8", "uint8", "int16", "uint16", "uint32", "int64", "uint64"])
def test_a_dictionary_may_have_any_type_of_index(kind):
    column = pa.DictionaryArray.from_arrays(pa.array([1, None, 0], kind), ["oak", "elm"])
    assert gathered(column) == joined(["elm", None, "oak"])


def test_many_small_arrays_and_one_large_keep_their_order_and_their_memory():
    texts = list(map(str, range(40_000)))
    column = pa.chunked_array([*([text] for text in texts[:50]), texts[50:]])
    chunks = list(arrow_chunks(column))
    before = pa.total_allocated_bytes()
    del column
    gc.collect()
    assert b"\xf8".join(chunk.rows.gathered(0, Scratch()).tobytes() for chunk in chunks) == joined(
        texts
    )
    assert pa.total_allocated_bytes() > before - 1000
    del chunks
    assert pa.total_allocated_bytes() < before - 200_000


def unchecked(offsets, data):
    """An array whose offsets are changed after Arrow has checked them."""
    changed = np.array([0] * (len(offsets) - 1) + [len(data)], np.int32)
    buffers = [None, pa.py_buffer(changed), pa.py_buffer(data)]
    array = pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
    changed[:] = offsets
    return array


def test_just_what_python_decodes_passes_for_utf8(cpu_path):
    leads = b"a\x80\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5\xf8\xff"
    rests = b"", b"\x80", b"\x80\x80", b"\xbf\xbf\x80", b"a", b"\x80a"
    seconds = [b"", *(bytes([byte]) for byte in b"a\x80\x8f\x90\x9f\xa0\xbf\xc2")]
    for lead, second, rest, ahead in itertools.product(leads, seconds, rests, [0, 33, 512, 514]):
        data = b"a" * ahead + bytes([lead]) + second + rest
        if data.decode(errors="ignore").encode() == data:
            assert gathered(unchecked([0, len(data)], data)) == data
        else:
            with pytest.raises(ValueError, match="row 0 is not valid UTF-8"):
                gathered(unchecked([0, len(data)], data))


@pytest.mark.parametrize(
    ("offsets", "says"),
    [
        ([0, 2, 3, 4], "row 1 is not valid UTF-8"),  # a character is split between two rows
        ([0, 2, 1, 4], "damaged: row 1"),
        ([0, 2, 999, 4], "damaged: row 1"),
        ([-1, 2, 4, 4], "damaged: row 0"),
    ],
)
def test_wrong_offsets_name_their_row(offsets, says):
    with pytest.raises(ValueError, match=says):
        Vectorizer().fit(unchecked(offsets, "abé".encode()))


@pytest.mark.parametrize("view", [[-1, 0, 0, 0], [21, 0, 0, 0], [20, 0, 1, 0], [20, 0, 0, -1]])
def test_a_view_outside_its_buffer_names_its_row(view):
    buffers = [None, pa.py_buffer(np.int32([[0] * 4, view])), pa.py_buffer(b"a" * 20)]
    with pytest.raises(ValueError, match="damaged: row 1"):
        Vectorizer().fit(pa.Array.from_buffers(pa.string_view(), 2, buffers))


@pytest.mark.parametrize("index", [-1, 1])
def test_an_index_outside_its_dictionary_names_its_row(index):
    with pytest.raises(ValueError, match="damaged: row 1"):
        Vectorizer().fit(pa.DictionaryArray.from_arrays([0, index], ["oak"], safe=False))


@pytest.mark.parametrize(
    "column",
    [pa.array([7]), pa.array([b"a"]), pl.Series([7]), pl.Series([object()]), pd.Series([7, "a"])],
)
def test_a_column_of_something_else_names_the_row_and_its_type(column):
    with pytest.raises(TypeError, match="row 0 is of type"):
        Vectorizer().fit(column)


def test_a_subclass_of_a_pandas_column_of_objects_is_not_converted():
    class Column(pd.Series):
        pass

    assert Vectorizer().fit(Column(["oak \ud800", None], dtype=object)).vocabulary_ == {"oak": 0}


def test_given_tokens_and_functions_take_columns_too():
    expected = Vectorizer().fit_transform(["a b", "b"])
    for tokens, column in ("given", pa.array([["a", "b"], ["b"]])), (str.split, ["a b", "b"]):
        assert same_bits(Vectorizer(Analyzer(tokens)).fit_transform(pa.array(column)), expected)


@pytest.mark.parametrize("kind", ["chunked", "polars", "pandas"])
def test_every_job_gives_for_a_column_what_it_gives_for_a_list(kind):
    texts = [*zipf_texts(600), "ΟΔΟΣ ΣΑΣ", "ΟΔΟΣ ΣΑΣ"]
    column = COLUMNS[kind](texts)
    for make in Vectorizer, TfidfVectorizer:
        assert same_bits(make().fit_transform(column), make().fit_transform(texts))
        assert same_bits(make().fit(texts).transform(column), make().fit_transform(texts))
    assert list(pairs(column, 0.9)) == list(pairs(texts, 0.9))
    assert np.array_equal(similarity(column, column[-3:]), similarity(texts, texts[-3:]))
    listed, index = Index(), Index()
    listed.add(texts), index.add(column)
    assert list(index.search_many(column)) == list(listed.search_many(texts))


IN_PLACE = {
    "fit": lambda column: Vectorizer().fit(column),
    "scikit-learn": lambda column: TfidfVectorizer().fit(column),
    "stored text": lambda column: Index(store_text=True).add(column),
    "fields": lambda column: Index(fields={"a": 2, "b": 1}).add({"a": column, "b": column}),
    "similarity": lambda column: similarity(column, ["oak"]),
}


@pytest.mark.parametrize("job", IN_PLACE)
@pytest.mark.parametrize("kind", ["string", "polars", "pandas"])
def test_a_column_is_not_turned_into_python_strings(job, kind, set_threads):
    set_threads(1)
    column = COLUMNS[kind](["oak" + " " * 8000] * 2000)
    IN_PLACE[job](column)
    tracemalloc.start()
    IN_PLACE[job](column)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000 * 2000 / 3


@pytest.mark.parametrize("make", [pa.table, pl.DataFrame])
def test_fields_in_arrow_columns_give_the_index_that_lists_do(make):
    rows = range(20_000)  # more than are found at a time
    table = {
        "title": [f"né {row % 7}" if row % 3 else None for row in rows],
        "tags": [""] * len(rows),
        "body": [f"w{row} {row % 5}" for row in rows],
    }
    listed, index = (
        Index(fields={"title": 3, "tags": 1, "body": 1}, store_text=True) for _ in "ab"
    )
    listed.add(table), index.add(make(table))
    for query in "né 3", "w0", "w16384", "w19999":
        assert index.search(query) == listed.search(query) != []


def test_a_field_that_is_not_utf8_names_its_row():
    table = {"title": pa.array(["a", "b", "c"]), "body": unchecked([0, 1, 2, 3], b"ab\xff")}
    with pytest.raises(ValueError, match="row 2 is not valid UTF-8"):
        Index(fields={"title": 2, "body": 1}).add(table)


def test_scikit_learns_classes_refuse_a_null_as_they_do_in_a_list():
    texts = ["oak tree"] * 300 + [None]
    with pytest.raises(ValueError, match="nan is an invalid document"):
        TfidfVectorizer().fit(pd.Series(texts, dtype=pd.StringDtype("pyarrow", np.nan)))
    with pytest.raises(AttributeError, match="NoneType"):
        TfidfVectorizer().fit(pl.Series(texts))


@pytest.mark.parametrize("repeats", [1, 2**21])
def test_pieces_are_copied_end_to_end(repeats):
    pieces = [b"a\0" * repeats, b"", bytearray(b"b\xffc" * repeats)]
    target = bytearray(5 * repeats)
    copy_end_to_end(pieces, target)
    assert target == b"".join(pieces)


def test_memory_that_a_large_fit_has_freed_serves_the_next_unchanged():
    texts = [" ".join(f"é{row * step % 20_000}" for step in range(60)) for row in range(5000)]
    first = Vectorizer().fit_transform(texts)
    expected = pickle.loads(pickle.dumps(first))
    assert first.indices.nbytes > 2**20
    for _ in range(2):
        again = Vectorizer().fit_transform(texts)
        assert same_bits(again, expected)
        again.data[:] = 0
        again.eliminate_zeros()
        assert again.nnz == 0
    assert same_bits(first, expected)
